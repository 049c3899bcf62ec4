"""The question in which release a symbol changed."""

from xref.budget import EVERYTHING_SECONDS, Budget, Listener, listener, listening
from xref.errors import BadInput, NotFound
from xref.facade.base import check_paging, question
from xref.facade.navigation import NavigationQuestions
from xref.model.querytree import FileFilter, Or
from xref.model.symbols import Place, Symbol, Target, written_as
from xref.model.timeline import WITHOUT_TIMELINE, Timeline
from xref.query.values import choices_in

_PAGE_SECONDS = 15.0


class TimelineQuestions(NavigationQuestions):
    @question
    def timeline(
        self, target: Target, *, revisions: str | None = None, limit: int | None = 100, offset: int = 0
    ) -> Timeline:
        """In which of the indexed revisions a symbol came, changed its signature or body, moved and went,
        each with its diff. Comments and layout are no change. A name stands for all its overloads and
        namesakes, which are told apart; a place stands for one. `revisions` is a glob of those to compare."""
        from xref.query.revisions import fitting
        from xref.timeline.events import Followed, timeline

        check_paging(limit, offset)
        snapshot = self._snapshot()
        globs = Or(tuple(FileFilter("rev", glob) for glob in choices_in(revisions or "*")))
        if not snapshot.views.revisions(snapshot.view.hidden):
            mend = "add them to `revisions` in the settings, or run `xref index --revisions 'v*'`"
            raise NotFound(f"a timeline compares indexed branches and tags, and there are none yet; {mend}")
        names, caveat = fitting(snapshot, globs)
        views = names if revisions else [*names, ""]
        if isinstance(target, Place):
            declared = self._declared_at(target)
            wanted = Followed(declared.qualified_name, declared)
            if snapshot.view.revision not in views:  # The symbol is told from its namesakes in one of them.
                last = self.counterpart(Place(declared.path, declared.line, declared.column), views[-1])
                snapshot, wanted = snapshot.at(views[-1]), Followed((last or declared).qualified_name, last)
        elif not (wanted := Followed(target.strip())).name:
            raise BadInput("the name is empty; give one such as Tensor::sizes")
        budget = Budget(EVERYTHING_SECONDS if limit is None else _PAGE_SECONDS)
        found = timeline(snapshot, wanted, views, limit, offset, budget)
        return found.with_caveat(caveat)

    def counterpart(self, place: Place, revision: str) -> Symbol | None:
        """What the symbol that is declared at a place is in another revision, or with "" today."""
        from xref.timeline.events import counterpart

        name = self.at(revision)._snapshot().view.revision
        return counterpart(self._snapshot(), self._declared_at(place), name, Budget(_PAGE_SECONDS))

    def _declared_at(self, place: Place) -> Symbol:
        """A guess would pass another symbol's timeline off as its."""
        if place.text is not None:
            raise BadInput("a timeline takes no unsaved text; give a name, or a place in the saved file")
        with listening(Listener(listener().is_gone)):
            found = self.definition(place).definitions
        here = [one for one in found if Place(one.path, one.line, one.column) == place]
        sure = [one for one in found if one.confidence == "resolved"]
        best = here[:1] or [one for one in sure if one.role == "definition"] or sure
        if not found:
            raise NotFound(f"no definition of {written_as(place)} is known in this tree")
        if len(best) != 1:
            raise BadInput(
                f"it is not sure which symbol {written_as(place)} means; give the name {found[0].name}"
            )
        if best[0].kind in WITHOUT_TIMELINE:
            raise BadInput(f"{best[0].name} is a {best[0].kind.replace('_', ' ')}, which has no timeline")
        return best[0]
