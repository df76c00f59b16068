#include "format/avro/avro_values.hpp"

#include <cmath>

#include <fmt/format.h>

#include "data/calendar.hpp"
#include "data/decimal.hpp"
#include "data/items.hpp"
#include "data/json_string.hpp"
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "data/value_text.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/listed_value.hpp"

namespace swell::avro {
namespace {

Datum finite(double number) { return std::isfinite(number) ? Datum(number) : Datum(); }

int64_t checked_time(int64_t count, const Type& type) {
  const TypeId id = type.held_as.id;
  int64_t value = 0;
  const bool fits = !__builtin_mul_overflow(count, type.unit, &value) &&
                    (id == TypeId::time ? value >= 0 && value <= ns_per_day
                                        : Moment::of(id, value).as(id).has_value());
  if (!fits) throw BadRow(fmt::format("{} is out of range for a {}", count, name_of(id)));
  return value;
}

// In two's complement, with the most significant byte first.
Datum decimal_in(Text bytes, DataType type) {
  constexpr __int128_t roomy = __int128_t{1} << 119;
  __int128_t number = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0 ? -1 : 0;
  bool fits = true;
  for (size_t i = 0; i < bytes.size() && fits; ++i) {
    fits = number >= -roomy && number < roomy;
    if (fits) number = number * 256 + static_cast<uint8_t>(bytes[i]);
  }
  if (!fits || !fits_precision(number, type.precision))
    throw BadRow("a number has more digits than " + name_of(type) + " holds");
  return decimal_datum(number, type);
}

Interval duration_in(Text bytes) {
  Input parts(bytes);
  const auto months = parts.little_endian<uint32_t>();
  const auto days = parts.little_endian<uint32_t>();
  const auto span =
      Interval::of(months, days, int64_t{parts.little_endian<uint32_t>()} * 1'000'000);
  if (!span) throw BadRow("a duration is too long for an interval");
  return *span;
}

Text checked_text(Text text) {
  if (!is_ascii(text) && !is_utf8(text)) throw BadRow(quote(text) + " is not UTF-8");
  return text;
}

// Items that take no bytes could make a small message into a value of any size.
void check_size(const std::string& value) {
  if (value.size() > max_row_bytes)
    throw BadRow(fmt::format("a value is past the limit of {} MiB", max_row_bytes >> 20));
}

}  // namespace

class ValueReader::Descent {
 public:
  explicit Descent(ValueReader& reader) : depth_(++reader.depth_) {
    if (depth_ > max_nesting)
      throw BadRow(fmt::format("it is nested deeper than the limit of {}", max_nesting));
  }
  ~Descent() { --depth_; }

 private:
  size_t& depth_;
};

// Calls `read` with the input at the field's value, which may be its default.
auto ValueReader::at_field(const RecordField& field, const auto& read) {
  if (field.is_written) return read(*this);
  ValueReader constant(*field.default_value);
  return read(constant);
}

void ValueReader::for_each_item(const std::string& out, const auto& read) {
  for (uint64_t count = 0; (count = in_.block_count()) > 0;) {
    for (; count > 0; --count) {
      read();
      check_size(out);
    }
  }
}

Datum ValueReader::read(const RecordField& field, std::string& room) {
  return at_field(field, [&](ValueReader& values) { return values.read(*field.type, room); });
}

Datum ValueReader::read(const Type& type, std::string& room) {
  const Type& own = branch_of(type);
  if (own.kind == Type::Kind::null) return {};
  if (type.held_as == TypeId::json) {
    append_as_json(room.erase(), own);
  } else if (is_nested(own.held_as)) {
    append_items(room.erase(), own);
  } else {
    return read_scalar(own, room);
  }
  return Text(room);
}

Datum ValueReader::read_scalar(const Type& type, std::string& room) {
  using enum Type::Kind;
  switch (type.kind) {
    case boolean:
      return static_cast<uint8_t>(in_.take(1)[0] != 0);
    case number:
      return type.held_as == TypeId::int64 ? in_.number() : checked_time(in_.number(), type);
    case float32:
      return finite(in_.little_endian<float>());
    case float64:
      return finite(in_.little_endian<double>());
    case string:
      return checked_text(in_.bytes());
    case enumeration:
      return Text(type.symbols[in_.index_below(type.symbols.size())]);
    case bytes:
    case fixed: {
      const Text value = type.kind == fixed ? in_.take(type.size) : in_.bytes();
      if (is_decimal(type.held_as)) return decimal_in(value, type.held_as);
      if (type.held_as == TypeId::interval) return duration_in(value);
      return type.is_uuid ? spelt_uuid(value, room) : value;
    }
    default:
      return {};
  }
}

void ValueReader::append_items(std::string& out, const Type& type) {
  const Descent descent(*this);
  std::string room;
  for (const RecordField& field : type.fields) {
    append_item(out, field.type->held_as, read(field, room));
    check_size(out);
  }
  if (type.kind != Type::Kind::array) return;
  const Type& item = *type.children[0];
  for_each_item(out, [&] { append_item(out, item.held_as, read(item, room)); });
}

void ValueReader::append_as_json(std::string& out, const Type& type) {
  using enum Type::Kind;
  const Type& own = branch_of(type);
  if (own.kind != array && own.kind != map && own.kind != record) {
    std::string room;
    const Datum value = read_scalar(own, room);
    if (is_null(value)) out += "null";
    if (!is_null(value)) append_json(out, own.held_as, value, Spelling::sink);
    return;
  }
  const Descent descent(*this);
  out += own.kind == array ? '[' : '{';
  const char* separator = "";
  const auto begin_item = [&](Text key) {
    out += std::exchange(separator, ",");
    if (own.kind == array) return;
    append_json_string(out, key);
    out += ':';
  };
  for (const RecordField& field : own.fields) {
    begin_item(field.name);
    at_field(field, [&](ValueReader& values) { values.append_as_json(out, *field.type); });
    check_size(out);
  }
  if (own.kind != record) {
    for_each_item(out, [&] {
      begin_item(own.kind == map ? checked_text(in_.bytes()) : "");
      append_as_json(out, *own.children[0]);
    });
  }
  out += own.kind == array ? ']' : '}';
}

}  // namespace swell::avro
