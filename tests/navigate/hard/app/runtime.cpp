#include "app/runtime.h"

#include <cstring>

using namespace runtime;

Buffer::Buffer() : Buffer(0) {}
Buffer::Buffer(int count) : Buffer(count, '\0') {}
Buffer::Buffer(int count, char fill) : extent_(count, 1), bytes_(count, fill) {}
Buffer::Buffer(const char* name) : bytes_(name, name + std::strlen(name)) {}
Buffer::Buffer(Bytes bytes) : Buffer(static_cast<int>(bytes.size())) {}
Buffer::Buffer(const Buffer& other) : extent_(other.get_extent()), bytes_(other.bytes_) {}
Buffer::~Buffer() { reset(); }

int Buffer::size() const { return bytes_.size(); }

Log& Log::operator<<(int number) { return *this << std::to_string(number).data(); }

Log& Log::operator<<(const char* more) {
  text += more;
  return *this;
}

Log& runtime::operator<<(Log& log, const Buffer& buffer) { return log << buffer.size(); }

Stream& runtime::current() {
  static Stream stream;
  return stream;
}
