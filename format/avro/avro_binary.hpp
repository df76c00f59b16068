// The primitives of Avro's binary encoding.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "data/layout.hpp"
#include "format/bytes/input_error.hpp"

namespace swell::avro {

// Every call throws BadRow rather than read past the end.
class Input {
 public:
  explicit Input(Text bytes) : rest_(bytes) {}

  size_t remaining() const { return rest_.size(); }

  Text take(uint64_t length) {
    if (length > rest_.size()) throw BadRow("the Avro message is cut short, or has another schema");
    const Text taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  int64_t number() {
    uint64_t zigzag = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1)[0]);
      zigzag |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
    }
    throw BadRow("the Avro message has a number of more than 64 bits");
  }

  Text bytes() { return take(static_cast<uint64_t>(number())); }

  template <class T>
  T little_endian() {
    T value;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  // Reads the index of a union's branch or an enum's symbol.
  size_t index_below(size_t count) {
    const auto index = static_cast<uint64_t>(number());
    if (index >= count)
      throw BadRow("the Avro message has a branch or symbol that its schema lacks");
    return index;
  }

  // The items in the next block of an array or a map. 0 ends it.
  uint64_t block_count() {
    const int64_t count = number();
    if (count < 0) number();  // The block's length in bytes.
    return count < 0 ? 0 - static_cast<uint64_t>(count) : static_cast<uint64_t>(count);
  }

 private:
  Text rest_;
};

inline void put_number(std::string& out, int64_t number) {
  uint64_t zigzag = (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) out += static_cast<char>(zigzag | 0x80);
  out += static_cast<char>(zigzag);
}

inline void put_bytes(std::string& out, Text bytes) {
  put_number(out, std::ssize(bytes));
  out += bytes;
}

void put_little_endian(std::string& out, auto value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace swell::avro
