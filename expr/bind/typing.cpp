#include "expr/bind/typing.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/reading.hpp"
#include "data/suggestion.hpp"
#include "expr/json/json.hpp"
#include "expr/time/moments.hpp"

namespace swell::expr {

namespace {

// The two kinds of timestamp are compared as nanoseconds, in a type that holds both.
constexpr DataType wide_nanoseconds = DataType::decimal(max_precision, 0);

std::string typed(const Operand& operand) {
  return fmt::format("{} ({})", quote(operand.is_literal ? operand.literal() : operand.text),
                     name_of(operand.type()));
}

bool reads_as(const Operand& operand, DataType type) {
  std::string bytes;
  return operand.is_literal &&
         !is_null(read_scalar(operand.literal(), type, Strictness::cast, bytes));
}

// Such as '9999-12-31'.
bool is_far_time(const Operand& operand) {
  return !reads_as(operand, TypeId::timestamp) && reads_as(operand, TypeId::timestamp_us);
}

// So that the JSON number 10.4 is more than 10, and is not first rounded to it.
DataType with_room_for_a_fraction(DataType type, std::span<const Operand> operands) {
  constexpr int places = 18;
  const auto is_small = [](const Operand& each) {
    return each.type() != TypeId::int64 || each.exact;
  };
  if (type == TypeId::int64 && std::ranges::all_of(operands, is_small)) return TypeId::float64;
  if (type == TypeId::int64) return DataType::decimal(max_precision, places);
  if (!is_decimal(type)) return type;
  const int room = max_precision - (type.precision - type.scale);
  return DataType::decimal(max_precision, std::max<int>(type.scale, std::min(places, room)));
}

const char* example_of(DataType type) {
  switch (type.id) {
    case TypeId::date:
      return "a date such as '2024-03-10'";
    case TypeId::timestamp:
      return "a time such as '2024-03-10 05:00', from 1677 to 2262";
    case TypeId::timestamp_us:
      return "a time such as '2024-03-10 05:00'";
    case TypeId::time:
      return "a time of day such as '05:00'";
    case TypeId::interval:
      return "an interval such as '1 day 2 hours'";
    case TypeId::json:
      return "JSON, in which a string has double quotes";
    case TypeId::boolean:
      return "true or false";
    case TypeId::blob:
      return R"(ASCII, with \xAB for any other byte; encode(s) gives the bytes of text)";
    default:
      return is_nested(type) ? "JSON of that shape" : "a number in its range";
  }
}

}  // namespace

void prefer_decimals(std::span<Operand> operands) {
  if (std::ranges::none_of(operands, is_decimal, &Operand::type)) return;
  for (Operand& operand : operands) {
    if (operand.exact) operand.node = std::move(operand.exact);
  }
}

bool fits(const Operand& operand, DataType type) {
  const DataType from = operand.type();
  if (from == TypeId::timestamp && type == TypeId::timestamp_us) return false;
  if (wider(from, type) == type || (is_text(from) && is_text(type))) return true;
  if (type == TypeId::json) return is_nested(from);
  // Integers past int64 are mostly codes.
  if (type == TypeId::string) return from == DataType::decimal(max_precision, 0);
  if (type == TypeId::blob) return operand.is_literal;
  if (is_moment(type)) return reads_as(operand, TypeId::date);
  return (type == TypeId::time || type == TypeId::interval) && reads_as(operand, type);
}

EvaluatorPtr Typing::cast(Operand operand, DataType to, Text text, OnFailure on_failure) const {
  if (operand.exact && is_decimal(to)) operand.node = std::move(operand.exact);
  const DataType from = operand.type();
  if (from == to) return std::move(operand.node);
  if (operand.fails)
    return make_call({to, [to](const Call&) { return Vector::null(to); }}, text,
                     list_of(std::move(operand.node)));
  if (from == TypeId::null) return make_null(to);
  auto operation = conversion(from, to, on_failure);
  if (!operation) {
    origin_.refuse(text, fmt::format("cannot cast {} to {}", typed(operand), name_of(to)),
                   is_nested(from) || is_nested(to) ? "their shapes differ"
                   : from == TypeId::interval || to == TypeId::interval
                       ? "epoch(i) gives an interval's seconds, and INTERVAL (n) SECOND makes one"
                   : is_moment(from) || is_moment(to)
                       ? "epoch_ms converts between times and numbers"
                       : "cast it to string first");
  }
  const std::string literal = operand.is_literal ? quote(operand.literal()) : "";
  EvaluatorPtr node = make_call(std::move(*operation), text, list_of(std::move(operand.node)));
  if (operand.is_literal && !node->constant()) {
    origin_.refuse(operand.text, fmt::format("cannot read {} as {}", literal, name_of(to)),
                   std::string("expected ") + example_of(to));
  }
  return node;
}

EvaluatorPtr Typing::convert(Operand operand, DataType to) const {
  const Text text = operand.text;
  if (operand.type() == TypeId::json && to == TypeId::string)
    return make_call(json_as_text(), text, list_of(std::move(operand.node)));
  return cast(std::move(operand), to, text);
}

EvaluatorPtr Typing::require(Operand operand, DataType type) const {
  if (!fits(operand, type)) {
    const bool string_for_time = operand.type() == TypeId::string && is_moment(type);
    origin_.refuse(operand.text, "found " + typed(operand),
                   fmt::format("expected {}{}{}", name_of(type), string_for_time ? "; " : "",
                               string_for_time ? time_advice : ""));
  }
  return convert(std::move(operand), type);
}

DataType Typing::common_type(std::span<Operand> operands, bool comparing) const {
  prefer_decimals(operands);
  DataType common = TypeId::null;
  const Operand* witness = nullptr;  // An operand of the common type's kind.
  for (const Operand& operand : operands) {
    if (operand.is_literal) continue;
    const DataType type = operand.type();
    auto both = wider(common, type);
    if (!both && (common == TypeId::json || type == TypeId::json)) {
      const DataType other = common == TypeId::json ? type : common;
      if (comparing || other == TypeId::string) both = with_room_for_a_fraction(other, operands);
    }
    if (!both) {
      const bool has_time = is_moment(common) || is_moment(type);
      origin_.refuse(operand.text,
                     fmt::format("cannot {} {} with {}", comparing ? "compare" : "mix",
                                 typed(*witness), typed(operand)),
                     has_time && (common == TypeId::string || type == TypeId::string) ? time_advice
                     : has_time ? "write a date or time in single quotes, as '2024-03-10'"
                                : "give them one type with CAST or TRY_CAST");
    }
    common = *both;
    if (type.id == common.id) witness = &operand;
  }

  const auto any = [&](auto holds) { return std::ranges::any_of(operands, holds); };
  if (common == TypeId::timestamp && !comparing && any(is_far_time)) return TypeId::timestamp_us;
  if (common == TypeId::timestamp_us && comparing &&
      any([](const Operand& operand) { return operand.type() == TypeId::timestamp; }))
    return wide_nanoseconds;
  // Beside JSON, a literal is text unless it spells a JSON string, array or object.
  const auto is_plain_text = [comparing](const Operand& operand) {
    return operand.is_literal &&
           (!is_json(operand.literal()) ||
            (comparing && operand.literal().find_first_of("\"[{") == Text::npos));
  };
  if (common == TypeId::json && any(is_plain_text)) return TypeId::string;
  return common == TypeId::null && any(&Operand::is_literal) ? TypeId::string : common;
}

Evaluators Typing::unify(Operands operands) const {
  const DataType type = common_type(operands, false);
  Evaluators nodes;
  for (Operand& operand : operands) nodes.push_back(convert(std::move(operand), type));
  return nodes;
}

Evaluators Typing::unify_to_compare(Operands operands) const {
  const DataType type = common_type(operands, true);
  const bool of_times = std::ranges::any_of(operands, is_moment, &Operand::type);
  Evaluators nodes;
  for (Operand& operand : operands) {
    const Text text = operand.text;
    if (of_times && type == wide_nanoseconds && !is_moment(operand.type())) {
      const DataType own = is_far_time(operand) ? TypeId::timestamp_us : TypeId::timestamp;
      operand = {convert(std::move(operand), own), text};
    }
    nodes.push_back(to_compare(std::move(operand), type));
  }
  return nodes;
}

EvaluatorPtr Typing::to_compare(Operand operand, DataType type) const {
  const Text text = operand.text;
  if (type == wide_nanoseconds && is_moment(operand.type())) {
    const Operation widen = comparable_nanoseconds(operand.type(), type);
    return make_call(widen, text, list_of(std::move(operand.node)));
  }
  const bool as_date =
      type == TypeId::timestamp && (is_far_time(operand) || operand.type() == TypeId::date);
  if (!as_date) return convert(std::move(operand), type);
  return make_call(comparable_midnight(), text, list_of(convert(std::move(operand), TypeId::date)));
}

}  // namespace swell::expr
