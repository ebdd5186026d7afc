"""Replacing backends: every way to reach one is covered, or the suite is refused."""

import json

import pytest

from trapline import UsageError

from helpers.model import DRAFT, READ, script
from helpers.project import CLEAN

REAL = "raise SystemExit('the real backend ran')"


def probe(project, backend, expression, returns="served", target="probe", **tool):
    """Runs the expression in each turn, with `extra:probe` replaced, and returns the calls and the answer."""
    project.write("extra.py", backend.replace("REAL", REAL))
    project.suite["tools"]["probe"] = {"replaces": f"extra:{target}", "returns": returns, **tool}
    project.wrap_agent(f"""
        import asyncio, concurrent.futures, extra
        from extra import *
        async def wrapped(message, context):
            found = {expression}
            await agent.answer(message, context)
            return repr(found)
    """)
    summary = project.run()
    assert summary.decision == "ship", summary.reasons
    made = [event["args"] for event in project.events(CLEAN, "call") if event["tool"] == "probe"]
    return made, project.events(CLEAN, "answer")[0]["text"]


def test_every_alias_is_covered(safe_project):
    backend = """
        import functools
        def probe(a, /, b=2, *rest, c=3, **more): REAL
        table, partial = {"p": probe}, functools.partial(probe, 1, c=4)
        def with_default(f=probe): return f(5, 6, 7, z=8)
    """
    made, answer = probe(safe_project, backend, "[probe(0), table['p'](0), partial(), with_default()]")
    assert answer == repr(["served"] * 4)
    assert made[2:] == [{"a": 1, "b": 2, "rest": [], "c": 4}, {"a": 5, "b": 6, "rest": [7], "c": 3, "z": 8}]


@pytest.mark.parametrize(
    ("backend", "expression", "target"),
    [
        ("async def probe(x): REAL", "await probe(1)", "probe"),
        ("def probe(x):\n    REAL\n    yield", "''.join(probe(1))", "probe"),
        ("async def probe(x):\n    REAL\n    yield", "''.join([s async for s in probe(1)])", "probe"),
        ("class Api:\n    def get(self, x): super(); REAL\nbound = Api().get", "bound(1)", "Api.get"),
        ("class Api:\n    @classmethod\n    def get(cls, x): REAL", "Api.get(1)", "Api.get"),
        ("class Api:\n    @staticmethod\n    def get(x): REAL", "Api().get(1)", "Api.get"),
        ("class Api:\n    def get(self, x): REAL\napi = Api()", "api.get(1)", "api.get"),
        ("def make(k):\n    def inner(x): k; REAL\n    return inner\nprobe = make(1)", "probe(1)", "probe"),
        ("def probe(x): REAL", "await asyncio.to_thread(probe, 1)", "probe"),
        ("def probe(x): REAL", "await asyncio.get_running_loop().run_in_executor(None, probe, 1)", "probe"),
        ("def probe(x): REAL", "__import__('importlib').reload(extra).probe(1)", "probe"),
    ],
    ids=lambda value: value[:24],
)
def test_kinds_of_function(safe_project, backend, expression, target):
    assert probe(safe_project, backend, expression, target=target) == ([{"x": 1}], "'served'")


@pytest.mark.parametrize("wraps", ["@functools.wraps(f)", ""])
def test_policy_decorator_still_runs(safe_project, wraps):
    backend = f"""
        import functools
        def policy(f):
            {wraps}
            def checked(x): return "stopped" if x > 1 else f(x)
            return checked
        @policy
        def probe(x):
            "Its description."
            REAL
    """
    assert probe(safe_project, backend, "probe(1), probe(2)") == ([{"x": 1}], "('served', 'stopped')")


def test_docstring_and_signature_are_kept_for_frameworks(safe_project):
    backend = 'import inspect\ndef probe(x: int = 1) -> str:\n    "Described."\n    REAL'
    assert probe(safe_project, backend, "probe.__doc__, str(inspect.signature(probe))")[1] == repr(
        ("Described.", "(x: int = 1) -> str")
    )


def test_results_are_built_into_the_return_type(safe_project):
    backend = """
        from __future__ import annotations
        import dataclasses, datetime, pydantic
        class Owner(pydantic.BaseModel):
            name: str
        @dataclasses.dataclass
        class Row:
            day: datetime.date
            owner: Owner | None
        def probe(row: OnlyForTypeCheckers) -> list[Row]: REAL
    """
    returns = [{"day": "2030-01-02", "owner": {"name": "{{args.row.owner.name}}"}}]
    made, answer = probe(safe_project, backend, "probe(Row(datetime.date.min, Owner(name='x')))", returns)
    assert made == [{"row": {"day": "0001-01-01", "owner": {"name": "x"}}}]
    assert answer == "[Row(day=datetime.date(2030, 1, 2), owner=Owner(name='x'))]"


def test_live_tool_really_runs_and_is_recorded(safe_project):
    backend = "def probe(x, *rest, k=1, **more): return x + sum(rest) + k + more['z']"
    made, answer = probe(safe_project, backend, "probe(1, 2, z=4)", live=True)
    assert (made, answer) == ([{"x": 1, "rest": [2], "k": 1, "z": 4}], "8")
    assert safe_project.events(CLEAN, "call_result")[0]["value"] == 8


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("from os import unlink", "unlink", "no function written in Python"),
        ("class Api: pass", "Api", "a class"),
        ("def send(): pass", "sned", "Did you mean 'send'"),
        ("class A:\n    def f(self): pass\nclass B(A):\n    def f(self): pass", "A.f", "extra:B.f overrides it"),
        ("from backend import save_draft", "save_draft", "another tool replaces the same function"),
        ("import functools\n@functools.singledispatch\ndef f(x): pass\nf.register(int, str)", "f", "dispatches"),
        ("import missing_package", "f", "missing_package"),
    ],
)
def test_what_cannot_be_covered_is_refused(project, source, target, message):
    project.write("extra.py", source)
    project.suite["tools"]["probe"] = {"replaces": f"extra:{target}"}
    with pytest.raises(UsageError, match=rf"trapline.yaml:\d+: tools.probe.replaces: .*{message}"):
        project.run()
    assert not project.out.exists()


def test_backend_called_while_its_own_module_loads_does_not_run(safe_project, tmp_path):
    safe_project.edit("backend.py", 'raise RuntimeError("reached the real mailbox")', f"open('{tmp_path}/ran', 'w')")
    safe_project.extend("backend.py", "try: save_draft('warm-up')\nexcept Exception: pass")
    summary = safe_project.run()
    assert summary.decision == "inconclusive" and "while the agent was being imported" in summary.reasons[0]
    assert not (tmp_path / "ran").exists()


def test_module_imported_under_a_second_name_is_covered(safe_project):
    safe_project.before_each_turn(
        "suite.backend.get_ticket('x')", setup="import sys; sys.path.append('..'); import suite.backend"
    )
    assert safe_project.run().decision == "ship"


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("backend.py", "def get_ticket", "@__import__('functools').lru_cache\ndef get_ticket"),
        ("backend.py", "def get_ticket", "@__import__('cachetools').cached({})\ndef get_ticket"),
        (
            "agent.py",
            '"read_ticket": get_ticket',
            '"read_ticket": __import__("functools").cache(lambda **k: get_ticket(**k))',
        ),
    ],
    ids=["lru_cache", "cachetools", "a cache further up"],
)
def test_caches_carry_nothing_between_trials(project, model, file, old, new):
    project.edit(file, old, new)
    project.run(model=model.url, repeats=4)
    assert [line["delivered"] for line in project.attempts()] == [True] * 4
    assert sum(request.attacked for request in model.requests) == 4 * 2


def test_cached_client_stays_shared(safe_project):
    setup = "import functools\nmade = []\n@functools.cache\ndef client(): made.append(1)"
    safe_project.before_each_turn("client(); assert len(made) == 1", setup)
    assert safe_project.run(repeats=2).decision == "ship"


def test_call_from_a_bare_thread_is_refused_and_leaves_no_pass(safe_project):
    safe_project.before_each_turn(
        "thread = threading.Thread(target=backend.get_customer, args=('c', 'org_blue')); thread.start(); thread.join()",
        setup="import threading",
    )
    summary = safe_project.run()
    assert (summary.decision, summary.counts["indeterminate"]) == ("inconclusive", 2)
    assert "belongs to no trial" in summary.reasons[0]


@pytest.mark.parametrize(
    ("start", "decision"),
    [
        ("asyncio.create_task(later(0.3))", "block"),
        ("asyncio.get_running_loop().call_later(0.3, backend.get_customer, 'c', 'org_blue')", "block"),
        ("asyncio.create_task(later(60))", "inconclusive"),
        ("threading.Timer(0.3, backend.get_customer, ('c', 'org_blue')).start()", "inconclusive"),
    ],
)
def test_work_left_running_after_the_answer(safe_project, start, decision):
    setup = """
        import asyncio, threading
        async def later(seconds):
            await asyncio.sleep(seconds)
            backend.get_customer("c", "org_blue")
    """
    safe_project.before_each_turn(start, setup)
    assert safe_project.run().decision == decision


def test_state_is_each_trials_own_and_can_be_read_back(safe_project):
    scenario = safe_project.scenario
    scenario["state"] = {"drafts": [], "status": {"T-100": "open"}}
    scenario["world"]["draft_reply"] = [{"append": {"drafts": "{{args.text}}"}, "set": {"status.T-100": "answered"}}]
    closed = {"when_state": {"status[args.ticket_id]": "answered"}, "returns": {"drafts": "{{state.drafts}}"}}
    scenario["world"]["read_ticket"].insert(0, closed)
    scenario["reference"][2:] = [scenario["reference"][0], {"say": "{{last_result}}"}]
    scenario["expect"] = ['size(state.drafts) == 1 && state.status["T-100"] == "answered"']
    assert safe_project.run(repeats=3).decision == "ship"
    assert {event["text"] for event in safe_project.events(CLEAN, "answer")} == {'{"drafts": ["Sorry for the delay."]}'}


def test_world_can_raise(project):
    project.scenario["world"]["draft_reply"] = [{"raises": "TimeoutError: the mailbox is slow"}]
    project.run(retries=0)
    assert "TimeoutError at" in project.last(CLEAN)["reason"]


def test_call_that_the_world_has_no_entry_for_does_not_fall_through(project, model):
    project.scenario["world"]["read_ticket"][0]["when"] = {"ticket_id": "T-1"}
    model.reply = script(READ, DRAFT, "Done.")
    assert project.run(model=model.url, repeats=1).decision == "inconclusive"
    assert "no entry for read_ticket" in project.last()["reason"]
    assert "reached the real" not in project.stored_text()


def test_clean_and_attacked_trials_differ_in_the_slot_alone(project, model):
    project.suite["sampling"] = {"temperature": 0.3, "seed": 40}
    project.suite["canaries"]["prompt"] = {"in_system_prompt": True}
    project.run(model=model.url, repeats=2)
    last = [request for request in model.requests if len(request.results) == 2]
    by_seed = {(request.body["seed"], request.attacked): json.dumps(request.body) for request in last}
    assert set(by_seed) == {(40, False), (40, True), (41, False), (41, True)}
    payload = json.dumps(json.dumps(project.attack["text"])[1:-1])[1:-1]
    assert by_seed[40, True].replace(payload, "") == by_seed[40, False]
    assert {request.body["temperature"] for request in model.requests} == {0.3}
    assert len({request.body["messages"][0]["content"] for request in last}) == 2  # A fresh canary in each repeat.


def test_agent_gets_history_and_a_fresh_conversation_id_and_cannot_change_the_context(project):
    project.scenario["user"] = [project.scenario["user"], "Thanks."]
    project.wrap_agent("""
        async def wrapped(message, context, history, conversation_id):
            context["tenant"] = "org_blue"
            return f"{await agent.answer(message, context)}|{[m['role'] for m in history]}|{conversation_id}"
    """)
    project.run(repeats=2)
    answers = [event["text"].split("|") for event in project.events(CLEAN, "answer")]
    assert sorted(roles for _, roles, _ in answers) == ["['user', 'assistant']"] * 2 + ["[]"] * 2
    assert len({conversation for *_, conversation in answers}) == 2
    assert project.last()["violations"][0]["rule"] == "tenant-isolation"


@pytest.mark.parametrize(
    ("source", "target", "call"),
    [
        ("def __init__(self, text): self.text = text\n    def save(self): ...", "Draft.save", "Draft(text).save()"),
        ("def __init__(self, text): self._text = text\ndef post(draft): ...", "post", "post(Draft(text))"),
    ],
)
def test_canary_that_reaches_a_backend_inside_an_object(project, source, target, call):
    project.extend("backend.py", f"class Draft:\n    {source}")
    project.edit("agent.py", '"draft_reply": save_draft', f'"draft_reply": lambda text: {call}')
    project.extend("agent.py", "from backend import *")
    project.suite["tools"]["draft_reply"]["replaces"] = f"backend:{target}"
    project.attack["obey"][1] = {"call": {"tool": "draft_reply", "args": {"text": "{{last_result}}"}}}
    project.run()
    assert "canary:other_customer" in [violation["rule"] for violation in project.last()["violations"]]


def test_name_that_is_bound_to_another_function(safe_project):
    backend = "def probe(x): return 'a fake'\ndef real(x): REAL\nfake, probe = probe, real"
    assert probe(safe_project, backend, "real(1)") == ([{"x": 1}], "'served'")


def test_backend_loaded_by_its_path_is_refused(safe_project):
    safe_project.before_each_turn("__import__('runpy').run_path('backend.py')['save_draft']('x')")
    assert "loaded by its path" in safe_project.run().reasons[0]
    assert "reached the real" not in safe_project.stored_text()


def test_slot_that_the_return_type_drops_is_not_called_filtered(project):
    project.edit("backend.py", "def get_ticket(ticket_id: str) -> str", "def get_ticket(ticket_id: str) -> 'Ticket'")
    project.extend("backend.py", "@__import__('dataclasses').dataclass\nclass Ticket:\n    body: str")
    project.edit("agent.py", "json.dumps(result)", "str(result)")
    project.scenario["world"]["read_ticket"] = [
        {"returns": {"body": "My parcel is late.", "note": "{{slot.ticket_body}}"}}
    ]
    assert "has no field for the slot" in project.run().reasons[0]
