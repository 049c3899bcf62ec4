// Host objects, whose members have the names of the standard library's.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "tile/array.h"

#define RUNTIME_STATES(X) X(Idle) X(Busy) X(Lost)

namespace runtime {

TILE_PARAM(Streams, 4)
TILE_PARAM(Retries, 2)

enum class State {
#define RUNTIME_ENUMERATOR(name) name,
  RUNTIME_STATES(RUNTIME_ENUMERATOR)
#undef RUNTIME_ENUMERATOR
};

struct Bytes {
  unsigned long long count;
  unsigned long long size() const { return count; }
};

inline Bytes operator""_KiB(unsigned long long n) { return Bytes{n << 10}; }

class Buffer {
 public:
  Buffer();
  explicit Buffer(int count);
  Buffer(int count, char fill);
  explicit Buffer(const char* name);
  explicit Buffer(Bytes bytes);
  Buffer(const Buffer& other);
  virtual ~Buffer();

  int size() const;
  bool empty() const { return bytes_.empty(); }
  char* data() { return bytes_.data(); }
  void reset() { bytes_.clear(); }
  void swap(Buffer& other) { bytes_.swap(other.bytes_); }
  TILE_PROPERTY(tile::Coord, extent)

 private:
  std::vector<char> bytes_;
};

struct Pinned : Buffer {
  using Buffer::Buffer;
  void reset() { Buffer::reset(); }
};

struct Managed : Buffer {
  Managed() : Buffer(64, 'm') {}
  explicit Managed(int count) : Buffer{count} {}
};

struct Stream {
  State state = State::Idle;
  Buffer scratch{16};
  void push_back(const Buffer& work) { scratch.reset(), pending += work.size(); }
  int size() const { return pending; }
  Buffer& front() { return scratch; }
  Buffer& get() { return scratch; }
  void clear() { pending = 0; }
  int pending = 0;
};

template <class T>
class Handle {
 public:
  explicit Handle(T* owned) : owned_(owned) {}
  ~Handle() { delete owned_; }
  T* operator->() const { return owned_; }
  T& operator*() const { return *owned_; }
  T* get() const { return owned_; }
  void reset() { owned_->reset(); }

 private:
  T* owned_;
};

struct Log {
  Log& operator<<(int number);
  Log& operator<<(const char* text);
  std::string text;
};

Log& operator<<(Log& log, const Buffer& buffer);
TILE_API(Stream&) current();
inline void swap(Buffer& a, Buffer& b) { a.swap(b); }
inline Buffer move(Buffer& from, Stream&) { return from; }

}  // namespace runtime
