from tests.navigate.markup import build, check


def test_rust_scopes(tmp_path):
    check(
        tmp_path,
        """
        //- main.rs
        fn step@1() {}
        fn run<T@8>(count@2: T→8) {
            let count@3 = count→2 + 1;
            { let count@4 = count→3; println!("{}", count→4); }
            match count→3 { Some(count@5) => count→5, None→- => step→1() }
            for count@6 in 0..count→3 { count→6; }
            let add = |step@7| step→7;
        }
        mod inner {
            fn step@9() { step→9(); super::step→1(); self::step→9(); }
        }
        mod tests {
            use super::*;
            fn check() { step→1(); inner::step→9(); }
        }
        """,
    )


def test_rust_use_and_impl(tmp_path):
    check(
        tmp_path,
        """
        //- kit/Cargo.toml
        name = "pool-kit"
        //- kit/src/lib.rs
        pub mod mem;
        mod extra;
        pub use crate::mem::pool::{self, Pool→1 as Store, State::{Idle→6}};
        pub trait Drain@7 { fn drain@8(&self) {} }
        //- kit/src/mem/mod.rs
        pub mod pool;
        pub struct Block;
        impl Block { pub fn size@2(&self) {} }
        //- kit/src/mem/pool.rs
        use super::Block;
        pub struct Pool@1 { free@3: Vec<Block> }
        pub enum State { Idle@6 }
        impl Pool→1 {
            pub fn new@4() -> Result<Self→1, Error> { Ok(Self { free→3: Vec::new→-() }) }
            fn size@5(&self) { for block in self.free→3.iter() { block.size→2(); } self.size→5() }
        }
        //- kit/src/extra.rs
        use crate::{Drain, Store};
        use crate::mem::pool::Pool;
        impl Drain→7 for Pool { }
        impl Pool { fn grow@9(&self) { self.size→5(); } }
        //- app/src/main.rs
        use pool_kit::{Store→1, pool::State};
        use std::mem::size→-;
        struct Pool;
        impl Pool { fn new() {} fn grow(&self) {} }
        fn main() {
            let store = Store::new→4()?;
            store.grow→9();
            store.drain→8();
            Store::new().unwrap().free→3[0].size→2();
            State::Idle→6;
        }
        """,
    )


def test_rust_namesakes(tmp_path):
    check(
        tmp_path,
        """
        //- lib.rs
        macro_rules! len@1 { () => {} }
        struct Run { len@2: usize }
        impl Run { fn len@3(&self) -> usize { self.len→2 + self.len→3() + len→1!() } }
        impl From<u8> for Run { fn from@4(a: u8) -> Self {} }
        impl From<u16> for Run { fn from@5(a: u16) -> Self {} }
        fn main() { Run::from→?4,5(1); unknown().len→?3(); }
        """,
    )


def test_rust_traits_have_implementations(tmp_path):
    marked = build(
        tmp_path,
        """
        //- lib.rs
        trait Drain@1 { fn drain@2(&self); }
        struct Pool@3;
        impl Drain for Pool@4 { fn drain@5(&self) {} }
        impl Pool { fn fill(&self) {} }
        """,
    )
    index = marked.index
    assert marked.numbers(index.implementations(marked[1]).implementations) == [4]
    assert marked.numbers(index.implementations(marked[2]).implementations) == [5]
    assert marked.numbers(index.bases(marked[3]).bases) == [1]
    assert marked.numbers(index.bases(marked[5]).bases) == [2]


def test_go(tmp_path):
    check(
        tmp_path,
        """
        //- mem/arena.go
        package mem
        type Arena@1 struct { Size@2 int }
        func New@3() (*Arena→1, error) { return &Arena{Size→2: limit→4}, nil }
        //- mem/reset.go
        package mem
        const limit@4 = 8
        func (a@7 *Arena) Reset@5() { a→7.Size→2 = 0 }
        //- main.go
        package main
        import ("fmt"; "example.org/kit/mem")
        type Pool struct { mem.Arena→1 }
        func New() {}
        func Println() {}
        func main() {
            arena@6, err := mem.New→3()
            arena→6.Reset→5()
            var pool Pool
            fmt.Println→-(pool.Size→2)
        }
        """,
    )


def test_java(tmp_path):
    check(
        tmp_path,
        """
        //- src/org/mem/Arena.java
        package org.mem;
        public class Arena@1 {
            protected int size@2;
            Arena(int size@7) { this.size→2 = size→7; }
            void take@3() {}
            void take@4(int count, int align) {}
        }
        //- main/java/org/app/Helper.java
        class Helper { static void take@5() {} }
        //- test/java/org/app/Pool.java
        import org.mem.Arena→1;
        class Pool extends Arena→1 {
            void run(Arena other) {
                take→3(); other.take→4(f(1, 2), size→2); Helper.take→5(); new Arena→1(1).take→3();
            }
        }
        """,
    )


def test_javascript_and_typescript(tmp_path):
    check(
        tmp_path,
        """
        //- lib/pool.ts
        export default class Pool@1 {
          take@2(): Pool { return this.take→2(); }
        }
        export function align@3(size: number) {}
        //- lib/index.js
        export * from "./pool.js";
        export function take@4() {}
        //- main.js
        import Store→1 from "./lib/pool";
        import { align→3 as roundUp, take } from "./lib";
        import * as lib from "./lib";
        import { align } from "elsewhere";
        const store = new Store→1();
        store.take→2().take→2(), roundUp→3(), lib.align→3(), take→4(), align→-();
        function run(take@5) { { const take@6 = 1; take→6; } return [...take→5]; }
        """,
    )


def test_a_private_javascript_field_keeps_its_sign(tmp_path):
    marked = build(tmp_path, "//- a.js\nclass A { size; #size; get() { return this.#size@1; } }")
    assert [one.name for one in marked.index.definition(marked[1]).definitions] == ["#size"]


def test_shell_and_cmake(tmp_path):
    check(
        tmp_path,
        """
        //- lib.sh
        PREFIX@1=/opt
        clean@2-all() { local target@3=$1; echo "$target→3 ${PREFIX→1}"; }
        //- main.sh
        . ./lib.sh
        clean-all→2 "$PREFIX→1" PREFIX→- --PREFIX→-=1
        //- unrelated.sh
        echo $PREFIX→?1
        //- tools.cmake
        option(USE_GPU@4 "" ON)
        function(add_case@5 name@6)
          message("${name→6}")
        endfunction()
        //- CMakeLists.txt
        if(USE_GPU→4)
          ADD_CASE→5(one)
        endif()
        """,
    )
