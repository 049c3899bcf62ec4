"""The names that a macro pastes together, such as `add_kernel` from `LAUNCH(add)`. No text spells them."""

from xref.languages import brackets
from xref.languages.cfamily.macros import Macro, expand, read_macro
from xref.languages.source import NAME
from xref.model.facts import Located
from xref.navigate.chain.passage import Passage
from xref.navigate.nearness import shared_folders
from xref.navigate.workspace import Workspace

_LONGEST_MACRO = 16 * 1024
_DEEPEST = 3


class Pasting:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._macros: dict[tuple[str, str], Macro | None] = {}
        self._pastes: dict[Macro, bool] = {}

    def names(self, passage: Passage, at: int, macro: Located) -> list[str]:
        """For the call of a macro at an offset."""
        name, path = macro.decl.name, passage.located.path
        definition = self._macro(name, path)
        if definition is None or not self._may_paste(definition, path, _DEEPEST):
            return []
        end = brackets.after_brackets(passage.masked, at + len(name.encode()))
        call = passage.masked[at : end or at]
        spelled = set(NAME.findall(call))

        def find(name: str) -> Macro | None:
            found = self._macro(name, path)
            spelled.update(NAME.findall(found.body) if found else ())
            return found

        words = NAME.findall(expand(call, find).text)
        return [word.decode(errors="replace") for word in dict.fromkeys(words) if word not in spelled]

    def _may_paste(self, macro: Macro, path: str, depth: int) -> bool:
        if macro not in self._pastes:
            inner = (self._macro(word.decode(), path) for word in NAME.findall(macro.body) if word.isupper())
            self._pastes[macro] = b"##" in macro.body.replace(b"##__VA_ARGS__", b"") or (
                depth > 0 and any(one and self._may_paste(one, path, depth - 1) for one in inner)
            )
        return self._pastes[macro]

    def _macro(self, name: str, path: str) -> Macro | None:
        """Only the macros of a file and its folder, since those of a framework paste no kernel's name."""
        if (name, path) not in self._macros:
            found = [
                one
                for one in self._workspace.macros(name)
                if shared_folders(path, one.path) == path.count("/")
                and one.decl.end - one.decl.offset < _LONGEST_MACRO
            ]
            best = max(found, key=lambda one: one.path == path, default=None)
            text = best and self._workspace.excerpt(best, best.decl.offset, best.decl.end)
            self._macros[name, path] = read_macro(text) if text else None
        return self._macros[name, path]
