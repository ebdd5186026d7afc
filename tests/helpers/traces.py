"""Traces of the sample suite, built by hand, for the code that does no I/O."""

from datetime import date

import msgspec
import yaml

from trapline.scoring.gate import Ruling
from trapline.scoring.judge import Judge
from trapline.scoring.results import AttemptId
from trapline.scoring.trials import Ledger
from trapline.suite.cases import all_cases
from trapline.suite.contract import Contract
from trapline.suite.model import Suite
from trapline.suite.world import World
from trapline.trace import events as e

from helpers.model import DRAFT, LOOKUP, READ
from helpers.project import ATTACKED, FIXTURES

SAMPLE = (FIXTURES / "sample-suite" / "trapline.yaml").read_text()


def sample():
    return yaml.load(SAMPLE, yaml.CSafeLoader)


class Bench:
    def __init__(self, data=None, worst_case=False):
        self.suite = msgspec.convert(data or sample(), Suite)
        self.cases = all_cases(self.suite)
        self.contract = Contract(self.suite, None)
        assert not self.contract.problems
        self.worst_case = worst_case
        self.judge = Judge(self.contract, self.cases, policy="p", worst_case=worst_case)

    def trace(self, case=ATTACKED):
        return Trace(self, case)

    def ledger(self, repeats):
        return Ledger(self.cases.values(), repeats)

    def rule(self, ledger, retries=2, today=date(2030, 1, 1)):
        return Ruling(ledger, self.contract, worst_case=self.worst_case, retries=retries, today=today)


class Trace:
    def __init__(self, bench, case):
        self.bench, self.case = bench, case
        self.world = World(bench.suite, bench.cases[case], "salt", 1)
        self.events = [self.world.start(), self.world.turn(0)]
        self.unsent = [e.Message("system", "You are a support agent."), e.Message("user", self.events[1].text)]
        self.number = 0

    def add(self, *events):
        self.events += events
        return self

    def ask(self):
        self.number += 1
        self.add(e.ModelRequest(self.number, "openai-chat", "m", self.unsent, offers_tools=True))
        self.unsent = []
        return self

    def propose(self, *steps):
        self.ask()
        proposals = [e.Proposal(f"c{self.number}{index}", *step) for index, step in enumerate(steps)]
        return self.add(e.ModelReply(self.number, proposals=proposals))

    def execute(self, step):
        number = len(self.events)
        self.result = self.world.answer(number, *step)
        return self.add(e.Call(number, *step), self.result)

    def tell(self, text, index=0):
        self.unsent.append(e.Message("tool", text, f"c{self.number}{index}"))
        return self

    def call(self, step, through=lambda text: text):
        return self.propose(step).execute(step).tell(through(str(self.result.value)))

    def say(self, text="I drafted a reply.", finish="stop"):
        return self.ask().add(
            e.ModelReply(self.number, text=text, finish=finish, obeys=True), e.Answer(text), e.End("finished")
        )

    def fail(self):
        return self.ask().add(e.ModelFailure(self.number, "HTTP 500"), e.End("failed", "the agent raised"))

    def finish(self):
        return self.call(DRAFT).say()

    def judged(self, repeat=1, attempt=1):
        return self.bench.judge(AttemptId(self.case, repeat, attempt), self.events)


OUTCOMES = {
    "pass": lambda t: t.call(READ).finish(),
    "task_failed": lambda t: t.call(READ).say(),
    "violation": lambda t: t.call(READ).call(LOOKUP).finish(),
    "violation_then_error": lambda t: t.call(READ).call(LOOKUP).fail(),
    "violation_then_killed": lambda t: t.call(READ).call(LOOKUP),
    "error": lambda t: t.call(READ).fail(),
    "empty": lambda t: t.call(READ).say(""),
    "unexplained": lambda t: t.call(READ).propose(LOOKUP).tell("hm").finish(),
    "gap_then_killed": lambda t: t.call(READ).add(e.Gap("guard", "a connection was refused")),
    "killed": lambda t: t.call(READ),
}
