// Reads an item of one of Arrow's buffers, which need not be aligned.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace swell {

template <class T>
T load(const void* buffer, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * std::ptrdiff_t{sizeof value},
              sizeof value);
  return value;
}

inline bool bit_at(const void* bits, int64_t index) {
  return ((load<uint8_t>(bits, index / 8) >> (index % 8)) & 1) != 0;
}

}  // namespace swell
