// Searches of text with the processor's vector instructions, whichever it has.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>

namespace swell {

// Up to five bytes to look for.
struct ByteSet {
  static constexpr size_t most = 5;

  constexpr ByteSet(char first, std::same_as<char> auto... others) {
    static_assert(sizeof...(others) < most);
    bytes = 0x01'0101'0101U * static_cast<uint8_t>(first);
    ((bytes = bytes << 8 | static_cast<uint8_t>(others)), ...);
  }
  constexpr uint8_t operator[](size_t i) const { return static_cast<uint8_t>(bytes >> (8 * i)); }

  uint64_t bytes;
};

inline constexpr size_t block_bytes = 64;

// Bit i is set if the byte at `at + i` is wanted, for a block or what there is of one.
uint64_t matches_in_block(std::string_view text, size_t at, ByteSet wanted);

// Where the first wanted byte lies at or after `from`; the size of `text` if none does.
size_t find_any(std::string_view text, size_t from, ByteSet wanted);

// A bit for each byte of a block.
struct JsonBlock {
  uint64_t quotes;
  uint64_t digits;
};

enum class JsonText {
  ascii,
  unicode,  // It has bytes past ASCII, which have not been checked.
  escaped,  // It has a backslash or a control character.
};

// Fills `1 + text.size() / block_bytes` blocks, and reads the padding after `text` to the end of
// the last. No bit is set for that padding.
JsonText mark_json(std::string_view text, JsonBlock* blocks);

// The instruction set that is in use, such as AVX2 or NEON.
const char* vector_target();

}  // namespace swell
