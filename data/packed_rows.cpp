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
  size_t size = 0;
  for (size_t i = 0; i < layouts.size(); ++i) {
    if (layouts[i] == Layout::none) continue;
    ++size;
    if (!columns[i].has_value(row)) continue;
    size += layouts[i] == Layout::text ? sizeof(PackedLength) + columns[i].text(row).size()
                                       : width_of(layouts[i]);
  }
  out.resize(out.size() + size);
  char* to = out.data() + out.size() - size;
  for (size_t i = 0; i < layouts.size(); ++i) {
    const Layout layout = layouts[i];
    const Column column = columns[i];  // A copy, which no store through `to` can change.
    if (layout == Layout::none) continue;
    const bool has_value = column.has_value(row);
    *to++ = has_value ? 1 : 0;
    if (!has_value) continue;
    visit_layout(layout, [&]<class T>(T) {
      if constexpr (std::is_same_v<T, Text>) {
        const Text text = column.text(row);
        const auto length = static_cast<PackedLength>(text.size());
        std::memcpy(to, &length, sizeof length);
        to += sizeof length + text.copy(to + sizeof length, length);
      } else {
        std::memcpy(to, column.as<char>() + row * sizeof(T), sizeof(T));
        to += sizeof(T);
      }
    });
  }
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
