// Highway includes this file again for each instruction set, so it is alone in its folder.
#include "format/vector/byte_search.hpp"

#include <algorithm>
#include <bit>

#include "format/vector/searches.hpp"

// A block is too short to gain from vectors of more than 32 bytes.
#define HWY_DISABLED_TARGETS \
  (HWY_AVX3 | HWY_AVX3_DL | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_IS_DEBUG_BUILD 0  // Its assertions need libhwy.
#define HWY_TARGET_INCLUDE "format/vector/byte_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace swell::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint8_t, 32> wide;
constexpr hn::CappedTag<uint8_t, 16> narrow;

HWY_INLINE auto load(auto tag, const char* bytes) {
  return hn::LoadU(tag, reinterpret_cast<const uint8_t*>(bytes));
}

HWY_INLINE uint64_t bits_of(auto tag, auto mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// `text` is at least a vector long, so the last load can overlap the one before it.
HWY_INLINE uint64_t matches_by_vector(auto tag, std::string_view text, size_t at, ByteSet wanted) {
  const size_t end = std::min(text.size(), at + block_bytes);
  uint64_t found = 0;
  for (size_t from = at; from < end; from += hn::Lanes(tag)) {
    const size_t start = std::min(from, text.size() - hn::Lanes(tag));
    const auto bytes = load(tag, text.data() + start);
    auto equal = hn::Eq(bytes, hn::Set(tag, wanted[0]));
    for (size_t i = 1; i < ByteSet::most; ++i)
      equal = hn::Or(equal, hn::Eq(bytes, hn::Set(tag, wanted[i])));
    found |= bits_of(tag, equal) >> (from - start) << (from - at);
  }
  return found;
}

HWY_INLINE uint64_t matches_at(std::string_view text, size_t at, ByteSet wanted) {
  if (text.size() >= hn::Lanes(wide)) return matches_by_vector(wide, text, at, wanted);
  if (text.size() >= hn::Lanes(narrow)) return matches_by_vector(narrow, text, at, wanted);
  uint64_t found = 0;
  for (size_t from = at; from < text.size(); ++from) {
    for (size_t i = 0; i < ByteSet::most; ++i)
      found |= uint64_t{static_cast<uint8_t>(text[from]) == wanted[i]} << (from - at);
  }
  return found;
}

uint64_t block_matches(std::string_view text, size_t at, ByteSet wanted) {
  return matches_at(text, at, wanted);
}

size_t first_match(std::string_view text, size_t from, ByteSet wanted) {
  for (; from < text.size(); from += block_bytes) {
    if (const uint64_t found = matches_at(text, from, wanted))
      return from + static_cast<size_t>(std::countr_zero(found));
  }
  return text.size();
}

JsonText json_marks(std::string_view text, JsonBlock* blocks) {
  uint64_t escaped = 0;
  uint64_t unicode = 0;
  for (size_t at = 0; at <= text.size(); at += block_bytes) {
    const size_t left = text.size() - at;
    const uint64_t inside = left >= block_bytes ? UINT64_MAX : (uint64_t{1} << left) - 1;
    JsonBlock block{};
    for (size_t i = 0; i < block_bytes; i += hn::Lanes(wide)) {
      const auto bytes = load(wide, text.data() + at + i);
      const auto odd =
          hn::Or(hn::Lt(bytes, hn::Set(wide, ' ')), hn::Eq(bytes, hn::Set(wide, '\\')));
      block.quotes |= bits_of(wide, hn::Eq(bytes, hn::Set(wide, '"'))) << i;
      block.digits |= bits_of(wide, hn::Lt(hn::Sub(bytes, hn::Set(wide, '0')), hn::Set(wide, 10)))
                      << i;
      escaped |= bits_of(wide, odd) << i & inside;
      unicode |= bits_of(wide, hn::Gt(bytes, hn::Set(wide, 0x7F))) << i & inside;
    }
    *blocks++ = {block.quotes & inside, block.digits & inside};
  }
  return escaped != 0 ? JsonText::escaped : unicode != 0 ? JsonText::unicode : JsonText::ascii;
}

constexpr Searches own_searches{HWY_TARGET, block_matches, first_match, json_marks};

}  // namespace swell::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swell {
namespace {

// Highway's own dispatch needs libhwy, whose 1.0.3 spends 4 ms on timing the clock as it loads.
const Searches searches = []() noexcept {
#if HWY_TARGETS & HWY_AVX2
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return N_AVX2::own_searches;
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) return N_SSSE3::own_searches;
#endif
  return HWY_STATIC_DISPATCH(own_searches);
}();

}  // namespace

uint64_t matches_in_block(std::string_view text, size_t at, ByteSet wanted) {
  return searches.block_matches(text, at, wanted);
}

size_t find_any(std::string_view text, size_t from, ByteSet wanted) {
  return searches.first_match(text, from, wanted);
}

JsonText mark_json(std::string_view text, JsonBlock* blocks) {
  return searches.json_marks(text, blocks);
}

const char* vector_target() { return hwy::TargetName(searches.target); }

}  // namespace swell
#endif
