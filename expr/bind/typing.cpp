#include "expr/bind/typing.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "data/reading.hpp"
#include "data/suggestion.hpp"
#include "expr/functions/calendar.hpp"
#include "expr/functions/function.hpp"

namespace swell::expr {
namespace {

constexpr const char* time_advice =
    "to read a string column as a time, give its source a timestamp_format, or use CAST";

bool is_time(DataType type) { return type == TypeId::date || type == TypeId::timestamp; }

Text literal_text(const Operand& literal) { return literal.node->constant()->at<Text>(0); }

std::string typed(const Operand& operand) {
  return fmt::format("{} ({})", quote(operand.is_literal ? literal_text(operand) : operand.text),
                     name_of(operand.type()));
}

bool fits(const Operand& argument, DataType parameter) {
  return wider(argument.type(), parameter) == parameter ||
         (argument.type() == TypeId::json && parameter == TypeId::string) ||
         (argument.is_literal && is_time(parameter) &&
          read_date(literal_text(argument), Strictness::cast));
}

// Nothing if the arguments do not fit.
std::optional<size_t> conversions_for(const Function& function, const Operands& arguments) {
  if (function.parameters.size() != arguments.size()) return std::nullopt;
  size_t conversions = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!fits(arguments[i], function.parameters[i])) return std::nullopt;
    conversions += arguments[i].type() == function.parameters[i] ? 0 : 1;
  }
  return conversions;
}

std::string signature(std::span<const DataType> types) {
  std::string list;
  for (const DataType type : types) list.append(list.empty() ? "" : ", ").append(name_of(type));
  return "(" + list + ")";
}

std::string advice_on_call(Text name, std::span<const DataType> given) {
  const auto has = [&](DataType type) { return std::ranges::count(given, type) > 0; };
  if (name == "-" && given.size() == 2 && is_time(given[0]) && is_time(given[1])) {
    return "write epoch_ms(a) - epoch_ms(b), or compare a with b + INTERVAL '5' MINUTE";
  }
  if ((name == "+" || name == "-") && has(TypeId::timestamp)) {
    return "a timestamp moves by an interval, such as INTERVAL '5' MINUTE";
  }
  std::string expected;
  bool string_for_time = false;
  for (const Function& function : overloads_of(name)) {
    expected += (expected.empty() ? "expected " : " or ") + signature(function.parameters);
    for (size_t i = 0; i < std::min(given.size(), function.parameters.size()); ++i) {
      string_for_time |= given[i] == TypeId::string && is_time(function.parameters[i]);
    }
  }
  return string_for_time ? expected + "; " + time_advice : expected;
}

}  // namespace

EvaluatorPtr Typing::cast(Operand operand, DataType to, Text text, OnFailure on_failure) const {
  const DataType from = operand.type();
  if (from == to) return std::move(operand.node);
  if (from == TypeId::null) return make_null(to);
  auto operation = conversion(from, to, on_failure);
  if (!operation) {
    origin_.refuse(text, fmt::format("cannot cast {} to {}", typed(operand), name_of(to)),
                   "epoch_ms converts between times and numbers");
  }
  const std::string literal = operand.is_literal ? quote(literal_text(operand)) : "";
  EvaluatorPtr node = make_call(std::move(*operation), text, list_of(std::move(operand.node)));
  if (operand.is_literal && !node->constant()) {
    const char* example = to == TypeId::date ? "a date such as '2024-03-10'"
                          : to == TypeId::timestamp
                              ? "a time such as '2024-03-10 05:00', from 1677 to 2262"
                          : to == TypeId::json    ? "JSON, in which a string has double quotes"
                          : to == TypeId::boolean ? "true or false"
                                                  : "a number in its range";
    origin_.refuse(operand.text, fmt::format("cannot read {} as {}", literal, name_of(to)),
                   std::string("expected ") + example);
  }
  return node;
}

EvaluatorPtr Typing::require(Operand operand, DataType type) const {
  if (!fits(operand, type)) {
    const bool string_for_time = operand.type() == TypeId::string && is_time(type);
    origin_.refuse(operand.text, "found " + typed(operand),
                   fmt::format("expected {}{}{}", name_of(type), string_for_time ? "; " : "",
                               string_for_time ? time_advice : ""));
  }
  const Text text = operand.text;
  return cast(std::move(operand), type, text);
}

EvaluatorPtr Typing::require_time(Operand operand) const {
  const DataType type = operand.type() == TypeId::date ? TypeId::date : TypeId::timestamp;
  return require(std::move(operand), type);
}

DataType Typing::common_type(std::span<const Operand> operands, bool comparing) const {
  DataType common = TypeId::null;
  const Operand* witness = nullptr;  // An operand of the common type.
  for (const Operand& operand : operands) {
    if (operand.is_literal) continue;
    const DataType type = operand.type();
    auto both = wider(common, type);
    if (!both && (common == TypeId::json || type == TypeId::json)) {
      const DataType other = common == TypeId::json ? type : common;
      if (comparing || other == TypeId::string) both = other;
    }
    if (!both) {
      const bool string_for_time =
          std::min(common, type) == TypeId::string && is_time(std::max(common, type));
      origin_.refuse(operand.text,
                     fmt::format("cannot {} {} with {}", comparing ? "compare" : "mix",
                                 typed(*witness), typed(operand)),
                     string_for_time ? time_advice
                     : is_time(common) || is_time(type)
                         ? "write a date or time in single quotes, as '2024-03-10'"
                         : "give them one type with CAST or TRY_CAST");
    }
    common = *both;
    if (type == common) witness = &operand;
  }
  const bool has_literal = std::ranges::any_of(operands, &Operand::is_literal);
  return common == TypeId::null && has_literal ? TypeId::string : common;
}

Evaluators Typing::unify(Operands operands) const {
  const DataType type = common_type(operands, false);
  Evaluators nodes;
  for (Operand& operand : operands) {
    const Text text = operand.text;
    nodes.push_back(cast(std::move(operand), type, text));
  }
  return nodes;
}

Evaluators Typing::unify_to_compare(Operands operands) const {
  const DataType type = common_type(operands, true);
  Evaluators nodes;
  for (Operand& operand : operands) nodes.push_back(to_compare(std::move(operand), type));
  return nodes;
}

EvaluatorPtr Typing::to_compare(Operand operand, DataType type) const {
  const Text text = operand.text;
  const bool as_date =
      type == TypeId::timestamp &&
      (operand.is_literal ? !read_timestamp(literal_text(operand), Strictness::cast) &&
                                read_date(literal_text(operand), Strictness::cast)
                          : operand.type() == TypeId::date);
  if (!as_date) return cast(std::move(operand), type, text);
  return make_call(comparable_midnight(), text,
                   list_of(cast(std::move(operand), TypeId::date, text)));
}

EvaluatorPtr Typing::call(Text name, Text text, Operands arguments) const {
  std::vector<DataType> given;
  for (const Operand& argument : arguments) given.push_back(argument.type());

  const Function* best = nullptr;
  size_t fewest = SIZE_MAX;
  bool results_differ = false;
  for (const Function& function : overloads_of(name)) {
    const auto conversions = conversions_for(function, arguments);
    if (!conversions) continue;
    results_differ |= best && best->operation.result != function.operation.result;
    if (*conversions < fewest) {
      best = &function;
      fewest = *conversions;
    }
  }
  if (!best) {
    origin_.refuse(text,
                   fmt::format("{} cannot take {} in {}", name, signature(given), quote(text)),
                   advice_on_call(name, given));
  }

  Evaluators nodes;
  std::vector<std::optional<Text>> constants;
  for (size_t i = 0; i < arguments.size(); ++i) {
    nodes.push_back(require(std::move(arguments[i]), best->parameters[i]));
    const Vector* value = nodes.back()->constant();
    const bool known = value && value->type == TypeId::string && value->has_value(0);
    constants.push_back(known ? std::optional(value->at<Text>(0)) : std::nullopt);
  }
  try {
    Operation operation = best->prepare ? best->prepare(constants) : best->operation;
    // An argument that fits any type leaves the result's open too, if that depends on it.
    if (std::ranges::count(given, TypeId::null) > 0) {
      return make_null(results_differ ? TypeId::null : operation.result);
    }
    return make_call(std::move(operation), text, std::move(nodes));
  } catch (const Fault& fault) {
    origin_.refuse(text, fmt::format("wrong argument to {}", name), fault.what());
  }
}

}  // namespace swell::expr
