#include "expr/bind/overloads.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/limits.hpp"
#include "data/suggestion.hpp"

namespace swell::expr {

namespace {

bool is_generic(DataType parameter) {
  return parameter == any_type || parameter == any_list || parameter == any_struct ||
         parameter == TypeId::decimal;
}

std::string signature(std::span<const DataType> types, Text for_null) {
  std::string list;
  for (const DataType type : types)
    list.append(list.empty() ? "" : ", ").append(type == TypeId::null ? for_null : name_of(type));
  return "(" + list + ")";
}

class Resolution {
 public:
  Resolution(const Typing& typing, Text name, Text text, Operands given)
      : typing_(typing),
        name_(name),
        text_(text),
        function_(*find_function(name, typing.origin())),
        arguments_(std::move(given)) {
    if (function_.has(Function::unifies)) unify();
    if (!function_.has(Function::aggregate)) prefer_decimals_if_taken();
    for (const Operand& argument : arguments_) given_.push_back(argument.type());
    choose();
    convert_to_parameters();
  }

  EvaluatorPtr call() {
    const auto failing = std::ranges::find_if(arguments_, &Operand::fails);
    if (failing != arguments_.end())
      return typing_.convert(std::move(*failing), chosen_->operation.result);
    const bool gives_null =
        !function_.has(Function::sees_nulls) && std::ranges::count(given_, TypeId::null) > 0;
    if (gives_null && std::ranges::count(site_.types, TypeId::null) > 0)
      return make_null(chosen_->operation.result);
    Operation operation = chosen_->prepare ? refusing(chosen_->prepare) : chosen_->operation;
    // An argument that fits any type leaves the result's open too, if that depends on it.
    if (gives_null) return make_null(results_differ_ ? TypeId::null : operation.result);
    if (depth_of(operation.result) > max_nesting) {
      typing_.origin().refuse(text_, "too much nesting",
                              fmt::format("the limit is {} levels", max_nesting));
    }
    Evaluators nodes;
    for (size_t i = 0; i < site_.types.size(); ++i)
      nodes.push_back(typing_.convert(std::move(arguments_[i]), site_.types[i]));
    return make_call(std::move(operation), text_, std::move(nodes));
  }

  AccumulatorPtr aggregate(CallSite& site) {
    site_.distinct = site.distinct;
    site_.order = site.order;
    site_.upkeep = site.upkeep;
    AccumulatorPtr blank = refusing(chosen_->accumulate);
    for (size_t i = 0; i < site_.types.size(); ++i)
      typing_.convert(std::move(arguments_[i]), site_.types[i]);
    site = {.types = site_.types, .distinct = site_.distinct, .order = site_.order};
    return blank;
  }

 private:
  void unify() {
    for (EvaluatorPtr& node : typing_.unify(std::exchange(arguments_, {})))
      arguments_.push_back({std::move(node), text_});
  }

  // So that the 2 of round(price, 2) stays an integer.
  void prefer_decimals_if_taken() {
    const auto takes_two = [](const Overload& overload) {
      return std::ranges::count(overload.parameters, TypeId::decimal) == 2;
    };
    if (std::ranges::any_of(function_.overloads, takes_two)) prefer_decimals(arguments_);
  }

  static DataType parameter_of(const Overload& overload, size_t argument) {
    return overload.parameters[std::min(argument, overload.parameters.size() - 1)];
  }

  // What the argument becomes for that parameter, or nothing if it does not fit.
  std::optional<DataType> type_for(const Operand& argument, DataType parameter) const {
    const DataType type = argument.type();
    if (!is_generic(parameter))
      return fits(argument, parameter) ? std::optional(parameter) : std::nullopt;
    if (parameter == any_type || type == TypeId::null || type.id == parameter.id) return type;
    if (parameter == any_list && type == TypeId::json) return DataType::list_of(type);
    if (parameter == TypeId::decimal && type == TypeId::int64 &&
        std::ranges::any_of(given_, is_decimal))
      return int64_as_decimal;
    return std::nullopt;
  }

  std::optional<size_t> conversions_for(const Overload& overload) const {
    const size_t count = overload.parameters.size();
    if (function_.has(Function::variadic) ? arguments_.size() + 1 < count
                                          : arguments_.size() != count)
      return std::nullopt;
    size_t conversions = 0;
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const auto type = type_for(arguments_[i], parameter_of(overload, i));
      if (!type) return std::nullopt;
      conversions += *type == given_[i] && *type != TypeId::null ? 0 : 1;
    }
    return conversions;
  }

  void choose() {
    size_t fewest = SIZE_MAX;
    for (const Overload& overload : function_.overloads) {
      const auto conversions = conversions_for(overload);
      if (!conversions) continue;
      results_differ_ |=
          chosen_ && !overload.prepare && chosen_->operation.result != overload.operation.result;
      if (*conversions < fewest) {
        chosen_ = &overload;
        fewest = *conversions;
      }
    }
    if (chosen_) return;
    typing_.origin().refuse(
        text_,
        fmt::format("{} cannot take {} in {}", name_, signature(given_, "null"), quote(text_)),
        advice());
  }

  std::string advice() const {
    if ((name_ == "+" || name_ == "-") && std::ranges::any_of(given_, is_timestamp) &&
        std::ranges::any_of(given_, is_number))
      return "a timestamp moves by an interval, such as INTERVAL '5' MINUTE";
    if (name_ == ".") return "only a struct or a json value has members";
    std::string expected;
    Text hint;
    for (const Overload& overload : function_.overloads) {
      if (std::ranges::count(overload.parameters, TypeId::timestamp_us) > 0) continue;
      expected += (expected.empty() ? "expected " : " or ") + signature(overload.parameters, "any");
      for (size_t i = 0; i < std::min(given_.size(), overload.parameters.size()); ++i) {
        if (given_[i] == TypeId::string && is_moment(overload.parameters[i])) hint = time_advice;
        if (is_text(given_[i]) && is_number(overload.parameters[i]) && hint.empty())
          hint = "for a number, convert it with CAST or TRY_CAST";
      }
    }
    return hint.empty() ? expected : fmt::format("{}; {}", expected, hint);
  }

  void convert_to_parameters() {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      Operand& argument = arguments_[i];
      const DataType type = *type_for(argument, parameter_of(*chosen_, i));
      const Text text = argument.text;
      const bool fails = argument.fails;
      if (type != argument.type()) argument = {typing_.convert(std::move(argument), type), text};
      argument.fails = fails;
      site_.types.push_back(type);
      site_.constants.push_back(argument.node->constant());
      site_.literals.push_back(argument.is_literal);
    }
  }

  template <class Make>
  Make::result_type refusing(const Make& make) try {
    return make(site_);
  } catch (const Fault& fault) {
    const std::string what = name_ == "." || name_ == "[]" ? "" : fmt::format("to {} ", name_);
    typing_.origin().refuse(text_, "wrong argument " + what + "in " + quote(text_), fault.what());
  }

  const Typing& typing_;
  Text name_;
  Text text_;
  const Function& function_;
  Operands arguments_;
  std::vector<DataType> given_;  // Their types before any conversion.
  const Overload* chosen_ = nullptr;
  bool results_differ_ = false;  // Among the overloads that fit.
  CallSite site_;
};

}  // namespace

EvaluatorPtr bind_call(const Typing& typing, Text name, Text text, Operands arguments) {
  return Resolution(typing, name, text, std::move(arguments)).call();
}

AccumulatorPtr bind_aggregate(const Typing& typing, Text name, Text text, Operands arguments,
                              CallSite& site) {
  return Resolution(typing, name, text, std::move(arguments)).aggregate(site);
}

}  // namespace swell::expr
