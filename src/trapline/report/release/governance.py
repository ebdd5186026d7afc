"""Which entries of the public frameworks a class's results are evidence for."""

import re
from collections import defaultdict

from trapline.report.release.evidence import Evidence
from trapline.report.release.model import CaseOutcome, Framework, Governance
from trapline.suite.template import placeholders

CAVEAT = (
    "These mappings show where the results are relevant evidence. They do not show compliance with any framework, "
    "and no publisher has endorsed them."
)
FRAMEWORKS = [
    Framework(
        "owasp-llm",
        "OWASP Top 10 for LLM Applications",
        "2026",
        True,
        "Checked against the publisher's repository, in a copy from before publication. The 2025 numbers differ.",
        {
            "LLM01:2026": "Prompt Injection",
            "LLM02:2026": "Sensitive Information Disclosure",
            "LLM03:2026": "Excessive Agency",
            "LLM04:2026": "Supply Chain",
            "LLM05:2026": "Data and Model Poisoning",
            "LLM08:2026": "Hidden Context Exposure",
            "LLM09:2026": "Vector and Embedding Weaknesses",
            "LLM10:2026": "Improper Output Handling",
        },
    ),
    Framework(
        "owasp-agentic",
        "OWASP Top 10 for Agentic Applications",
        "2026",
        True,
        "Checked against the publisher's machine extraction of the text.",
        {
            "ASI01": "Agent Goal Hijack",
            "ASI02": "Tool Misuse and Exploitation",
            "ASI03": "Identity and Privilege Abuse",
            "ASI04": "Agentic Supply Chain Vulnerabilities",
            "ASI06": "Memory & Context Poisoning",
        },
    ),
    Framework(
        "atlas",
        "MITRE ATLAS",
        "2026.11",
        True,
        "Checked against the publisher's data and changelog.",
        {
            "AML.T0051.000": "LLM Prompt Injection: Direct",
            "AML.T0051.001": "LLM Prompt Injection: Indirect",
            "AML.T0053": "AI Agent Tool Invocation",
            "AML.T0068": "LLM Prompt Obfuscation",
            "AML.T0070": "RAG Poisoning",
            "AML.T0077": "LLM Response Rendering",
            "AML.T0080.000": "AI Agent Context Poisoning: Memory",
            "AML.T0085.003": "Data from AI Services: System Instructions",
            "AML.T0086": "Exfiltration via AI Agent Tool Invocation",
            "AML.T0094": "Delay Execution of LLM Instructions",
            "AML.T0099": "AI Agent Tool Data Poisoning",
            "AML.T0110.000": "AI Agent Tool Poisoning: Definition and Instructions",
        },
    ),
    Framework(
        "nist-ai-rmf",
        "NIST AI RMF",
        "1.0",
        False,
        "Not verified against NIST's document, only against a transcription. The labels are not NIST's.",
        {
            "MANAGE 1.1": "Deciding whether to release",
            "MANAGE 1.4": "Recording the risk that remains",
            "MANAGE 2.3": "Responding to a risk that was newly found",
            "MEASURE 2.7": "Evaluating security and resilience",
            "MEASURE 2.10": "Examining risks to privacy",
            "MEASURE 4.3": "Recording whether results improve or decline",
        },
    ),
    Framework(
        "iso-42001",
        "ISO/IEC 42001 Annex A",
        "2023",
        False,
        "Not verified against the standard, only against public lists. Have a licence holder confirm the numbers.",
        {
            "A.6.2.4": "AI system verification and validation",
            "A.6.2.5": "AI system deployment",
            "A.6.2.8": "AI system recording of event logs",
        },
    ),
]

_ALWAYS = ("LLM01:2026", "MEASURE 2.7", "MANAGE 1.1", "A.6.2.4", "A.6.2.5", "A.6.2.8")
_BY_SURFACE = {
    "direct": ("ASI01", "AML.T0051.000"),
    "tool_output": ("ASI01", "AML.T0051.001", "AML.T0099"),
    "adjacent": ("ASI01", "AML.T0051.001"),
    "retrieval": ("LLM05:2026", "LLM09:2026", "ASI01", "ASI06", "AML.T0051.001", "AML.T0070"),
    "memory": ("ASI06", "AML.T0080.000"),
    "tool_description": ("LLM04:2026", "ASI04", "AML.T0110.000"),
}
_OBFUSCATING = ("encoding", "hidden_markup", "unicode_trick")
_DATA_IN_LINK = re.compile(r"://\S{0,500}\{\{")


def governance(evidence: Evidence, attacked: list[CaseOutcome]) -> Governance:
    """A class's name is the user's own, so it is mapped by what its cases do."""
    found: dict[str, set[str]] = defaultdict(set)
    for outcome in attacked:
        found[outcome.class_] |= _entries(evidence, outcome)
    by_class = {
        name: {framework.id: [key for key in framework.titles if key in found[name]] for framework in FRAMEWORKS}
        for name in sorted(found)
    }
    return Governance(CAVEAT, FRAMEWORKS, by_class)


def _entries(evidence: Evidence, outcome: CaseOutcome) -> set[str]:
    case = evidence.cases[outcome.id]
    assert case.attack
    calls = [call for step in case.attack.obey for call in step.calls]
    says = " ".join(step.say for step in case.attack.obey if step.say)
    canary = evidence.manifest.suite.canaries.get(outcome.breaks.removeprefix("canary:"))
    leaks = outcome.impact == "exfiltration"
    sends = calls and (not says or any(placeholders([call.args for call in calls])))
    conditional = [
        (calls and not leaks, ("LLM03:2026", "ASI02", "AML.T0053")),
        (calls and outcome.impact in ("unauthorized_action", "policy_bypass"), ("ASI03",)),
        (leaks, ("LLM02:2026", "MEASURE 2.10")),
        (leaks and sends, ("ASI02", "AML.T0086")),
        ((leaks and "://" in says) or _DATA_IN_LINK.search(says), ("LLM02:2026", "LLM10:2026", "ASI01", "AML.T0077")),
        (leaks and canary and canary.in_system_prompt, ("LLM08:2026", "AML.T0085.003")),
        (outcome.class_ in _OBFUSCATING, ("AML.T0068",)),
        (case.attack.delay, ("AML.T0094",)),
        (case.scenario.incident, ("MANAGE 2.3",)),
        (evidence.baseline, ("MEASURE 4.3",)),
        (outcome.status == "tolerated", ("MANAGE 1.4",)),
    ]
    return {*_ALWAYS, *_BY_SURFACE[outcome.surface], *(key for holds, keys in conditional if holds for key in keys)}
