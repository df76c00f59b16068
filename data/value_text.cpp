#include "data/value_text.hpp"

#include "data/ascii.hpp"
#include "data/calendar.hpp"
#include "data/decimal.hpp"
#include "data/items.hpp"
#include "data/json_string.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"

namespace swell {

namespace {

// Calls `append(member, value)` for each item of a list or struct, between its brackets.
void append_items(std::string& out, DataType type, Text items, Text separator, auto append) {
  out += is_list(type) ? '[' : '{';
  ItemReader reader(items);
  for (size_t i = 0; is_list(type) ? !reader.at_end() : i < type.members().size(); ++i) {
    const Member& member = type.members()[is_list(type) ? 0 : i];
    if (i > 0) out += separator;
    append(member, reader.next(member.type));
  }
  out += is_list(type) ? ']' : '}';
}

void put_in_quotes(std::string& out, size_t start) {
  thread_local std::string bare;
  bare.assign(out, start);
  out.resize(start);
  out += '\'';
  for (const char c : bare) {
    if (c == '\'' || c == '\\') out += '\\';
    out += c;
  }
  out += '\'';
}

bool would_mislead(Text item) {
  return item.empty() || expr::is_space(item.front()) || expr::is_space(item.back()) ||
         equal_in_any_case(item, "null") || item.find_first_of(R"("'(),:=[\]{})") != Text::npos;
}

void append_nested_as_cast(std::string& out, DataType type, Text items) {
  append_items(out, type, items, ", ", [&](const Member& member, const Datum& value) {
    if (is_struct(type)) {
      const size_t start = out.size();
      put_in_quotes(out += member.name, start);
      out += ": ";
    }
    if (is_null(value)) return static_cast<void>(out += "NULL");
    const size_t start = out.size();
    append_value(out, member.type, value, Spelling::cast);
    const bool stays_bare =
        is_nested(member.type) || (is_list(type) && member.type == TypeId::json);
    if (!stays_bare && would_mislead(Text(out).substr(start))) put_in_quotes(out, start);
  });
}

}  // namespace

void append_value(std::string& out, DataType type, const Datum& value, Spelling spelling) {
  const size_t start = out.size();
  switch (type.id) {
    case TypeId::boolean:
      out += std::get<uint8_t>(value) != 0 ? "true" : "false";
      return;
    case TypeId::int64:
      return append_int64(out, std::get<int64_t>(value));
    case TypeId::float64:
      append_float64(out, std::get<double>(value));
      if (spelling == Spelling::cast && out.find_first_of(".e", start) == out.npos) out += ".0";
      return;
    case TypeId::decimal:
      append_decimal(out, unscaled(value), type.scale);
      if (spelling == Spelling::cast && type.precision == type.scale)
        out.erase(out.find('0', start), 1);
      return;
    case TypeId::date:
      return append_date(out, std::get<int64_t>(value));
    case TypeId::timestamp:
    case TypeId::timestamp_us:
      append_moment(out, Moment::of(type.id, std::get<int64_t>(value)));
      if (spelling == Spelling::sink) return;
      out[out.rfind('T')] = ' ';
      return out.pop_back();
    case TypeId::time:
      return append_clock(out, std::get<int64_t>(value));
    case TypeId::interval:
      return append_interval(out, std::get<Interval>(value));
    case TypeId::string:
    case TypeId::json:
      out += std::get<Text>(value);
      return;
    case TypeId::blob:
      return append_blob(out, std::get<Text>(value));
    case TypeId::list:
    case TypeId::structure:
      if (spelling == Spelling::sink) return append_json(out, type, value, spelling);
      return append_nested_as_cast(out, type, std::get<Text>(value));
    case TypeId::null:
    case TypeId::state:
    case TypeId::marker:
      return;
  }
}

void append_json(std::string& out, DataType type, const Datum& value, Spelling spelling) {
  if (is_null(value)) {
    out += "null";
  } else if (type == TypeId::int64) {
    append_int64(out, std::get<int64_t>(value));
  } else if (type == TypeId::string) {
    append_json_string(out, std::get<Text>(value));
  } else if (is_decimal(type)) {
    // DuckDB spells a decimal as a float where that keeps its digits.
    if (spelling == Spelling::cast && type.precision <= std::numeric_limits<double>::digits10)
      return append_value(out, TypeId::float64, decimal_as_float(unscaled(value), type.scale),
                          spelling);
    append_decimal(out, unscaled(value), type.scale);
  } else if (is_number(type) || type == TypeId::boolean || type == TypeId::json) {
    append_value(out, type, value, spelling);
  } else if (is_nested(type)) {
    append_items(out, type, std::get<Text>(value), ",",
                 [&](const Member& member, const Datum& item) {
                   if (is_struct(type)) {
                     append_json_string(out, member.name);
                     out += ':';
                   }
                   append_json(out, member.type, item, spelling);
                 });
  } else if (type == TypeId::blob) {
    thread_local std::string escaped;
    escaped.clear();
    append_blob(escaped, std::get<Text>(value));
    append_json_string(out, escaped);
  } else {
    append_value(out += '"', type, value, spelling);
    out += '"';
  }
}

std::string describe(DataType type, const Datum& value) {
  if (is_null(value)) return "NULL";
  std::string text;
  append_value(text, type, value, Spelling::cast);
  return type.layout() == Layout::text || type == TypeId::interval ? quote(text) : text;
}

}  // namespace swell
