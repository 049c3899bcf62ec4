"""Jumps in the languages whose namesakes are rivals. One tree holds them all, linked and not."""

import random
import re

import pytest

from tests.links.test_against_on_demand import answers, targets, unordered
from tests.navigate.markup import build, check
from xref import Place

TREE = r"""
//- kt/mem/Pools.kt
package org.kit.mem
open class Base { fun put@1(text: String) {} }
class Block(val size@2: Int)
class Pool@3(val first: Block) : Base() {
    fun put@4(a: Int, b: Int) {}
    fun close@5() {}
    fun each@6(action: () -> Unit) {}
    fun use(sink: Sink) {
        put→1(""); put→4(1, 2); close→5(); first.size→2; each@7→6 { }
        sink.apply { close→?5,8() }
        sink.close→8(); Block(size→2 = 1); "${first.size→2}"
    }
    companion object { fun open@9(): Pool = TODO() }
}
fun Pool.drain@10() { close→5(); this.close→5() }
fun String.shout@11() {}
//- kt/mem/Sink.kt
package org.kit.mem
class Sink { fun close@8() {} }
//- kt/other/Pool.kt
package org.other
class Pool
//- kt/app/Main.kt
package org.kit.app
import org.kit.mem.Pool→3
import org.kit.io.Codec→12
import java.io.File
fun main(file: File) { val pool = Pool.open→9(); pool.drain→10(); "".shout→?11(); Codec().pack→13() }
//- src/main/java/org/kit/io/Codec.java
package org.kit.io;
import org.kit.mem.Pool;
public class Codec@12 { void pack@13() { Pool pool = null; pool.close→5(); } }
//- scala/Tank.scala
package org.kit.tank
import org.kit.mem.{Pool => Store}
class Tank@14(val level@15: Int) { def fill@16 = level→15 }
object Tank { def empty@17: Tank = new Tank(0) }
object Use { def run(store: Store) = { Tank.empty→17.fill@18→16; store.close→5() } }

//- cs/Pool.cs
namespace Kit.Mem;
public partial class Pool@20 { public void Put@21(int a) { Grow→23(); Limits.Most→24; } }
//- cs/Pool.More.cs
namespace Kit.Mem { partial class Pool {
    public void Put@22(int a, int b) { Put→21(a); } void Grow@23() { } } }
//- cs/Limits.cs
namespace Kit { static class Limits { public const int Most@24 = 1; } }
namespace Other { class Pool { public void Put(int a) { } } }
//- cs/App.cs
using Kit.Mem;
class App {
    void Run(Pool pool, Kit.Mem.Pool other) {
        pool.Put→22(1, 2); other.Put→21(1); Kit.Limits.Most→24; }
    void Twice@25(int a) { } void Twice@26(string a) { Twice→?25,26(a); }
}

//- swift/Pool.swift
class Pool@30 {
    var free@31: Block?
    func drain@32(into sink: Int) { if let free@33 = free→31 { free→33.weigh→34() } } }
struct Block { func weigh@34() {} }
//- swift/More.swift
extension Pool→30 { func close@35() { drain→32(into: 1); print("\(self.free→31)") } }
func run(pool: Pool) { pool.close→35() }

//- ruby/pool.rb
module Kit
  def self.helper@40; end
  class Pool@41
    attr_reader :size@42
    def initialize(size@43)
      @size→42 = size→43
      @block = Block.new
    end
    def ‹empty?›@44
      empty→45 && ‹empty?›→44 && grow@46→47 && size→42 && helper→?40 && @block.weigh→48
    end
    def empty@45; end
  end
end
//- ruby/more.rb
module Kit
  class Pool
    def grow@47; end
  end
  class Block
    def weigh@48; end
  end
end
pool = Kit::Pool.new(1)
pool.size→42
other.weigh→?48

//- php/Pool.php
<?php
namespace Kit\Mem;
class Exception extends \Exception→- {}
class Pool@50 {
    private Block $first@51;
    const PAGE@52 = 1;
    function first@53($first@54) { $this->first→51->weigh→55(); $this->first→53($first→54); self::PAGE→52; }
}
//- php/Block.php
<?php
namespace Kit\Mem;
class Block { function weigh@55() {} }
//- php/app.php
<?php
use Kit\Mem\Pool→50;
$pool = new Pool→50();
$pool->first→53(1);
\Kit\Mem\Pool→50::PAGE→52;

//- perl/Kit/Pool.pm
package Kit::Pool@60;
use parent 'Kit::Base';
use Kit::Text qw(wrap→63);
sub new { }
sub join@61 { my ($self, $wrap@64) = @_; $self->reset→62; wrap→63($wrap→64); join→-(1); $self->join→61; }
//- perl/Kit/Base.pm
package Kit::Base;
sub reset@62 { }
package Kit::Text;
sub wrap@63 { }
//- perl/app.pl
my $pool = Kit::Pool→60->new;
$pool->reset@65→62;
Kit::Text::wrap→63();
my %keys = (wrap→- => 1);

//- lua/kit/pool.lua
local M = {}
local function helper@70() end
function M.open@71() helper→70() end
function M:drain@72() self:drain→72(); M.open→71() end
function shared@73() end
return M
//- lua/other.lua
local M = {}
function M.open() end
return M
//- lua/app.lua
local pool = require("kit.pool")
pool.open@74→71 "name"
local open, insert = pool.open→71, table.insert
open→71(); shared→73(); helper→-(); thing:drain→?72()

//- f/pools.f90
module pools
  type :: pool
    integer :: size@80
  contains
    procedure :: reset→81
  end type
contains
  subroutine Reset@81(self)
    class(pool) :: self
    self%SIZE→80 = 0
  end subroutine
end module
//- f/app.F90
program app
  use pools
  type(pool) :: p, many(2)
  real :: ddot, cells@83(4)
  call p%reset→81(many(1)%size→80)
  CALL RESET@84→81(p)
  x = ddot→82(cells→83(1))
  call scale@86→85
end program
//- f/blas.f
C     CALL SCALE
      REAL FUNCTION DDOT@82(X,
     $                   Y)
      END
      SUBROUTINE SCALE@85
      END

//- sv/pkg.sv
`define WIDTH@90 8
package kit_pkg;
  typedef struct { logic size@91; } block_t@92;
endpackage
module ram@93 #(parameter Depth@94 = 1) (input logic clk@95);
endmodule
//- sv/top.sv
module top import kit_pkg::*; (input logic clk@96);
  block_t→92 head;
  kit_pkg::block_t→92 tail;
  ram→93 #(.Depth→94(`WIDTH→90)) cells (.clk→95(clk→96));
  assign x = head.size→91;
endmodule

//- bazel/tools/defs.bzl
def kit_library@100(name): pass
//- bazel/base/BUILD
load("//tools:defs.bzl", "kit_library→100")
kit_library→100(name = "‹pool-core›@101")
kit_library(name = "base@102", deps = [":‹pool-core›→101"])
//- bazel/app/BUILD.bazel
cc_library(name = "pool-core")
cc_binary(name = "app", deps = ["//base:‹pool-core›@103→101", "//base→102", "@other//base:base→?102"])
"""


@pytest.fixture(scope="module")
def unlinked(tmp_path_factory):
    return check(tmp_path_factory.mktemp("unlinked"), TREE)


@pytest.mark.parametrize(
    ("function", "call"), [(6, 7), (16, 18), (47, 46), (62, 65), (71, 74), (81, 84), (85, 86)]
)
def test_calls_without_brackets_or_in_another_case_have_callers(unlinked, function, call):
    assert call in unlinked.numbers(unlinked.index.callers(unlinked[function], confidence="resolved").calls)


def test_labels_are_references(unlinked):
    found = unlinked.index.references(unlinked[101]).references
    assert len(found) == 3 and 103 in unlinked.numbers(found)


@pytest.mark.parametrize(
    ("name", "place"),
    [("Kit::Pool#empty?", 44), (r"Kit\Mem\Pool::PAGE", 52), ("DDOT", 82), ("Kit.Limits.Most", 24)],
)
def test_names_as_their_languages_write_them(unlinked, name, place):
    assert unlinked.numbers(unlinked.index.definition(name).definitions) == [place]


@pytest.mark.parametrize(
    ("query", "paths"), [("def:DDOT", ["f/blas.f"]), ("def:ddot", ["f/blas.f"]), ("def:WEIGH", [])]
)
def test_only_fortran_s_definitions_are_found_in_any_case(unlinked, query, paths):
    assert [file.path for file in unlinked.index.search(query + " -path:app").files] == paths


def test_damaged_files_give_fewer_answers_and_no_exception(unlinked):
    index, chance, found = unlinked.index, random.Random(2), 0
    for path in index.find_files("", limit=None).paths:
        text = index.original(path).decode()
        cut = chance.randrange(len(text))
        damaged = text[:cut] + chance.choice("(){}\"'.:$@\n") + text[cut + chance.randrange(20) :]
        words = [
            (line, word)
            for line, row in enumerate(damaged.split("\n"), 1)
            for word in re.finditer(r"\w+", row)
        ]
        for line, word in chance.sample(words, min(len(words), 3)):
            found += len(index.definition(Place(path, line, word.start() + 1, damaged)).definitions)
    assert found > 20


def test_linked_answers_are_the_same(unlinked, tmp_path):
    linked = build(tmp_path, TREE, link=True)
    asked = [*unlinked.places.values(), *targets(linked.index, random.Random(1), 20)]
    for number, target in enumerate(asked):
        both = (answers(marked.index, target, random.Random(number)) for marked in (linked, unlinked))
        for ours, theirs in zip(*both, strict=True):
            assert unordered(ours) == unordered(theirs), target
