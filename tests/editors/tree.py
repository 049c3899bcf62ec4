"""The small tree that the editor and agent tests work on."""

FILES = {
    "shape.h": """\
struct Shape {
  /// The surface, in <b>square</b> ```units```.
  virtual int area() const;
};
struct Box : Shape { int area() const override; };
struct Cube : Box {};
int scale(int size);
""",
    "lib/shape.cpp": """\
#include "shape.h"
/* 😀 */ int scale(int size) { return size * 2; }
\f
int Shape::area() const { return 0; }
int Box::area() const { return scale(3); }
""",
    "main.cpp": """\
#include "shape.h"
int main() {
  Shape shape;
  puts("😀é"); return scale(1) + shape.area();
}
""",
}
