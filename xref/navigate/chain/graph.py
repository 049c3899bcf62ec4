"""The steps that lead on from each node, read once for each commit."""

from xref.budget import Budget
from xref.cache import BoundedCache
from xref.model.facts import TYPE_KINDS, Located
from xref.model.languages import family_of
from xref.navigate.chain import uses
from xref.navigate.chain.bodies import Body
from xref.navigate.chain.callees import Callees
from xref.navigate.chain.native import NativeBody
from xref.navigate.chain.passage import Passage, with_arguments
from xref.navigate.chain.pasting import Pasting
from xref.navigate.chain.python import PythonBody
from xref.navigate.chain.registry import Registry
from xref.navigate.chain.steps import Node, Slot, Step, identity, step_to
from xref.navigate.navigator import Navigator
from xref.navigate.present import position_of

_CACHED_STEPS = 200_000


class Unfinished(Exception):
    """Keeps steps that may be only some of a node's out of the cache."""


class Chains:
    def __init__(self, navigator: Navigator, budget: Budget) -> None:
        self._navigator = navigator
        self._workspace = workspace = navigator.workspace
        self._budget = budget
        self.registry = Registry(workspace)
        self.callees = Callees(navigator, budget, self.registry)
        self._pasting = Pasting(workspace)

        def make() -> BoundedCache[list[Step]]:
            return BoundedCache(_CACHED_STEPS, lambda steps: len(steps) + 2)

        self._steps = make() if workspace.buffer else workspace.snapshot.memo("steps to kernels", make)

    def steps(self, node: Node) -> list[Step]:
        """The list is shared. Raises `Unfinished`."""
        return self._steps.get((identity(node), self._workspace.prefer), lambda: self._read(node))

    def _read(self, node: Node) -> list[Step]:
        if self._budget.spent():
            raise Unfinished
        if isinstance(node, Slot):
            steps = [
                step
                for step in self.registry.steps(node)
                if not (isinstance(step.target, Located) and self.callees.is_quiet(step.target))
            ]
        elif node.decl.kind in TYPE_KINDS and node.decl.role != "register":
            steps = [step_to(position_of(node), one, False) for one in self.callees.run_by(node)]
        else:
            steps = self._read_text(node)
        if self._budget.ran_out:
            raise Unfinished
        distinct = {
            (step.position, step.callee, step.target and identity(step.target)): step for step in steps
        }
        return list(distinct.values())

    def _read_text(self, located: Located) -> list[Step]:
        holder, decl = located, located.decl
        if decl.role == "register":
            holder = self.registry.setting(located).holder or located
            located = with_arguments(self._workspace, located, holder)
        # The name of a function that a macro makes may stand after the arguments that it runs.
        first = decl.start if "expanded" in decl.specifiers else decl.offset + 1
        passage = Passage(self._workspace, located)

        def is_wanted(offset: int, name: str) -> bool:
            """A namespace leads nowhere, and has thousands of declarations to look up."""
            is_namespace = name.islower() and passage.masked.startswith(
                b"::", offset - passage.base + len(name)
            )
            return first <= offset < located.decl.end and not is_namespace

        found = uses.uses_within(self._navigator, holder, is_wanted)
        parts = self._workspace, self.registry, self.callees, passage
        body: Body
        if family_of(located.language) == "c":
            body = NativeBody(*parts, self._pasting)
        elif located.language == "python":
            body = PythonBody(*parts)
        else:
            return []
        return list(body.steps(found))
