#include "data/packed_rows.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "data/column_builder.hpp"

namespace swell {
namespace {

// A value is a byte that says whether it is null, then the length of any text, and then its bytes.
using PackedLength = uint32_t;

template <class T>
std::optional<T> packed_value(const char* packed) {
  if (*packed++ == 0) return std::nullopt;
  if constexpr (std::is_same_v<T, Text>) {
    PackedLength length = 0;
    std::memcpy(&length, packed, sizeof length);
    return Text(packed + sizeof length, length);
  } else {
    T value;
    std::memcpy(static_cast<void*>(&value), packed, sizeof value);
    return value;
  }
}

template <class T>
size_t packed_bytes(const std::optional<T>& value) {
  if constexpr (std::is_same_v<T, Text>) {
    return value ? 1 + sizeof(PackedLength) + value->size() : 1;
  } else {
    return value ? 1 + sizeof(T) : 1;
  }
}

}  // namespace

void pack_row(std::string& out, std::span<const Layout> layouts, std::span<const Column> columns,
              size_t row) {
  size_t most = 0;
  for (size_t i = 0; i < layouts.size(); ++i) {
    most += 1 + sizeof(Int128);
    if (layouts[i] == Layout::text && columns[i].has_value(row))
      most += columns[i].text(row).size();
  }
  out.resize(out.size() + most);
  char* to = &out[out.size() - most];
  for (size_t i = 0; i < layouts.size(); ++i) {
    if (layouts[i] == Layout::none) continue;
    const bool has_value = columns[i].has_value(row);
    *to++ = has_value ? 1 : 0;
    if (!has_value) continue;
    visit_layout(layouts[i], [&]<class T>(T) {
      if constexpr (std::is_same_v<T, Text>) {
        const Text text = columns[i].text(row);
        const auto length = static_cast<PackedLength>(text.size());
        std::memcpy(to, &length, sizeof length);
        to = std::ranges::copy(text, to + sizeof length).out;
      } else {
        to = std::copy_n(columns[i].as<char>() + row * sizeof(T), sizeof(T), to);
      }
    });
  }
  out.resize(static_cast<size_t>(to - out.data()));
}

std::string packed_nulls(std::span<const Layout> layouts) {
  std::string row;
  pack_row(row, layouts, std::vector<Column>(layouts.size()), 0);
  return row;
}

void unpack_rows(std::span<const Layout> layouts, std::span<const char*> rows,
                 std::span<Column> columns, Arena& arena) {
  for (size_t i = 0; i < layouts.size(); ++i) {
    visit_layout(layouts[i], [&]<class T>(T) {
      columns[i] = build_column<T>(layouts[i], rows.size(), arena,
                                   [&](size_t row) { return packed_value<T>(rows[row]); });
      if (layouts[i] == Layout::none) return;
      for (const char*& row : rows) row += packed_bytes(packed_value<T>(row));
    });
  }
}

Digest::Digest(Text row, uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(row.data(), row.size(), seed);
  low = hash.low64;
  high = hash.high64;
}

}  // namespace swell
