#include <cstdlib>
#include <functional>

#include "tile/gemm.h"

using namespace tile;

using SimtMma = block::DefaultMma<float, arch::Simt, arch::Gen1>;
using ShallowMma = block::DefaultMma<half, arch::TensorOp, arch::Gen2>;
using DeepMma = block::DefaultMma<half, arch::TensorOp, arch::Gen2, 4>;
template <class Layout>
using HalfGemm = device::Gemm<kernel::Gemm<GemmTraits<half, Layout>>>;

int choose() {
  int total = SimtMma::kThreads;
  total += ShallowMma::kThreads;
  total += DeepMma::kThreads;
  total += SimtMma::Mainloop::depth();
  total += DeepMma::Mainloop::depth();
  total += SimtMma::Core::Operator::kCycles;
  total += DeepMma::Core::Operator::kCycles;
  total += arch::Mma<arch::Shape<16, 8, 2 * 8>, half, arch::Rounding::kZero>::kCycles;
  total += arch::Mma<arch::Shape<16, 8, 8>, half, arch::Rounding::kZero>::kCycles;
  total += Workspace<DeepMma::Mainloop>::bytes();
  total += Workspace<Coord>::bytes();
  total += Chain<DeepMma::Mainloop, SimtMma::Mainloop>::depth();
  total += Chain<>::depth();
  total += Chain<SimtMma::Mainloop>::Head::depth();
  total += sizeof_bits<bool>::value;
  total += sizeof_bits<half>::value;
  total += std::is_same<half, float>::value;
  return total + DeepMma::Core::Shape::extent().size();
}

float compute(half a, half b) {
  Array<half, 4> values;
  Array<bool, 32> mask;
  values.clear();
  mask.clear();
  values[0] = a * b - a;
  values[1] += -b;
  plus<Array<half, 4>> add;
  auto doubled = add(values, values);
  auto shifted = add(values, a);
  half sum = plus<half>()(doubled[0], (values + shifted)[1]);
  for (auto& value : values) sum += abs(value);
  float total = std::plus<float>()(sum.get(), std::abs(-1));
  total += mask[3].get();
  total += values[3].get();
  total += round_up(7, 4);
  total += round_up(0.5f, 2.0f);
  total += widen(short(1)).get();
  total += widen(1L).size();
  return total;
}

int walk(half* memory, Coord extent) {
  View<half> rows(memory, extent);
  View<half, layout::ColumnMajor> columns{memory, layout::ColumnMajor(8)};
  int total = rows.layout().stride();
  total += columns.layout().stride();
  total += rows.transposed().layout()(extent);
  total += capacity(rows.layout(), 2 * extent);
  total += capacity(decltype(columns)::Layout::packed(extent), extent * 2);
  total += layout::Diagonal::packed(extent).stride();
  if (extent != Coord() && !(extent == Coord{1, 1})) total += rows[extent + extent].bits;
  TileIterator tiles(rows);
  MaskIterator masks;
  (++tiles).advance(2);
  (++masks).advance(2);
  total += (*tiles).size();
  total += (*masks).size();
  total += tiles.source.data()->get();
  Clock clock{};
  clock.advance(masks.steps);
  return total + clock.steps;
}

float launch(half* memory) {
  using Gemm = HalfGemm<layout::RowMajor>;
  Coord extent(128, 64);
  Gemm::Params params{Gemm::Traits::Source(memory, extent), {2.0f}, extent};
  Gemm gemm;
  half first = gemm(params);
  half second = gemm.run(params) * params.output.alpha;
  return (first + second).get() + Gemm::bytes() + Gemm::Traits::Mainloop::depth();
}
