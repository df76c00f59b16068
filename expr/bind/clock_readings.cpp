#include "expr/bind/clock_readings.hpp"

#include <algorithm>
#include <array>

#include "expr/bind/compiler.hpp"

namespace swell::expr {

namespace {

using Kind = Syntax::Kind;

// Its result is one of its operands, perhaps shifted.
bool passes_time_on(const Syntax& time) {
  constexpr std::array choices{"coalesce", "ifnull", "nullif", "if", "try", "least", "greatest"};
  return time.kind == Kind::arithmetic || time.kind == Kind::searched_case ||
         time.kind == Kind::simple_case ||
         (time.kind == Kind::call && std::ranges::count(choices, time.name) > 0);
}

}  // namespace

bool is_clock_reading(const Syntax& time) {
  const std::string& name = time.name;
  const std::vector<Syntax>& operands = time.operands;
  if (time.kind == Kind::cast || time.kind == Kind::try_cast)
    return name.find("tz") == name.npos && name.find("with ") == name.npos && name != "interval";
  if (const auto* slot = std::get_if<ColumnSlot>(&time.value)) return slot->type == TypeId::date;
  if (passes_time_on(time)) return std::ranges::any_of(operands, is_clock_reading);
  if (time.kind != Kind::call) return false;
  if (name == "make_date" || name == "make_timestamp" || name == "epoch_ms") return true;
  if (operands.size() < 2) return false;
  if (name.ends_with("strptime")) return lower(operands[1].text).find("%z") == name.npos;
  if (name == "timezone") return !is_clock_reading(operands[1]) && operands[0].name != "UTC";
  return (name == "date_trunc" || name == "time_bucket") && is_clock_reading(operands[1]);
}

void read_in_zone(Syntax& time, const std::string& zone, const Origin& origin) {
  const auto type_of = [&](const Syntax& syntax) { return compile(syntax, origin).type(); };
  const auto call = [text = time.text](const char* name, std::vector<Syntax> operands) {
    return Syntax{.kind = Kind::call, .text = text, .name = name, .operands = std::move(operands)};
  };
  const auto in_zone = [&](const Syntax& reading) {
    return call("IN SOURCE ZONE", {{Kind::string, time.text, zone}, reading});
  };
  const auto has_timestamp = [&] {
    return std::ranges::any_of(time.operands,
                               [&](const Syntax& each) { return is_timestamp(type_of(each)); });
  };

  const DataType type = type_of(time);
  const bool is_cast = time.kind == Kind::cast || time.kind == Kind::try_cast;
  if (!is_moment(type) ||
      (time.kind == Kind::call && (time.name == "timezone" || time.name == "epoch_ms")))
    return;
  if (is_cast && type != TypeId::date && is_text(type_of(time.operands[0]))) {
    // Only the text itself can say whether it has an offset.
    const Syntax read = in_zone(time.operands[0]);
    time = time.kind == Kind::cast ? read : call("try", {read});
  } else if (has_timestamp()) {
    if (type == TypeId::date) return;
    for (Syntax& operand : time.operands) read_in_zone(operand, zone, origin);
  } else if (type == TypeId::date || is_clock_reading(time)) {
    time = in_zone(time);
  }
}

}  // namespace swell::expr
