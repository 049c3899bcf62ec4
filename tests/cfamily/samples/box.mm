#import <Foundation/Foundation.h>
@class Lid, Hinge;
@protocol Opener;

typedef NS_ENUM(NSInteger, BoxSide) { BoxSideTop, BoxSideBottom API_AVAILABLE(ios(13)) = 2 };
typedef void (^Done)(BOOL finished, NSError *_Nullable error);

@protocol Stackable <NSObject>
@optional
- (BOOL)stackOn:(id<Stackable>)other;
@end

API_AVAILABLE(macos(12))
@interface Box<__covariant Item> : NSObject <Stackable, NSCopying> {
@private
  int _count;
  struct { unsigned open : 1; } _flags;
}
@property(nonatomic, getter=isEmpty, readonly) BOOL empty;
@property(class, readonly) Box *shared NS_SWIFT_NAME(one);
@property(copy) void (^onOpen)(int side);
+ (instancetype)boxWithFormat:(NSString *)format, ... NS_REQUIRES_NIL_TERMINATION;
- (nullable Lid *)scale:(float)factor
                     by:(void (^)(int))step;
@end

@interface Box (Packing) <Opener>
- pack;
@end

@implementation Box
@synthesize empty = _isEmpty;

static int twice(int n) { return 2 * n; }

- (Lid *)scale:(float)factor by:(void (^)(int))step; {
  __block int total = [self count:@"a" and:@[ @1, @(twice(2)) ]];
  for (Box *inner in @{@"key" : self}) {
    [inner visit:^(int side) { total += side; }];
  }
  @try { run(^(int depth, Lid *lid) { int left = depth; }); } @catch (NSException *error) {} @finally {}
  return nil;
}
#if FAST
- (void)reset {
#else
- (void)clear {
#endif
}
@end

namespace pack {
struct Crate : Base { id<Stackable> top; void add(Box *box) { [box reset]; } };
}
