"""The rules that an index was made with."""

from xref.languages.rules.chain import Rulebook, rulebook
from xref.navigate.workspace import Workspace


def rules_of(workspace: Workspace) -> Rulebook:
    snapshot = workspace.snapshot
    return snapshot.memo("chain rules", lambda: rulebook(snapshot.meta.syntax.chain))
