// It needs only byte_search.cpp, so that scripts/test-arm can build it for another processor.

#include "format/vector/byte_search.hpp"

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "tests/catch.hpp"

namespace swell {
namespace {

std::string random_text(std::mt19937& random, std::string_view alphabet, size_t size) {
  std::string text(size, 'x');
  for (char& c : text) c = random() % 4 == 0 ? alphabet[random() % alphabet.size()] : c;
  return text;
}

TEST_CASE("vector searches find what a loop does, at any length and place") {
  CAPTURE(vector_target());
  std::mt19937 random(1);
  for (size_t size = 0; size < 200; ++size) {
    const std::string made = random_text(random, "ab,\"\n\xE9", size);
    const std::vector<char> exact(made.begin(), made.end());  // A sanitizer sees any byte past it.
    const std::string_view text(exact.data(), size);
    for (size_t at = 0; at <= size; ++at) {
      uint64_t expected = 0;
      for (size_t i = at; i < std::min(size, at + block_bytes); ++i)
        expected |= uint64_t{text[i] == ',' || text[i] == '\xE9'} << (i - at);
      if (matches_in_block(text, at, {',', '\xE9'}) != expected) FAIL(made << " at " << at);
      if (find_any(text, at, {'q', 'r', 's', '"', '\n'}) !=
          std::min(size, text.find_first_of("\"\n", at)))
        FAIL(made << " from " << at);
    }
    CHECK(find_any(text, 0, 'z') == size);
  }
}

TEST_CASE("the marks of JSON are its quotes and digits, and none of its padding") {
  std::mt19937 random(2);
  for (size_t size = 0; size < 200; ++size) {
    std::string text =
        random_text(random, "\"09/: ", size) + random_text(random, "\"5\\\n\xC3", block_bytes);
    std::vector<JsonBlock> blocks(1 + size / block_bytes);
    REQUIRE(mark_json({text.data(), size}, blocks.data()) == JsonText::ascii);
    for (size_t i = 0; i < blocks.size() * block_bytes; ++i) {
      const auto is_set = [i](uint64_t bits) { return (bits >> i % block_bytes & 1) != 0; };
      const char c = i < size ? text[i] : ' ';
      if (is_set(blocks[i / block_bytes].quotes) != (c == '"') ||
          is_set(blocks[i / block_bytes].digits) != (c == '0' || c == '9'))
        FAIL(text << " at " << i);
    }
    if (size == 0) continue;
    const size_t place = random() % size;
    for (const auto& [c, kind] : {std::pair('\x80', JsonText::unicode),
                                  {'\\', JsonText::escaped},
                                  {'\x1F', JsonText::escaped}}) {
      text[place] = c;
      CHECK(mark_json({text.data(), size}, blocks.data()) == kind);
    }
  }
}

}  // namespace
}  // namespace swell
