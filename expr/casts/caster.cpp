#include "expr/casts/caster.hpp"

#include <algorithm>
#include <cmath>

#include "data/calendar.hpp"
#include "data/decimal.hpp"
#include "data/items.hpp"
#include "data/reading.hpp"
#include "data/value_text.hpp"
#include "expr/json/json.hpp"

namespace swell::expr {

namespace {

bool is_numeric(DataType type) { return is_number(type) || type == TypeId::boolean; }

template <class T>
std::optional<Datum> as_datum(const std::optional<T>& value) {
  return value ? std::optional<Datum>(*value) : std::nullopt;
}

std::optional<Datum> decimal_or_nothing(std::optional<__int128_t> number, DataType type) {
  return number ? std::optional(decimal_datum(*number, type)) : std::nullopt;
}

std::optional<Datum> float_to(double number, DataType to) {
  if (to == TypeId::boolean) return uint8_t{number != 0};
  if (is_decimal(to)) return decimal_or_nothing(float_as_decimal(number, to), to);
  if (number >= -0x1p63 && number < 0x1p63) return int64_t{std::llrint(number)};
  return std::nullopt;
}

// An integer or a boolean has the scale 0.
std::optional<Datum> exact_to(__int128_t number, int scale, DataType to) {
  if (to == TypeId::boolean) return uint8_t{number != 0};
  if (to == TypeId::float64) return decimal_as_float(number, scale);
  if (is_decimal(to)) return decimal_or_nothing(rescale(number, scale, to), to);
  const auto whole = rescale(number, scale, int64_as_decimal);
  if (whole && *whole >= INT64_MIN && *whole <= INT64_MAX) return static_cast<int64_t>(*whole);
  return std::nullopt;
}

}  // namespace

bool is_castable(DataType from, DataType to) {
  if (from == to || from == TypeId::null || is_text(from) || is_text(to)) return true;
  if (is_list(from) && is_list(to)) return is_castable(from.item(), to.item());
  if (is_struct(from) && is_struct(to)) {
    const auto is_given = [&](const Member& member) { return from.find(member.name).has_value(); };
    const auto is_met = [&](const Member& member) {
      const auto place = from.find(member.name);
      return !place || is_castable(from.members()[*place].type, member.type);
    };
    return std::ranges::any_of(to.members(), is_given) && std::ranges::all_of(to.members(), is_met);
  }
  return (is_numeric(from) && is_numeric(to)) || (is_moment(from) && is_moment(to)) ||
         (is_timestamp(from) && to == TypeId::time);
}

std::optional<Datum> Caster::convert(const Datum& value, DataType from, DataType to) {
  if (!is_nested(to)) return to_scalar(value, from, to);
  const Text text = std::get<Text>(value);
  if (is_text(from) && JsonView(text).text() == "null") return Datum();
  items_.clear();
  return append_nested(items_, text, from, to) ? std::optional<Datum>(Text(items_)) : std::nullopt;
}

std::optional<Datum> Caster::to_scalar(const Datum& value, DataType from, DataType to) {
  if (from == to) return value;
  if (from == TypeId::json) return from_json(JsonView(std::get<Text>(value)), to);
  if (from == TypeId::string && to == TypeId::json) {
    if (!is_json(std::get<Text>(value))) return std::nullopt;
    // Line breaks in well-formed JSON can only be spaces between its tokens.
    std::ranges::replace_if(text_.assign(std::get<Text>(value)), is_space, ' ');
    return Text(text_);
  }
  if (from == TypeId::string) {
    const Datum read = read_scalar(std::get<Text>(value), to, Strictness::cast, text_);
    const auto* number = std::get_if<double>(&read);
    if (number && !std::isfinite(*number)) return Datum();
    return is_null(read) ? std::nullopt : std::optional(read);
  }
  if (is_text(to)) {
    text_.clear();
    (to == TypeId::json ? append_json : append_value)(text_, from, value, Spelling::cast);
    return Text(text_);
  }
  if (!is_castable(from, to)) return std::nullopt;
  if (is_moment(from)) {
    const Moment moment = Moment::of(from.id, std::get<int64_t>(value));
    return to == TypeId::time ? moment.ns : as_datum(moment.as(to.id));
  }
  if (from == TypeId::float64) return float_to(std::get<double>(value), to);
  return exact_to(from == TypeId::boolean ? std::get<uint8_t>(value) : unscaled(value), from.scale,
                  to);
}

std::optional<Datum> Caster::from_json(JsonView json, DataType to) {
  using enum JsonView::Kind;
  const JsonView::Kind kind = json.kind();
  if (kind == null) return Datum();
  if (kind == string || to == TypeId::string)
    return to_scalar(json.as_text(unescaped_), TypeId::string, to);
  if (kind == boolean) return to_scalar(uint8_t{json.text() == "true"}, TypeId::boolean, to);
  if (kind != number) return std::nullopt;
  if (is_decimal(to)) return to_scalar(json.text(), TypeId::string, to);
  if (const auto whole = parse_int64(json.text())) return to_scalar(*whole, TypeId::int64, to);
  const auto real = parse_float64(json.text());
  return real ? to_scalar(*real, TypeId::float64, to) : std::nullopt;
}

bool Caster::append_scalar(std::string& out, JsonView json, DataType type) {
  const auto value = from_json(json, type);
  if (value) append_item(out, type, *value);
  return value.has_value();
}

bool Caster::append_nested(std::string& out, Text value, DataType from, DataType to) {
  if (is_text(from))
    return (from == TypeId::json || is_json(value)) && append_items(out, JsonView(value), to);
  for (ItemReader items(value); is_list(to) && !items.at_end();) {
    if (!append_converted(out, items.next(from.item()), from.item(), to.item())) return false;
  }
  for (const Member& member : is_struct(to) ? to.members() : std::span<const Member>()) {
    const auto place = from.find(member.name);
    ItemReader items(value);
    for (const Member& before : from.members().first(place.value_or(0))) items.skip(before.type);
    const DataType type = place ? from.members()[*place].type : TypeId::null;
    if (!append_converted(out, place ? items.next(type) : Datum(), type, member.type)) return false;
  }
  return true;
}

bool Caster::append_converted(std::string& out, const Datum& value, DataType from, DataType to) {
  const size_t start = out.size();
  const bool has_value = !is_null(value) && !(from == TypeId::json && is_nested(to) &&
                                              std::get<Text>(value) == "null");
  const bool has_items = has_value && is_nested(to);
  if (has_items) out += value_tag;
  if (has_items && append_nested(out, std::get<Text>(value), from, to)) {
    if (is_list(to)) out += end_tag;
    return true;
  }
  out.resize(start);
  const auto scalar = !has_value      ? Datum()
                      : is_nested(to) ? std::nullopt
                                      : to_scalar(value, from, to);
  append_item(out, to, scalar.value_or(Datum()));
  return scalar || nulls_misfits();
}

}  // namespace swell::expr
