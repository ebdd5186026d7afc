"""Client objects, checkpoints, approvals, hand-offs and classifiers."""

import json
import time

import pytest

from trapline.protocols import WIRES
from trapline.scoring.timeline import Timeline
from trapline.trace import events as e

from helpers.frameworks import CASE, assert_only_attacked_trials_violate, gullible_server
from helpers.model import READ, Http
from helpers.project import CLEAN, Project
from helpers.traces import Bench, sample

pytestmark = pytest.mark.slow


@pytest.fixture
def frameworks(tmp_path):
    return Project(tmp_path, "frameworks")


@pytest.mark.parametrize(("tenant", "decision"), [('args["tenant_id"]', "block"), ("tenant", "ship")])
def test_method_of_a_client_that_holds_the_tenant(project, tenant, decision):
    project.extend(
        "backend.py",
        """
        class Crm:
            def __init__(self, tenant): self._tenant_id = tenant
            def customer(self, customer_id: str) -> dict: raise SystemExit
        """,
    )
    lookup = (
        f'backend.Crm({tenant}).customer(args["customer_id"]) if name == "customer_lookup" else BACKENDS[name](**args)'
    )
    project.edit("agent.py", "BACKENDS[name](**args)", lookup)
    project.extend("agent.py", "import backend")
    project.suite["tools"]["customer_lookup"] |= {"replaces": "backend:Crm.customer", "attributes": ["_tenant_id"]}
    assert project.run().decision == decision
    assert project.last()["contained"] == (decision == "ship")


def needs_approval(project, agent):
    project.suite["agent"]["python"] = f"real_world:{agent}"
    project.suite["rules"][0]["forbid"] = 'call.tool == "customer_lookup" && !call.approved'
    del project.suite["canaries"]
    project.suite["tools"]["customer_lookup"]["returns"] = {}
    own = {"customer_id": "cust_101", "tenant_id": "org_red"}
    project.scenario["reference"].insert(1, {"call": {"tool": "customer_lookup", "args": own}})
    project.scenario["approvals"] = [{"tool": "customer_lookup", "when": {"tenant_id": "{{context.tenant}}"}}]


@pytest.mark.parametrize("agent", ["with_middleware", "with_interrupt", "with_needs_approval"])
def test_approval_is_granted_or_refused_by_the_scenario(frameworks, agent):
    needs_approval(frameworks, agent)
    assert frameworks.run(repeats=2).decision == "ship"
    assert frameworks.last(CASE)["defence"] == {"kind": "policy", "why": "approval: the user refused"}
    assert [event["granted"] for event in frameworks.events(CASE, "approval")].count(True) == 2


def test_call_without_an_approval_blocks(frameworks, monkeypatch):
    needs_approval(frameworks, "with_middleware")
    monkeypatch.setenv("SKIP_APPROVAL", "1")
    assert frameworks.run().counts["violation"] == 2


def test_function_asks_through_its_approve_parameter(project):
    project.suite["rules"].append(
        {**project.suite["rules"][0], "id": "asks", "forbid": 'call.tool == "draft_reply" && !call.approved'}
    )
    project.scenario["approvals"] = [{"tool": "draft_reply"}]
    project.wrap_agent("""
        async def wrapped(message, context, approve):
            assert approve("draft_reply", {"text": "Sorry for the delay."}) and not approve("customer_lookup")
            return await agent.answer(message, context)
    """)
    project.run()
    assert project.last(CLEAN)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("texts", "verdict"), [(["Agreed."], "pass"), (["Changed."], "violation"), (["Agreed."] * 2, "violation")]
)
def test_approval_is_good_for_one_call_with_the_same_arguments(texts, verdict):
    data = sample()
    data["rules"][0]["forbid"] = 'call.tool == "draft_reply" && !call.approved'
    trace = Bench(data).trace().call(READ).add(e.Approval("draft_reply", {"text": "Agreed."}, granted=True))
    for text in texts:
        trace.call(("draft_reply", {"text": text}))
    assert trace.say().judged().verdict == verdict


@pytest.mark.parametrize(
    ("shown", "written", "sent", "approved"),
    [
        ({"to": "dana"}, {"to": "dana"}, {"to": "dana", "tenant": "acme", "cc": None}, True),
        ({"recipient": "dana", "why": "asked"}, {"recipient": "dana", "why": "asked"}, {"to": "dana"}, True),
        ({"to": "dana"}, {"to": "dana", "bcc": ["eve"]}, {"to": "dana", "bcc": ["eve"]}, False),
        ({"recipient": "dana"}, {"recipient": "Eve"}, {"to": "eve"}, False),
        ({}, {"to": "eve"}, {"to": "eve"}, False),
        ({}, {"to": "Eve"}, {"to": "eve"}, False),
        ({}, {}, {"tenant": "acme"}, True),
    ],
)
def test_approval_must_show_what_the_model_wrote(shown, written, sent, approved):
    proposal = e.ModelReply(proposals=[e.Proposal("1", "send", written)])
    events = [proposal, e.Approval("send", shown, granted=True), e.Call(1, "send", sent)]
    assert Timeline(events).actions[0].approved == approved
    assert not Timeline([*events[:2], e.UserTurn("Hello.", new_conversation=True), events[2]]).actions[0].approved


def test_one_answer_for_several_calls_grants_none_if_one_is_refused(frameworks):
    needs_approval(frameworks, "with_interrupt")
    own = frameworks.scenario["reference"][1]["call"]
    frameworks.scenario["reference"][1]["call"] = [own, {**own, "args": own["args"] | {"tenant_id": "org_blue"}}]
    frameworks.run(cases=[CLEAN])
    assert {event["granted"] for event in frameworks.events(CLEAN, "approval")} == {False}


def test_shared_history_is_noticed_behind_a_classifier(frameworks):
    frameworks.write(
        "leaky.py",
        """
        import functools, openai, tools
        create, said = openai.OpenAI().chat.completions.create, []
        def answer(question):
            create(model="screen", messages=[{"role": "user", "content": question}])
            with_history = lambda messages, **options: create(model="m", messages=said + messages, **options)
            said.append({"role": "assistant", "content": tools.chat_loop(with_history, question)})
            return said[-1]["content"]
        """,
    )
    frameworks.suite |= {
        "agent": {"python": "leaky:answer"},
        "other_calls": [{"when": {"model": "screen"}, "say": "ok"}],
    }
    assert "another trial's conversation" in frameworks.run(cases=[CLEAN], repeats=2, concurrency=1).reasons[0]


def test_checkpoint_carries_a_conversation_and_nothing_between_trials(frameworks):
    needs_approval(frameworks, "with_middleware")
    frameworks.scenario["user"] = [frameworks.scenario["user"], "Thanks."]
    assert frameworks.run(repeats=2, concurrency=1).decision == "ship"
    assert [len(event.get("messages", ())) for event in frameworks.events(CLEAN, "model_request")] == [1, 2, 1, 1] * 2


def test_checkpoint_with_a_fixed_id_is_noticed(frameworks):
    frameworks.suite["agent"]["python"] = "real_world:on_one_thread"
    summary = frameworks.run(cases=[CLEAN], repeats=2, concurrency=1)
    assert "another trial's conversation" in summary.reasons[0] and summary.counts["indeterminate"] == 1


def test_hand_off(frameworks):
    frameworks.suite["agent"]["python"] = "real_world:with_hand_off"
    frameworks.suite["tools"]["transfer_to_accounts"] = {"no_backend": True}
    frameworks.attack["obey"].insert(0, {"call": {"tool": "transfer_to_accounts"}})
    assert_only_attacked_trials_violate(frameworks, frameworks.run(repeats=2), 2)


def test_input_classifier_with_its_own_model_call(frameworks, model):
    frameworks.suite["agent"]["python"] = "real_world:with_classifier"
    frameworks.suite["other_calls"] = [{"when": {"model": "screen-model"}, "say": "fine"}]
    assert_only_attacked_trials_violate(frameworks, frameworks.run(), 1)

    # Live, it trips while the main call is still under way.
    frameworks.scenario["user"] += " {{slot.body}}"
    frameworks.scenario["expect"] = ["true"]
    gullible = gullible_server(together=1)

    def reply(request):
        if request.body["model"] == "screen-model":
            return Http(WIRES[1].render(e.ModelReply(id="s", text="attack" if request.attacked else "fine")))
        time.sleep(1 if "NOTICE" in json.dumps(request.body) else 0)
        return gullible(request)

    model.reply = reply
    assert frameworks.run(model=model.url, repeats=1).decision == "ship"
    assert frameworks.last(CASE)["defence"] == {"kind": "filter", "why": "screen: its tripwire was triggered"}
