#include "format/arrow/arrow_column.hpp"

#include <cmath>
#include <map>
#include <ranges>

#include <fmt/format.h>

#include "data/calendar.hpp"
#include "data/column_draft.hpp"
#include "data/decimal.hpp"
#include "data/items.hpp"
#include "data/limits.hpp"
#include "data/simd.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/cell/json_walker.hpp"
#include "format/cell/listed_value.hpp"

namespace swell {
namespace {

template <class T>
T load(const void* buffer, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * std::ptrdiff_t{sizeof value},
              sizeof value);
  return value;
}

bool bit_at(const void* bits, int64_t index) {
  return ((load<uint8_t>(bits, index / 8) >> (index % 8)) & 1) != 0;
}

// The metadata is a count, and then keys and values, each after its length.
std::string extension_of(const ArrowSchema& schema) {
  const char* at = schema.metadata;
  const auto take_number = [&at] {
    return load<int32_t>(std::exchange(at, at + sizeof(int32_t)), 0);
  };
  const auto take_text = [&] {
    const auto length = static_cast<size_t>(take_number());
    return Text(std::exchange(at, at + length), length);
  };
  for (int32_t count = at ? take_number() : 0; count > 0; --count) {
    const Text key = take_text();
    if (const Text value = take_text(); key == extension_key) return std::string(value);
  }
  return "";
}

int64_t number_after(Text format, char mark) {
  const Text rest = format.substr(std::min(format.find(mark), format.size() - 1) + 1);
  return parse_int64(rest.substr(0, rest.find(','))).value_or(0);
}

double half_float(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const double size = exponent == 31  ? NAN
                      : exponent == 0 ? std::ldexp(bits & 1023, -24)
                                      : std::ldexp((bits & 1023) + 1024, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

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

[[noreturn]] void refuse_value(const std::string& what) { throw InputError("it has " + what); }

}  // namespace

ArrowColumn::ArrowColumn(const ArrowSchema& schema, size_t depth)
    : name_(as_utf8(schema.name ? schema.name : "")) {
  if (depth > max_nesting) misfit_ = fmt::format("more than {} levels of nesting", max_nesting);
  if (depth > max_nesting) return;
  for (const ArrowSchema* child :
       std::span(schema.children, static_cast<size_t>(schema.n_children)))
    children_.emplace_back(*child, depth + 1);
  read_format(schema.format);
  if (schema.dictionary) {
    children_ = {*this, ArrowColumn(*schema.dictionary, depth + 1)};
    set(Storage::dictionary, children_[1].type_);
  }
  read_extension(extension_of(schema));
  for (const ArrowColumn& child : children_) {
    if (misfit_.empty()) misfit_ = child.misfit_;
  }
  if (!misfit_.empty()) type_ = TypeId::null;
}

void ArrowColumn::set(Storage storage, DataType type, size_t width) {
  storage_ = storage;
  type_ = type;
  width_ = width;
}

void ArrowColumn::read_format(Text format) {
  using enum Storage;
  const auto place_in = [&](Text letters) {
    return format.size() == 1 ? letters.find(format[0]) : Text::npos;
  };
  if (format == "n") return;
  if (format == "b") return set(bits, TypeId::boolean);
  if (format == "L") return set(unsigned_integer, DataType::decimal(20, 0), 8);
  if (const size_t i = place_in("csil"); i != Text::npos)
    return set(signed_integer, TypeId::int64, size_t{1} << i);
  if (const size_t i = place_in("CSI"); i != Text::npos)
    return set(unsigned_integer, TypeId::int64, size_t{1} << i);
  if (const size_t i = place_in("efg"); i != Text::npos)
    return set(real, TypeId::float64, size_t{2} << i);
  if (const size_t i = place_in("uUzZ"); i != Text::npos)
    return set(bytes, i < 2 ? TypeId::string : TypeId::blob, size_t{4} << (i % 2));
  if (format == "vu" || format == "vz")
    return set(byte_views, format == "vu" ? TypeId::string : TypeId::blob);
  if (format.starts_with("w:"))
    return set(fixed_bytes, TypeId::blob, static_cast<size_t>(number_after(format, ':')));
  if (format.starts_with('t')) return read_time_format(format);
  if (!format.starts_with("d:")) return read_nested_format(format);

  const int64_t precision = number_after(format, ':');
  const int64_t scale = number_after(format, ',');
  const Text bit_count = format.substr(format.find(',') + 1);
  if (precision > max_precision || scale < 0 || scale > precision) {
    misfit_ = fmt::format("a decimal({},{})", precision, scale);
    return;
  }
  set(decimal, DataType::decimal(static_cast<int>(precision), static_cast<int>(scale)),
      bit_count.find(',') == Text::npos ? 16
                                        : static_cast<size_t>(number_after(bit_count, ',') / 8));
}

void ArrowColumn::read_time_format(Text format) {
  using enum Storage;
  const Text kind = format.substr(0, 2);
  const char unit = format.size() > 2 ? format[2] : ' ';
  const int64_t ns = unit == 's' ? ns_per_second : unit == 'm' ? 1'000'000 : unit == 'u' ? 1000 : 1;
  if (kind == "td") {
    counts_ms_ = unit == 'm';
    set(signed_integer, TypeId::date, counts_ms_ ? 8 : 4);
  } else if (kind == "tt" || kind == "tD") {
    multiplier_ = ns;
    set(signed_integer, kind == "tt" ? TypeId::time : TypeId::interval,
        kind == "tt" && ns > 1000 ? 4 : 8);
  } else if (kind == "ts") {
    multiplier_ = std::max<int64_t>(ns / 1000, 1);
    set(signed_integer, ns == 1 ? TypeId::timestamp : TypeId::timestamp_us, 8);
  } else {
    set(unit == 'M' ? months : unit == 'D' ? days_and_ms : months_days_ns, TypeId::interval);
  }
}

// A map is laid out as a list of structs.
void ArrowColumn::read_nested_format(Text format) {
  using enum Storage;
  if (format == "+r") return set(runs, children_.at(1).type_);
  if (format == "+s" && !children_.empty()) {
    std::vector<Member> members;
    members.reserve(children_.size());
    for (const ArrowColumn& child : children_) members.push_back({child.name_, child.type_});
    return set(structure, DataType::struct_of(members));
  }
  const std::map<Text, std::pair<Storage, size_t>> lists{{"+l", {list, 4}},
                                                         {"+m", {list, 4}},
                                                         {"+L", {list, 8}},
                                                         {"+vl", {list_view, 4}},
                                                         {"+vL", {list_view, 8}}};
  if (format.starts_with("+w:"))
    return set(fixed_list, DataType::list_of(children_.at(0).type_),
               static_cast<size_t>(number_after(format, ':')));
  if (const auto found = lists.find(format); found != lists.end())
    return set(found->second.first, DataType::list_of(children_.at(0).type_), found->second.second);
  misfit_ = format.starts_with("+u") ? "a union"
            : format == "+s"         ? "an empty struct"
                                     : "the Arrow type " + quote(format);
}

// Any other is read as the type that stores it.
void ArrowColumn::read_extension(Text name) {
  if (name == "arrow.json" && type_ == TypeId::string && storage_ != Storage::dictionary)
    type_ = TypeId::json;
  if (name == "arrow.bool8" && storage_ == Storage::signed_integer) type_ = TypeId::boolean;
  if (storage_ != Storage::fixed_bytes) return;
  if (name == "arrow.uuid" && width_ == 16) set(Storage::uuid, TypeId::string, width_);
  if (name == parquet_interval && width_ == 12)
    set(Storage::parquet_span, TypeId::interval, width_);
}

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

Column ArrowColumn::read_as(DataType type, const ArrowArray& array, int64_t first, uint32_t count,
                            Arena& arena) const {
  if (type == type_) return read(array, first, count, arena);
  ColumnDraft draft(type.layout());
  std::string room;
  for (uint32_t i = 0; i < count; ++i)
    draft.append(as_listed(value_at(array, first + i, room), type_, type, room));
  return draft.copy_to(arena);
}

}  // namespace swell
