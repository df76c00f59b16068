// Reads an ArrowColumn's values one at a time, with every check.
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "data/calendar.hpp"
#include "data/decimal.hpp"
#include "data/items.hpp"
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "format/arrow/arrow_column.hpp"
#include "format/arrow/buffers.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/json_walker.hpp"
#include "format/cell/listed_value.hpp"

namespace swell {
namespace {

double half_float(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const double size = exponent == 31  ? NAN
                      : exponent == 0 ? std::ldexp(bits & 1023, -24)
                                      : std::ldexp((bits & 1023) + 1024, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

[[noreturn]] void refuse_value(const std::string& what) { throw InputError("it has " + what); }

}  // namespace

int64_t ArrowColumn::integer_at(const ArrowArray& array, int64_t index, size_t buffer) const {
  const void* values = array.buffers[buffer];
  const bool is_signed = storage_ != Storage::unsigned_integer;
  switch (width_) {
    case 1:
      return is_signed ? int64_t{load<int8_t>(values, index)} : load<uint8_t>(values, index);
    case 2:
      return is_signed ? int64_t{load<int16_t>(values, index)} : load<uint16_t>(values, index);
    case 4:
      return is_signed ? int64_t{load<int32_t>(values, index)} : load<uint32_t>(values, index);
    default:
      return load<int64_t>(values, index);
  }
}

Datum ArrowColumn::number_at(const ArrowArray& array, int64_t index) const {
  const int64_t count = integer_at(array, index);
  const __int128_t scaled =
      counts_ms_ ? floor_divide(count, ns_per_day / 1'000'000) : __int128_t{count} * multiplier_;
  const auto value = static_cast<int64_t>(scaled);
  switch (type_.id) {
    case TypeId::int64:
    case TypeId::timestamp:
      return count;
    case TypeId::boolean:
      return static_cast<uint8_t>(count != 0);
    case TypeId::decimal:
      return Int128(static_cast<uint64_t>(count));
    case TypeId::interval:
      if (const auto span = Interval::of(0, 0, scaled)) return *span;
      break;
    case TypeId::time:
      if (scaled >= 0 && scaled <= ns_per_day) return value;
      break;
    default:
      if (value == scaled && Moment::of(type_.id, value).as(type_.id)) return value;
  }
  refuse_value(fmt::format("a value that is out of range for a {}", name_of(type_)));
}

Datum ArrowColumn::decimal_at(const ArrowArray& array, int64_t index) const {
  const void* values = array.buffers[1];
  const __int128_t number = width_ <= 8
                                ? integer_at(array, index)
                                : load<__int128_t>(values, width_ == 32 ? 2 * index : index);
  if (!fits_precision(number, type_.precision) ||
      (width_ == 32 && load<__int128_t>(values, 2 * index + 1) != (number < 0 ? -1 : 0)))
    refuse_value("a number with more digits than " + name_of(type_) + " holds");
  return decimal_datum(number, type_);
}

Text ArrowColumn::bytes_at(const ArrowArray& array, int64_t index) const {
  const auto within = [&](size_t buffer, int64_t start, int64_t length) {
    return Text(static_cast<const char*>(array.buffers[buffer]) + start,
                static_cast<size_t>(length));
  };
  if (storage_ == Storage::bytes) {
    const int64_t start = integer_at(array, index);
    return within(2, start, integer_at(array, index + 1) - start);
  }
  if (storage_ != Storage::byte_views)
    return within(1, index * static_cast<int64_t>(width_), static_cast<int64_t>(width_));
  constexpr int32_t longest_inline = 12;
  const auto [length, prefix, buffer, start] =
      load<std::array<int32_t, 4>>(array.buffers[1], index);
  return length <= longest_inline ? within(1, 16 * index + 4, length)
                                  : within(2 + static_cast<size_t>(buffer), start, length);
}

Datum ArrowColumn::interval_at(const ArrowArray& array, int64_t index) const {
  constexpr int64_t ns_per_ms = 1'000'000;
  const void* values = array.buffers[1];
  if (storage_ == Storage::months) return Interval{load<int32_t>(values, index), 0, 0};
  if (storage_ == Storage::months_days_ns) return load<Interval>(values, index);
  if (storage_ == Storage::days_and_ms)
    return Interval{0, load<int32_t>(values, 2 * index),
                    load<int32_t>(values, 2 * index + 1) * ns_per_ms};
  return Interval{load<int32_t>(values, 3 * index), load<int32_t>(values, 3 * index + 1),
                  load<uint32_t>(values, 3 * index + 2) * ns_per_ms};
}

Text ArrowColumn::items_at(const ArrowArray& array, int64_t index, std::string& room) const {
  room.clear();
  std::string inner;
  const auto add = [&](size_t child, int64_t row) {
    append_item(room, children_[child].type_,
                children_[child].value_at(*array.children[child], row, inner));
    if (room.size() > max_row_bytes)
      refuse_value(fmt::format("a value past the limit of {} MiB", max_row_bytes >> 20));
  };
  if (storage_ == Storage::structure) {
    for (size_t child = 0; child < children_.size(); ++child) add(child, index);
    return room;
  }
  const auto fixed = static_cast<int64_t>(width_);
  const int64_t first = storage_ == Storage::fixed_list ? index * fixed : integer_at(array, index);
  const int64_t end = storage_ == Storage::fixed_list  ? first + fixed
                      : storage_ == Storage::list_view ? first + integer_at(array, index, 2)
                                                       : integer_at(array, index + 1);
  for (int64_t row = first; row < end; ++row) add(0, row);
  return room;
}

Datum ArrowColumn::value_at(const ArrowArray& array, int64_t row, std::string& room) const {
  using enum Storage;
  const int64_t index = array.offset + row;
  if (storage_ == none ||
      (storage_ != runs && array.buffers[0] && !bit_at(array.buffers[0], index)))
    return {};
  switch (storage_) {
    case bits:
      return static_cast<uint8_t>(bit_at(array.buffers[1], index));
    case signed_integer:
    case unsigned_integer:
      return number_at(array, index);
    case real: {
      const void* values = array.buffers[1];
      const double number = width_ == 8   ? load<double>(values, index)
                            : width_ == 4 ? load<float>(values, index)
                                          : half_float(load<uint16_t>(values, index));
      return std::isfinite(number) ? Datum(number) : Datum();
    }
    case decimal:
      return decimal_at(array, index);
    case uuid:
      return spelt_uuid(bytes_at(array, index), room);
    case bytes:
    case byte_views:
    case fixed_bytes: {
      const Text value = bytes_at(array, index);
      if (value.size() > max_row_bytes)
        refuse_value(fmt::format("a value past the limit of {} MiB", max_row_bytes >> 20));
      if (type_ == TypeId::string && !is_ascii(value) && !is_utf8(value))
        refuse_value("text that is not UTF-8: " + quote(value));
      if (type_ != TypeId::json) return value;
      if (!is_json(value)) refuse_value("a value that is not JSON: " + quote(value));
      std::ranges::replace_if(room = value, [](char c) { return c == '\n' || c == '\r'; }, ' ');
      return Text(room);
    }
    case dictionary:
      return children_[1].value_at(*array.dictionary, children_[0].integer_at(array, index), room);
    case runs: {
      const ArrowArray& ends = *array.children[0];
      const auto is_before = [&](int64_t run) {
        return children_[0].integer_at(ends, ends.offset + run) <= index;
      };
      const auto all = std::views::iota(int64_t{0}, ends.length);
      return children_[1].value_at(*array.children[1],
                                   *std::ranges::partition_point(all, is_before), room);
    }
    case list:
    case list_view:
    case fixed_list:
    case structure:
      return items_at(array, index, room);
    default:
      return interval_at(array, index);
  }
}

}  // namespace swell
