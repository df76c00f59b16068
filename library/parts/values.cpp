#include "library/parts/values.hpp"

#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

#include "data/calendar.hpp"
#include "data/decimal.hpp"
#include "data/items.hpp"
#include "data/match.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/cell/json_walker.hpp"

namespace swell {
namespace {

using std::chrono::nanoseconds;

void require_of_value(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

Datum exact_decimal(types::Decimal number, DataType type) {
  require_of_value(number.scale >= 0 && number.scale <= max_precision,
                   "a decimal's scale is from 0 to 38");
  const auto scaled = rescale(number.unscaled, number.scale, type);
  if (scaled && (number.scale <= type.scale ||
                 number.unscaled % power_of_ten(number.scale - type.scale) == 0))
    return decimal_datum(*scaled, type);
  std::string digits;
  append_decimal(digits, number.unscaled, number.scale);
  throw std::invalid_argument(fmt::format("{} does not fit {}", digits, name_of(type)));
}

void append_user_item(std::string& out, const types::Value& value, DataType type) {
  std::string bytes;
  append_item(out, type, to_datum(value, type, bytes));
}

// A member that is left out is null.
void append_user_members(std::string& out, const types::Struct& given, DataType type) {
  std::vector<const types::Value*> values(type.members().size());
  for (const auto& [name, value] : given) {
    const auto place = type.find(name);
    if (!place)
      throw std::invalid_argument(fmt::format("{} has no member {}", name_of(type), quote(name)));
    if (std::exchange(values[*place], &value))
      throw std::invalid_argument(fmt::format("the member {} is given twice", quote(name)));
  }
  for (size_t i = 0; i < values.size(); ++i)
    values[i] ? append_user_item(out, *values[i], type.members()[i].type)
              : append_item(out, {}, {});
}

}  // namespace

const types::Value& types::member(const Struct& members, const std::string& name) {
  const auto found = std::ranges::find(members, name, &Member::name);
  if (found == members.end()) throw std::out_of_range("the struct has no member " + quote(name));
  return found->value;
}

types::Value to_value(const Datum& datum, DataType type) {
  if (is_null(datum)) return {};
  const auto word = [&] { return std::get<int64_t>(datum); };
  const auto text = [&] { return std::get<Text>(datum); };
  switch (type.id) {
    case TypeId::boolean:
      return std::get<uint8_t>(datum) != 0;
    case TypeId::int64:
      return word();
    case TypeId::float64:
      return std::get<double>(datum);
    case TypeId::decimal:
      return types::Decimal{unscaled(datum), type.scale};
    case TypeId::string:
    case TypeId::json:
      return std::string(text());
    case TypeId::date:
      return Date(Date::duration(word()));
    case TypeId::timestamp:
      return Timestamp(nanoseconds(word()));
    case TypeId::timestamp_us:
      return types::TimestampUs(std::chrono::microseconds(word()));
    case TypeId::time:
      return types::Time{nanoseconds(word())};
    case TypeId::interval: {
      const auto [months, days, ns] = std::get<Interval>(datum);
      return types::Interval{months, days, nanoseconds(ns)};
    }
    case TypeId::blob: {
      const auto bytes = std::as_bytes(std::span(text()));
      return types::Blob(bytes.begin(), bytes.end());
    }
    case TypeId::list: {
      types::List list;
      for (ItemReader items(text()); !items.at_end();)
        list.push_back(to_value(items.next(type.item()), type.item()));
      return list;
    }
    case TypeId::structure: {
      types::Struct members;
      for (ItemReader items(text()); const auto& [name, of] : type.members())
        members.push_back({name, to_value(items.next(of), of)});
      return members;
    }
    case TypeId::null:
    case TypeId::state:
    case TypeId::marker:
      break;
  }
  return {};
}

Datum text_datum(Text text, DataType type, std::string& bytes) {
  require_of_value(is_utf8(text), "the text is not UTF-8");
  if (type != TypeId::json) return text;
  require_of_value(is_json(text), "the text is not JSON");
  JsonView(text).append_without_spaces(bytes.erase());
  return Text(bytes);
}

Datum to_datum(const types::Value& value, DataType type, std::string& bytes) {
  const types::Value::variant& held = value;
  const TypeId given = std::visit([]<class T>(const T&) { return type_for<T>; }, held);
  if (held.index() != 0 && !is_held_as(type, given))
    throw std::invalid_argument(
        fmt::format("found {}, expected {}", name_of(given), name_of(type)));
  const auto moment = [type](int64_t count) {
    require_of_value(Moment::of(type.id, count).as(type.id).has_value(),
                     "a date outside the years 0 to 9999");
    return Datum(count);
  };
  return match(
      held, [](std::monostate) { return Datum(); },
      [](bool truth) { return Datum(uint8_t{truth}); },
      [](int64_t number) { return Datum(number); },
      [](double number) { return std::isfinite(number) ? Datum(number) : Datum(); },
      [&](types::Decimal number) { return exact_decimal(number, type); },
      [&](const std::string& text) { return text_datum(text, type, bytes); },
      [&]<class Unit>(std::chrono::sys_time<Unit> time) {
        return moment(time.time_since_epoch().count());
      },
      [](types::Time time) {
        const int64_t ns = time.since_midnight.count();
        require_of_value(ns >= 0 && ns <= ns_per_day, "a time outside 00:00 to 24:00");
        return Datum(ns);
      },
      [](types::Interval span) {
        return Datum(Interval{span.months, span.days, span.rest.count()});
      },
      [](const types::Blob& blob) {
        return Datum(Text(reinterpret_cast<const char*>(blob.data()), blob.size()));
      },
      [&](const types::List& list) {
        bytes.clear();
        for (const types::Value& item : list) append_user_item(bytes, item, type.item());
        return Datum(Text(bytes));
      },
      [&](const types::Struct& members) {
        append_user_members(bytes.erase(), members, type);
        return Datum(Text(bytes));
      });
}

}  // namespace swell
