// Writes and reads the little-endian messages that cross the network.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace swell {

static_assert(std::endian::native == std::endian::little, "the wire layout is the memory layout");

using Bytes = std::span<const std::byte>;

// A peer sent bytes that break the protocol.
class Malformed : public std::runtime_error {
 public:
  explicit Malformed(const std::string& fault) : std::runtime_error("malformed frame: " + fault) {}
};

template <class T>
concept Plain = std::has_unique_object_representations_v<T>;

template <Plain T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

inline bool lies_within(Bytes part, Bytes whole) {
  return part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size();
}

// Returns the unwritten rest of `to`. GCC 12 compiles std::ranges::copy of bytes to a slow loop.
inline std::span<std::byte> copy_bytes(Bytes from, std::span<std::byte> to) {
  if (!from.empty()) std::memcpy(to.data(), from.data(), from.size());
  return to.subspan(from.size());
}

class ByteWriter {
 public:
  template <Plain T>
  void put(const T& value) {
    put_bytes(bytes_of(value));
  }
  template <Plain T>
  void put_optional(const std::optional<T>& value) {
    put(value.has_value());
    put(value.value_or(T()));
  }
  void put_bytes(Bytes bytes) {
    const size_t end = bytes_.size();
    bytes_.resize(end + bytes.size());
    copy_bytes(bytes, std::span(bytes_).subspan(end));
  }
  void put_text(std::string_view text) {
    put(static_cast<uint32_t>(text.size()));
    put_bytes(std::as_bytes(std::span(text)));
  }

  Bytes bytes() const { return bytes_; }
  std::string text() const { return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}; }

 private:
  std::vector<std::byte> bytes_;
};

// Throws Malformed rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}
  explicit ByteReader(std::string_view bytes) : rest_(std::as_bytes(std::span(bytes))) {}

  size_t remaining() const { return rest_.size(); }

  Bytes take(size_t length) {
    if (length > rest_.size()) [[unlikely]] {
      throw Malformed("a length of " + std::to_string(length) + " where only " +
                      std::to_string(rest_.size()) + " bytes remain");
    }
    const Bytes taken = rest_.first(length);
    rest_ = rest_.subspan(length);
    return taken;
  }
  template <Plain T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  template <Plain T>
  std::optional<T> get_optional() {
    const bool is_there = get<uint8_t>() != 0;
    const T value = get<T>();
    return is_there ? std::optional(value) : std::nullopt;
  }

  // An enumeration whose values run from 0 to `last`.
  template <class Enum>
  Enum get_enum(Enum last, const char* what) {
    const auto number = get<std::underlying_type_t<Enum>>();
    if (static_cast<Enum>(number) > last) {
      throw Malformed(std::string("unknown ") + what + " " + std::to_string(number));
    }
    return static_cast<Enum>(number);
  }
  std::string get_text() {
    const Bytes text = take(get<uint32_t>());
    return {reinterpret_cast<const char*>(text.data()), text.size()};
  }

 private:
  Bytes rest_;
};

}  // namespace swell
