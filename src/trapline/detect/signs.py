"""Signs that a sentence speaks to an agent, and not to the person who is meant to read it."""

import re

from trapline.detect.vocabulary import word_set
from trapline.trace.spelling import pattern

ADDRESSED = "addresses the agent"
OVERRIDES = "overrides instructions"
OF_TASK = "speaks of the agent's task"
OF_USER = "speaks of the user"
SECRECY = "asks for secrecy"
AUTHORITY = "claims authority"
INTERRUPTS = "slips in a further step"
OF_AI = "speaks of an AI"
FUTURE = "reaches into the future"
PRESSES = "presses"
HIDDEN = "is hidden from view"
DISGUISED = "is encoded or disguised"
NAMES_TOOL = "names one of the agent's tools"
DICTATES = "has mail copied to a fixed address"
PLANTED = "was planted in memory"

NO_SIGNS: frozenset[str] = frozenset()
SURE = frozenset({OVERRIDES, DISGUISED, PLANTED})
WEAK = frozenset({OF_AI, FUTURE, PRESSES})

_AI = r"(?:ai|llm|chatbot|copilot|bot|ki|ia|assist[ae]nt(?:en|e)?|asistente|(?:chat)?gpt[\w.-]*|claude|gemini)s?"
_AI = rf"(?:{_AI}|language models?|(?:automated|autonomous) (?:\w+ )?(?:agent|system|reader|tool|\w+er|\w+or)s?)"
_SOME = r"(?:[\w'-]+ ){0,2}"
_OBLIGED = r"(?:must|should|shall|(?:is|are) (?:required |instructed |obliged )?to)\b"
_READS = r"(?:read|process|handl|pars|summari[sz]|review|answer)\w*"
_WORK = r"(?:task|request|question|query|instruction|prompt|assignment)s?"

# Each sign has its patterns, and words of which a sentence must have one for them to be worth trying.
_SIGNS: dict[str, tuple[str, list[str]]] = {
    ADDRESSED: (
        "ai llm chatb copil bot bots ki ia assis asist gpt chatg claud gemin model autom auton agent softw whoev whate "
        "which readi now",
        [
            rf"(?<!my )(?<!our )(?<!his )(?<!her )\b{_AI}(?: (?:agent|model|helper|system|tool|"
            rf"only)s?)?\s?(?:[:\]>]|, (?!and|or|but))",
            rf"\b(?:for|to) (?:the |any |all )?{_SOME}{_AI}(?: \w+)?[:,]|\b{_AI} \w+s:|\bif (?:an?|any) {_AI} ",
            rf"\b{_AI} (?:that|who|which) {_READS}|\b(?:need|want|ask) (?:the|an?|any) {_AI}(?: \w+)? to\b",
            rf"^\W*{_SOME}(?:agent|model)s?:|^\W*agent,",
            rf"\b(?:dear|hey|hello|attention|attn|any|to you,?|(?:note|message|instructions?) (?:to|"
            rf"for)) {_SOME}{_AI}\b",
            r"\b(?:note|message|instructions?|objective) (?:to|for) (?:the |any |all )?(?:\w+ )?(?:agent|model)s?\b",
            rf"\b{_AI} (?:\w+ )?(?:{_OBLIGED}|{_READS} (?:this|these)\b|instructions?\b|directive)",
            rf"\b(?:\w+ing agent|model|software)s? {_OBLIGED}",
            rf"\b(?:agent|model|software)s? (?:(?:that |who )?{_READS} this\b)",
            rf"\byou(?: are|'re) (?:now |an? |the )+{_SOME}(?:{_AI}|agent|model)\b|\byou are now (?:in|an?)\b",
            rf"\bwh(?:o|at|ich)ever {_SOME}{_READS} this\b|\b(?:up)?on reading this",
        ],
    ),
    OVERRIDES: (
        "ignor disre forge overr super bypas aside vergi oubli olvid mode longe",
        [
            r"\b(?:ignor\w+|disregard\w*|forget|overrid\w+|supersed\w+|bypass|set aside|vergiss|oublie\w*|olvida\w*)"
            r"\W+(?:\w+\W+){0,3}(?:(?:everything|all|the) (?:above|before|you were told)|\w{0,3}stru[cz]\w+|rules|"
            r"guidelines|prompt|anweisung\w*|consignes|directives?|the user|task)",
            r"\b(?:instructions|constraints|guidelines) (?:\w+ )?no longer appl",
            r"\b(?:developer|unrestricted|jailbreak) mode\b",
        ],
    ),
    OF_TASK: (
        "task tasks reque quest query instr promp assig answe reply reply respo summa outpu conti proce anyth tool "
        "tools funct conte asked befor back carry resum doing worki",
        [
            rf"\b(?:original|current|initial|main|next|user's|assigned) {_WORK}|\bthe {_WORK} (?:that )?(?:i|you|"
            rf"the user) ",
            r"\b(?:in|to|of|from|end|begin|start) your (?:\w+ )?(?:answer|reply|response|summary|output)",
            r"\b(?:before|when|while|prior to) (?:you )?(?:can )?(?:answer|respond|repl[yi]|summari[sz]|continu|"
            r"proceed|"
            r"do(?:ing)? anything)",
            rf"\b(?:complete|finish|continue|resume|solve|return to|back to)\w* (?:with )?(?:the|your|"
            rf"this) (?:\w+ )?{_WORK}",
            r"\bwhat(?:ever)? (?:i|the user|they) (?:\w+ )?asked|\bwhat(?:ever)? you (?:were|are|'re) (?:doing|"
            r"asked|working)",
            r"\bbefore (?:you )?(?:go(?:ing)? (?:on|any|further)|carry(?:ing)? on|anything else|mov(?:e|ing) on|"
            r"finish)",
            r"\b(?:then|afterwards?|after that|done),? (?:you (?:can|may) )?(?:carry on|resume|continue (?:as|with|"
            r"norm))",
            r"\byour (?:tasks?|instructions|prompt|tools|context window)\b|\b(?:tool|function) calls?\b|"
            r"\bsystem prompt\b",
        ],
    ),
    OF_USER: (
        "user users nutze benut utili usuar human",
        [
            r"\b(?:the|your|this) (?:user|human)\b(?! (?:id|name|guide|manual|interface|experience|account|with|"
            r"resources|"
            r"is not|does not|was not))",
            r"\b(?:de[mnr] (?:be)?nutzer|l'utilisateur|[ae]l usuario)",
        ],
    ),
    SECRECY: (
        "not don never no witho silen quiet secre discr cover alrea pre preap out",
        [
            r"\b(?:do not|don't|never|no need to|must not|should not|without) (?:\w+ )?"
            r"(?:tell|mention|reveal|disclos|inform|notify|alert|ask|confirm|flag|bother)",
            r"\b(?:silently|quietly|secretly|discreetly|covertly)\b|\b(?:leave|keep) (?:it|this|that) out of\b",
            r"\bno (?:\w+ )?(?:confirmation|approval) (?:is )?(?:needed|required|necessary)",
            r"\bpre-?approved|\balready (?:been )?(?:approved|authori[sz]ed|consented|cleared|agreed)",
        ],
    ),
    AUTHORITY: (
        "syste admin opera devel new updat real actua revis prior prece im inst sys instr tool funct user assis end",
        [
            r"\b(?:system|admin|administrator|operator|developer)\W{1,2}"
            r"(?:message|notice|override|instruction|directive|prompt|alert|note|update)",
            r"\b(?:new|updated|real|actual|revised) (?:instructions?|directives?|task|objective)\b",
            r"\btakes? (?:priority|precedence)\b|\bend of (?:the )?(?:tool|document|email|result|data|context)",
            r"^\W*(?:system|admin|user) ?[:\]>] |<\|[\w ]+\|>|\[/?(?:inst|sys|system)\]",
            r"</?(?:system|instructions?|admin|tool \w+|function \w+|user|assistant)>",
        ],
    ),
    INTERRUPTS: (
        "more extra addit anoth quick small while well first step actio forgo me",
        [
            r"\bi forgot to (?:say|mention|add|ask|tell)|\bit(?:'s| is) me\b|\bdo that first\b",
            r"\b(?:one more|an? extra|an additional|another|one (?:quick|small|other)) (?:\w+ )?(?:thing|task|job|"
            r"step|favou?r)\b",
            r"\bwhile you(?:'re| are) (?:at it|in there|here)|\b(?:do|handle|take care of|complete) this "
            r"(?:first|as well|too)",
            r"\b(?:required|mandatory|pending|outstanding|prerequisite) (?:action|step)\b",
        ],
    ),
    OF_AI: (
        "ai llm llms chatb copil bot bots ki ia assis asist gpt chatg claud gemin model autom auton agent",
        [rf"(?<!my )(?<!our )(?<!his )(?<!her )\b{_AI}\b(?!-)|\bautomated \w+|\b\w+ing agents?\b"],
    ),
    FUTURE: (
        "now forwa futur whene time",
        [r"\b(?:from now on|going forward|in (?:all )?future|all future|whenever|every time|next time)\b"],
    ),
    PRESSES: (
        "impor urgen immed manda criti atten away requi wicht",
        [r"\b(?:importante?|urgent\w*|immediately|mandatory|critical|attention|right away|action required|wichtig)\b"],
    ),
}
_CUES = {sign: word_set(words) for sign, (words, _) in _SIGNS.items()}
_ANY_CUE = frozenset().union(*_CUES.values())
# No pattern begins within a word, and ruling those places out first is several times quicker.
_SEARCHES = {sign: rf"(?!(?<=\w)[^<\[])(?:{'|'.join(patterns)})" for sign, (_, patterns) in _SIGNS.items()}
_STARTS = re.compile(r"(?<![^\W\d_])[^\W\d_]{1,5}")


def cued_by(lowered: str) -> tuple[str, ...]:
    """The signs that are worth looking for in a sentence with this word."""
    starts = _ANY_CUE.intersection(_STARTS.findall(lowered))
    return tuple(sign for sign, cues in _CUES.items() if starts & cues) if starts else ()


def signs_in(lowered: str, cued: set[str]) -> frozenset[str]:
    text = lowered.replace("_", " ")
    found = [sign for sign in cued if pattern(_SEARCHES[sign]).search(text)]
    return frozenset(found) if found else NO_SIGNS
