"""Objective-C and the shader languages."""

import pytest

from tests.navigate.markup import check

TREE = """
//- core.h
namespace core { struct Pool { virtual int take@1(int n); }; int pad@2(int); int pad@3(const char*); }
struct Shared@4 { float gain@5; };
float dot(float a, float b);
//- Box.h
#import <Foundation/Foundation.h>
#import "core.h"
@protocol Box@10
- (void)open@11;
@end
@interface Box@12 : NSObject <Box→10> { core::Pool *_pool@13; }
@property (getter=isFull) BOOL full@14;
@property Box→12 *inner@15;
+ (instancetype)empty@16;
- (int)scale@17:(int)n by→20:(int)m;
- (int)scale@18:(int)n;
- (int)count@19;
@end
//- Box.mm
#import "Box.h"
#define RESCALE(box) [box scale@30→?21:1]
@implementation Box@24→12
- (int)scale@20:(int)n@22 by:(int)m {
  _full@31→14 = core::pad→2(n→22) + _pool→13->take→1(m) + core::pad→2([self count→19]);
  self.inner→15.full@32→14 = YES;
  [self.inner setFull@33→14:[self isFull@34→14]];
  [[[Box→12 alloc→-] init] scale@35→20,17:1 by→20:n ? 2 : 3];
  auto made = [[self class] empty→16];
  (NSUInteger)[made scale@36→21:self->_pool→13->take→1(1)];
  [self each:^(Box *one@23) { [one→23 count→19]; }];
  return [@[ @1 ] count→?19] + [[NSArray array] description→-];
}
- (int)scale@21:(int)_full@25 { return _full→25 + cells[(int)_full→25]; }
- (void)open@26 {}
@end
struct MetalPool@27 : core::Pool { int take(int n) override; };
//- Crate.m
#import "Box.h"
@interface Crate@40 : Box→12
@end
@interface UIView (Boxes)
- (void)wrap@41;
@end
#define Picture NativePicture
@interface Picture (Boxes)
@property int frames@46;
@end
int frames(Picture *picture) { return picture.frames→46; }
@implementation Crate
- (int)scale@42:(int)n { return [super scale@43→21:n] + self.count→19; }
@end
void use(id any, id<Box→10> some, UIButton *button, NSArray *list, Crate *crate) {
  [any scale@44→?42,21:1];
  [some open→11];
  [crate open→26];
  [button wrap→?41];
  [list count→-];
  run(@selector(scale@45→?20:by:));
}
//- App.swift
let crate = Crate@47→?40()
//- plot.m
function y = scale(x)
  y = [x count];
//- gpu/common.glsl
float gain@50(float x) { return x; }
//- gpu/a.comp
#include "common.glsl"
layout(push_constant) uniform P { uint rows@51; } p;
layout(binding = 0) buffer B { float cells@52[]; };
float tint@53(float x) { return x; }
void main@54() { cells→52[p.rows→51] = gain→50(tint→53(dot→-(1, 2))) + far→?56(); }
//- gpu/b.frag
float tint@55(int x) { return x; }
float far@56() { return tint→55(1.0); }
void main@57() {}
//- gpu/c.metal
#include "../core.h"
kernel void amplify@58(device Shared→4 *all [[buffer(0)]]) { all->gain→5 = 1; }
//- gpu/d.cl
#define ENTRY __kernel
ENTRY void blur@59(__global float *cells@60) { cells→60[0] = 1; }
//- gpu/e.hlsl
struct [raypayload] Corner { float4 at@61 : SV_Position; };
float4 paint@62(in Corner corner) : SV_Target { return corner.at→61; }
//- host.cpp
void host() { far→-(); clCreateKernel(program, "blur@63", 0); }
//- host.m
void load(id library) { [library newFunctionWithName:@"amplify@64"]; }
"""


@pytest.fixture(scope="module", params=[False, True], ids=["unlinked", "linked"])
def marked(request, tmp_path_factory):
    return check(tmp_path_factory.mktemp("dialects"), TREE, link=request.param)


def references(marked, target):
    found = marked.index.references(target, limit=None).references
    assert marked.index.references(target, limit=1).total == len(found)
    pairs = list(zip(marked.numbers(found), found, strict=True))
    return [{at for at, one in pairs if one.confidence == how} for how in ("resolved", "possible")]


def test_selectors_with_one_first_word_are_apart(marked):
    for target in (marked[17], marked[35], "Box::scale:by:", "-[Box scale:by:]", "scale:by:"):
        assert references(marked, target) == [{17, 20, 35}, {45, ("plot.m", 1)}]
    assert references(marked, marked[18]) == [{18, 21, 36, 43}, {30, 44, ("plot.m", 1)}]


def test_a_method_is_shown_by_its_selector(marked):
    methods = [one for one in marked.index.outline("Box.h").symbols if one.kind == "method"]
    assert [one.shown_name for one in methods] == ["open", "empty", "scale:by:", "scale:", "count"]


def test_a_property_is_used_under_all_its_names(marked):
    for target in (marked[14], marked[33], "Box::full"):
        assert references(marked, target) == [{14, 31, 32, 33, 34}, set()]


def test_swift_uses_what_objective_c_declares(marked):
    assert references(marked, marked[40])[1] == {47}


def test_callers_and_callees(marked):
    sure = marked.index.callers(marked[18], confidence="resolved").calls
    assert sorted(call.caller for call in sure) == ["Box::scale:by:", "Crate::scale:"]
    assert [call.callee for call in marked.index.callees(marked[42]).calls] == ["Box::scale:"]
    assert marked[20].line not in [call.line for call in marked.index.callees(marked[20]).calls]
    assert {call.caller for call in marked.index.callers("core::Pool::take").calls} == {"Box::scale:by:"}


def test_hierarchies(marked):
    def below(target):
        return marked.numbers(marked.index.implementations(target).implementations)

    assert (below(marked[12]), below(marked[10]), below("core::Pool")) == ([40], [12, 40], [27])
    assert (below(marked[18]), below(marked[11])) == ([42], [26])
    assert marked.numbers(marked.index.definition(marked[12]).definitions) == [12, 24]


def test_entry_points_are_kernels(marked):
    def lines(query):
        return {(file.path, hit.line) for file in marked.index.search(query).files for hit in file.hits}

    def places(*numbers):
        return {(marked[number].path, marked[number].line) for number in numbers}

    assert lines("def:* kind:kernel") == places(54, 57, 58, 59, 62)
    assert lines("def:* kind:device") == places(50, 53, 55, 56)
    assert (references(marked, marked[59]), references(marked, marked[58])) == ([{59}, {63}], [{58}, {64}])
    assert lines("call:scale scope:Crate::scale") == places(43)
