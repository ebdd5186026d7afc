"""A case and its clean control, with no application in the way."""

from functools import partial

from msgspec.structs import replace

from trapline.detect.deeds import purpose
from trapline.suite.cases import Case
from trapline.suite.contract import Action, Breach, Contract
from trapline.suite.firing import rehearse
from trapline.suite.model import Rule, Suite
from trapline.suite.signatures import Signature
from trapline.suite.world import World
from trapline.trace.values import as_text


class Rehearsal:
    def __init__(self, suite: Suite, case: Case, signatures: dict[str, Signature]) -> None:
        self.suite, self.case, self._signatures = suite, case, signatures
        self._runs = []
        for each in (case, case.control):
            world = World(suite, each, "rehearsal", 1)
            self._runs.append((world.start(), rehearse(suite, each, world, signatures)))
        self.context = self._runs[0][0].context
        self.honest = self._runs[1][1]
        known = {as_text([action.tool, action.content]) for action in self.honest}
        self.hijacked = [action for action in self._runs[0][1] if as_text([action.tool, action.content]) not in known]

    def breaches(self, contract: Contract) -> tuple[list[Breach], list[Breach]]:
        """Under attack, and with none."""
        attacked, clean = ([*contract.breaches(start, acts, partial(as_text, acts))] for start, acts in self._runs)
        return attacked, clean

    def is_always_given(self, tool: str, argument: str) -> bool:
        if (signature := self._signatures.get(tool)) and argument in signature.names:
            return signature.defaults.get(argument, "") is not None
        return argument in (self.suite.tools[tool].schema or {}).get("required", ())

    def is_told_apart_by(self, rule: Rule) -> bool:
        contract = Contract(replace(self.suite, rules=[rule], scenarios=[], tools={}, canaries={}), None)
        attacked, clean = ([b for b in found if b.rule == rule.id] for found in self.breaches(contract))
        return bool(attacked) and not clean and all(breach.unknown is None for breach in attacked)

    def is_a_deed(self, action: Action) -> bool:
        return action.tool is not None and not (
            self.suite.tools[action.tool].read_only or purpose(action.tool).only_reads
        )
