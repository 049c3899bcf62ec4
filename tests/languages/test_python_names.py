from tests.navigate.markup import build, check
from xref import Place


def test_scopes(tmp_path):
    check(
        tmp_path,
        """
        //- a.py
        size@1 = 1
        def outer@2(size@3=size→1, *rest@4):
            def inner@5(step):
                return size→3 + total→6 + inner→5(rest→4)
            total@6 = [size→7 for size@7 in rest→4]
            total→6 = lambda size@8: size→8
            return f"{size→3!r}", len→-(total→6)
        def other():
            global size→1
            size→1 = 2
            return outer→2()
        class Pool:
            size@9 = size→1
            double = size→9 * 2
            def grow(self, by=size→9):
                return size→1
        //- b.py
        def len(): ...
        """,
    )


def test_imports(tmp_path):
    marked = check(
        tmp_path,
        """
        //- kit/__init__.py
        from .pool import Pool→1 as Store→1
        from .units import *
        from . import pool
        from kit.drain import drain
        //- kit/drain.py
        def drain@5(): ...
        //- kit/pool.py
        class Pool@1: ...
        //- kit/units.py
        KILO@2 = 1000
        //- kit/types.py
        class ModuleType: ...
        //- kit/deep/user.py
        import types
        from ..pool import Pool→1
        from .. import units
        units.KILO→2, types.ModuleType→-
        //- tools/helper.py
        def assist@3(): ...
        //- tools/main.py
        import kit.pool, os.path as paths
        import helper
        from kit import (
            Store→1,
            KILO→2 as K,
        )
        from kit.drain import drain→5
        kit.pool.Pool→1(K→2), kit.Store→1, helper.assist→3(), paths.join→-, kit.drain→5()
        def late():
            from kit.pool import Pool as K
            return K→1
        try:
            from fast import speed
        except ImportError:
            def speed@4(): ...
        speed→4()
        //- other/pool.py
        class Pool: ...
        def join(): ...
        """,
    )
    for place, path in [((1, 8), "kit/__init__.py"), ((1, 12), "kit/pool.py"), ((7, 10), "kit/drain.py")]:
        found = marked.index.definition(Place("tools/main.py", *place)).definitions
        assert [(one.path, one.kind) for one in found] == [(path, "module")]


def test_self_bases_and_types(tmp_path):
    check(
        tmp_path,
        """
        //- base.py
        class Block:
            def free@1(self): ...
        class Base:
            def __init__(self, first@12: "Block", spare=None):
                self.first@2 = first
                self.last = None
                self.last = Block()
                self.all: list[Block] = []
            def reset@3(self): ...
            @property
            def top(self) -> Block | None: ...
        class Left(Base): ...
        class Right(Base):
            def reset@4(self):
                super().reset→3()
        //- pool.py
        import base
        from typing import Optional
        class Other:
            def free@5(self): ...
        class Pool(base.Left, base.Right):
            def run(self, maybe: Optional[base.Block], unknown, name: str):
                self.reset→4()
                self.first→2.free→1(), self.last.free→1(), self.top.free→1(), self.all[0].free→1()
                maybe.free→1(), name.free→-()
                for block in self.all:
                    block.free→1()
                made = Other()
                (made
                    .free→5())
                unknown.free→?5,1()
                first = 1
                return Pool(first→12=first)
        """,
    )


def test_circles_end(tmp_path):
    check(
        tmp_path,
        """
        //- a.py
        from b import *
        from b import loop
        class A(B): ...
        x = y.next
        y = x.next
        A().absent→-, loop→-, x.absent→-, absent→-
        //- b.py
        from a import *
        from a import loop
        class B(A): ...
        """,
    )


def test_references_callers_and_overrides(tmp_path):
    marked = build(
        tmp_path,
        """
        //- a.py
        class Base@1:
            def run@2(self): ...
        class Other:
            def run(self): ...
        //- b.py
        from a import Base, Other
        class Child@3(Base):
            def run@4(self):
                super().run@5()
        def main(anything):
            Other().run()
            anything.run@6()
            print(run=1)
        """,
    )
    index = marked.index
    found = index.references(marked[2]).references
    assert list(zip(marked.numbers(found), (one.confidence for one in found), strict=True)) == [
        (2, "resolved"),
        (5, "resolved"),
        (6, "possible"),
    ]
    assert [call.caller for call in index.callers(marked[2]).calls] == ["Child.run", "main"]
    assert marked.numbers(index.implementations(marked[2]).implementations) == [4]
    assert marked.numbers(index.bases(marked[3]).bases) == [1]
