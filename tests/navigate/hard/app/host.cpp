#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "app/runtime.h"

namespace app {

using runtime::Buffer;
using runtime::operator""_KiB;
namespace rt = runtime;

int construct() {
  Buffer blank;
  Buffer counted(8);
  Buffer filled{8, 'x'};
  Buffer listed = {4, 'y'};
  Buffer named("weights");
  Buffer sized(4_KiB);
  Buffer copied(counted);
  auto temporary = Buffer(2, 'z').size();
  auto* heap = new Buffer{"heap"};
  rt::Pinned pinned(32);
  rt::Managed managed(rt::paramStreams());
  rt::Managed fixed;
  rt::Handle<rt::Pinned> handle(new rt::Pinned("staging"));
  rt::Handle deduced(new rt::Stream);
  handle->reset();
  handle.reset();
  deduced->clear();
  pinned.reset();
  managed.reset();
  delete heap;
  return temporary + (*handle).size() + deduced.get()->size();
}

int own() {
  auto unique = std::make_unique<Buffer>(8, 'u');
  auto shared = std::make_shared<rt::Stream>();
  unique->reset();
  unique.reset();
  shared->get().reset();
  shared.get()->clear();
  std::unique_ptr<Buffer> other = std::move(unique);
  other.swap(unique);
  other->swap(shared->front());
  std::optional<rt::Pinned> maybe;
  maybe->reset();
  maybe.reset();
  return move(*other, *shared).size();
}

int collect(std::vector<rt::Stream>& streams, std::map<std::string, tile::Coord>& extents) {
  std::vector<Buffer> buffers;
  buffers.emplace_back(3, 'e');
  buffers.push_back(Buffer("last"));
  streams.front().push_back(buffers.front());
  streams[0].front().reset();
  int total = streams.size();
  total += streams.back().size();
  for (auto& stream : streams) total += stream.size();
  for (const auto& [name, extent] : extents) {
    total += name.size();
    total += extent.size();
  }
  auto found = extents.find("tile");
  total += found->first.empty();
  total += found->second.first;
  std::tuple<Buffer, rt::Stream> both;
  total += std::get<0>(both).size();
  total += std::get<1>(both).size();
  auto is_empty = [](const Buffer& buffer) { return buffer.empty(); };
  total += std::count_if(buffers.begin(), buffers.end(), is_empty);
  using std::swap;
  swap(buffers[0], buffers[1]);
  swap(streams, streams);
  streams.clear();
  return std::max(total, tile::max(rt::paramRetries(), 1));
}

void report(rt::Log& log, const Buffer& buffer) {
  log << "buffer ";
  log << buffer << 1;
  log << buffer.get_extent().size();
  if (rt::current().state != rt::State::Lost) log << int((2_KiB).size());
  rt::current().front().reset();
}

}  // namespace app
