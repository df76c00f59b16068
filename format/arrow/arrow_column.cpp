// Reads many rows of an ArrowColumn at once.
#include "format/arrow/arrow_column.hpp"

#include <bit>

#include "data/calendar.hpp"
#include "data/column_draft.hpp"
#include "data/decimal.hpp"
#include "data/limits.hpp"
#include "data/simd.hpp"
#include "data/utf8.hpp"
#include "data/value_text.hpp"
#include "format/arrow/buffers.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/listed_value.hpp"

namespace swell {
namespace {

template <class From, class To>
SWELL_SIMD void copy_widened(const From* from, std::span<To> to) {
  for (size_t i = 0; i < to.size(); ++i) to[i] = load<From>(from, static_cast<int64_t>(i));
}

// Some items of a buffer: in place if they have that type and are aligned, and otherwise copied.
template <class From, class To = From>
std::span<const To> items_of(const void* buffer, int64_t index, size_t count, Arena& arena) {
  const From* from = static_cast<const From*>(buffer) + index;
  if constexpr (std::is_same_v<From, To>) {
    if (reinterpret_cast<uintptr_t>(from) % alignof(To) == 0) return {from, count};
  }
  const std::span<To> copy = arena.allocate<To>(count);
  copy_widened(from, copy);
  return copy;
}

const uint8_t* validity_of(const ArrowArray& array, int64_t index, uint32_t count, Arena& arena) {
  const auto* bits = static_cast<const uint8_t*>(array.buffers[0]);
  if (!bits || array.null_count == 0) return nullptr;
  if (index % 8 == 0) return bits + index / 8;
  const auto shifted = arena.allocate<uint8_t>(validity_bytes(count));
  std::ranges::fill(shifted, 0);
  for (uint32_t i = 0; i < count; ++i)
    shifted[i / 8] |= static_cast<uint8_t>(unsigned{bit_at(bits, index + i)} << (i % 8));
  return shifted.data();
}

SWELL_SIMD bool are_finite(std::span<const double> values) {
  constexpr uint64_t exponent = uint64_t{0x7ff} << 52;
  uint64_t strays = 0;  // Its top bit is set by an exponent of all ones.
  for (const double value : values)
    strays |= (std::bit_cast<uint64_t>(value) & exponent) + (uint64_t{1} << 52);
  return strays >> 63 == 0;
}

bool converts_back(const Datum& converted, DataType its_type, const Datum& value,
                   DataType type) try {
  std::string room;
  return as_listed(converted, its_type, type, room) == value;
} catch (const BadRow&) {
  return false;
}

}  // namespace

bool ArrowColumn::read_numbers(const ArrowArray& array, int64_t index, uint32_t count,
                               Column& column, Arena& arena) const {
  const auto taken = [&]<class From, class To>(From, To) {
    const auto values = items_of<From, To>(array.buffers[1], index, count, arena);
    column.values = values.data();
    return values;
  };
  const auto integers = [&] {
    return width_ == 8 ? taken(int64_t(), int64_t()) : taken(int32_t(), int64_t());
  };
  const auto fit = [](auto values, auto fits) {
    const auto [least, most] = std::ranges::minmax(values);
    return fits(least) && fits(most);
  };
  const auto has_its_digits = [this](__int128_t number) {
    return fits_precision(number, type_.precision);
  };
  const auto is_in_range = [this](int64_t value) {
    return type_ == TypeId::time ? value >= 0 && value <= ns_per_day
                                 : Moment::of(type_.id, value).as(type_.id).has_value();
  };
  switch (storage_) {
    case Storage::bits: {
      const auto truths = arena.allocate<uint8_t>(count);
      for (uint32_t i = 0; i < count; ++i) truths[i] = bit_at(array.buffers[1], index + i);
      column.values = truths.data();
      return true;
    }
    case Storage::signed_integer: {
      if (column.layout != Layout::int64 || width_ < 4 || multiplier_ != 1 || counts_ms_)
        return false;
      const auto values = integers();
      return type_ == TypeId::int64 || type_ == TypeId::timestamp || fit(values, is_in_range);
    }
    case Storage::real:
      return width_ >= 4 &&
             are_finite(width_ == 8 ? taken(double(), double()) : taken(float(), double()));
    case Storage::decimal: {
      if (width_ <= 8) return column.layout == Layout::int64 && fit(integers(), has_its_digits);
      if (width_ != 16 || !fit(taken(Int128(), Int128()), has_its_digits)) return false;
      if (column.layout == Layout::int128) return true;
      const auto narrow = arena.allocate<int64_t>(count);
      for (uint32_t i = 0; i < count; ++i) narrow[i] = static_cast<int64_t>(column.as<Int128>()[i]);
      column.values = narrow.data();
      return true;
    }
    case Storage::months_days_ns:
      taken(Interval(), Interval());
      return true;
    default:
      return false;
  }
}

bool ArrowColumn::read_bytes(const ArrowArray& array, int64_t index, uint32_t count, Column& column,
                             Arena& arena) const {
  const size_t size = bytes_of(array, index - array.offset, count);
  if (type_ == TypeId::json || size == 0 || size > max_row_bytes) return false;
  const auto new_offsets = [&](auto end_of_row) {
    const auto offsets = arena.allocate<uint32_t>(count + 1);
    offsets[0] = 0;
    for (uint32_t i = 0; i < count; ++i) offsets[i + 1] = static_cast<uint32_t>(end_of_row(i));
    return offsets.data();
  };
  if (storage_ == Storage::byte_views) {
    char* const text = arena.allocate<char>(size).data();
    size_t end = 0;
    column.values = text;
    column.offsets = new_offsets([&](uint32_t i) {
      return column.has_value(i) ? end += bytes_at(array, index + i).copy(text + end, size) : end;
    });
  } else {
    const int64_t start = integer_at(array, index);
    column.values = static_cast<const char*>(array.buffers[2]) + start;
    column.offsets =
        start == 0 && width_ == 4
            ? items_of<uint32_t>(array.buffers[1], index, count + 1, arena).data()
            : new_offsets([&](uint32_t i) { return integer_at(array, index + i + 1) - start; });
  }
  const Text all(column.as<char>(), size);
  const auto splits_a_character = [&](uint32_t at) {
    return at < size && expr::is_continuation(all[at]);
  };
  return type_ != TypeId::string || is_ascii(all) ||
         (is_utf8(all) && std::none_of(column.offsets, column.offsets + count, splits_a_character));
}

size_t ArrowColumn::bytes_of(const ArrowArray& array, int64_t first, uint32_t count) const {
  const int64_t index = array.offset + first;
  if (storage_ == Storage::bytes)
    return static_cast<size_t>(integer_at(array, index + count) - integer_at(array, index));
  if (storage_ != Storage::byte_views) return std::max<size_t>(width_, 8) * count;
  size_t bytes = 0;
  for (int64_t row = index; row < index + count; ++row) {
    if (!array.buffers[0] || bit_at(array.buffers[0], row))
      bytes += load<uint32_t>(array.buffers[1], 4 * row);
  }
  return bytes;
}

Column ArrowColumn::read(const ArrowArray& array, int64_t first, uint32_t count,
                         Arena& arena) const {
  Column column{type_.layout()};
  const int64_t index = array.offset + first;
  if (column.layout == Layout::none) return column;
  if (storage_ != Storage::runs) column.validity = validity_of(array, index, count, arena);
  const bool has_bytes = storage_ == Storage::bytes || storage_ == Storage::byte_views;
  if (has_bytes ? read_bytes(array, index, count, column, arena)
                : read_numbers(array, index, count, column, arena))
    return column;
  ColumnDraft draft(column.layout);
  std::string room;
  for (uint32_t i = 0; i < count; ++i) draft.append(value_at(array, first + i, room));
  return draft.copy_to(arena);
}

Column ArrowColumn::read_as(DataType type, bool exact, const ArrowArray& array, int64_t first,
                            uint32_t count, Arena& arena) const {
  if (type == type_) return read(array, first, count, arena);
  ColumnDraft draft(type.layout());
  std::string room;
  std::string converted_room;
  for (uint32_t i = 0; i < count; ++i) {
    const Datum value = value_at(array, first + i, room);
    const Datum converted = as_listed(value, type_, type, converted_room);
    if (exact && !converts_back(converted, type, value, type_))
      throw BadRow(describe(type_, value) + " does not fit the type " + name_of(type) +
                   "; list a type that suits");
    draft.append(converted);
  }
  return draft.copy_to(arena);
}

}  // namespace swell
