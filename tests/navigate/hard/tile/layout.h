// Layouts, views of memory, and iterators built on a static base.
#pragma once
#include "tile/array.h"

TILE_OPEN(layout)

struct RowMajor {
  static constexpr int kRank = 2;
  int pitch;
  explicit RowMajor(int columns) : pitch(columns) {}
  static RowMajor packed(Coord extent) { return RowMajor(extent.second); }
  int operator()(Coord at) const { return at.first * pitch + at.second; }
  int stride() const { return pitch; }
};

struct ColumnMajor {
  static constexpr int kRank = 2;
  int pitch;
  explicit ColumnMajor(int rows) : pitch(rows) {}
  static ColumnMajor packed(Coord extent) { return ColumnMajor(extent.first); }
  int operator()(Coord at) const { return at.second * pitch + at.first; }
  int stride() const { return pitch; }
};

struct Diagonal {
  static constexpr int kRank = 1;
  static Diagonal packed(Coord) { return {}; }
  int operator()(Coord at) const { return at.first; }
  int stride() const { return 1; }
};

template <class Layout>
struct Transpose;

template <>
struct Transpose<RowMajor> {
  using type = ColumnMajor;
};

template <>
struct Transpose<ColumnMajor> {
  using type = RowMajor;
};

inline int capacity(RowMajor layout, Coord extent) { return layout.stride() * extent.first; }
inline int capacity(ColumnMajor layout, Coord extent) { return layout.stride() * extent.second; }

TILE_CLOSE

TILE_BEGIN

template <class Element_, class Layout_ = layout::RowMajor>
class View {
 public:
  using Element = Element_;
  using Layout = Layout_;
  using Transposed = View<Element, typename layout::Transpose<Layout>::type>;

  View(Element* data, Layout layout) : data_(data), layout_(layout) {}
  View(Element* data, Coord extent) : data_(data), layout_(Layout::packed(extent)) {}

  Element* data() const { return data_; }
  Layout layout() const { return layout_; }
  Element& at(Coord where) const { return data_[layout_(where)]; }
  Element& operator[](Coord where) const { return at(where); }
  int size(Coord extent) const { return capacity(layout_, extent); }
  Transposed transposed() const { return Transposed(data_, typename Transposed::Layout(layout_.stride())); }

 private:
  Element* data_;
  Layout layout_;
};

template <class Derived>
struct IteratorTraits;

template <class Derived>
struct IteratorBase {
  using Fragment = typename IteratorTraits<Derived>::Fragment;
  Derived& derived() { return static_cast<Derived&>(*this); }
  Derived& operator++() {
    derived().advance(1);
    return derived();
  }
  Fragment operator*() {
    Fragment fragment;
    fragment.clear();
    derived().load(fragment);
    return fragment;
  }
  int steps = 0;
};

template <class Source>
struct TileIterator;

template <class Source>
struct IteratorTraits<TileIterator<Source>> {
  using Fragment = Array<typename Source::Element, 4>;
};

template <class Source>
struct TileIterator : IteratorBase<TileIterator<Source>> {
  using Base = IteratorBase<TileIterator>;
  using typename Base::Fragment;
  Source source;
  Coord origin;
  explicit TileIterator(Source from) : source(from), origin{0, 0} {}
  void advance(int tiles) {
    origin = origin + Coord(0, 4) * tiles;
    this->steps += tiles;
  }
  void load(Fragment& into) { into[0] = source.at(origin); }
};

struct MaskIterator;

template <>
struct IteratorTraits<MaskIterator> {
  using Fragment = Array<bool, 32>;
};

struct MaskIterator : IteratorBase<MaskIterator> {
  void advance(int tiles) { steps += tiles; }
  void load(Fragment& into) { into.storage = steps; }
};

// Has the members of an iterator, and is never used as one.
struct Clock {
  int steps;
  void advance(int ticks) { steps += ticks; }
  void load(int saved) { steps = saved; }
};

TILE_END
