#include "expr/functions/function.hpp"

#include <fmt/format.h>

#include "expr/functions/families.hpp"

namespace swell::expr {

std::optional<Text> CallSite::text(size_t argument) const {
  const Vector* value = constants[argument];
  const bool known = value && value->type == TypeId::string && value->has_value(0);
  return known ? std::optional(value->at<Text>(0)) : std::nullopt;
}

Text CallSite::required_text(size_t argument, Text what) const {
  if (const auto value = text(argument)) return *value;
  throw Fault(fmt::format("{} must be a string in quotes", what));
}

Datum CallSite::required(size_t argument, Text what) const {
  if (constants[argument] && constants[argument]->has_value(0))
    return constants[argument]->datum(0);
  throw Fault(fmt::format("{} must be a constant, and not null", what));
}

Function& Function::is(unsigned more_traits) {
  traits |= more_traits;
  return *this;
}

Function& Function::takes(std::vector<DataType> types, Operation operation) {
  overloads.push_back({std::move(types), std::move(operation)});
  return *this;
}

Function& Function::takes(std::vector<DataType> types, DataType result, VectorFunction kernel) {
  return takes(std::move(types), {result, std::move(kernel)});
}

Function& Function::prepares(std::vector<DataType> types, Prepare prepare) {
  overloads.push_back({.parameters = std::move(types), .prepare = std::move(prepare)});
  return *this;
}

Function& Function::accumulates(std::vector<DataType> types, Accumulate accumulate) {
  overloads.push_back({.parameters = std::move(types), .accumulate = std::move(accumulate)});
  return is(aggregate | sees_nulls);
}

Function& FunctionRegistry::add(Text usage, Text help, Text example, Text answer) {
  const size_t bracket = std::min(usage.find('('), usage.size());
  Function& function = *functions_.emplace_back(
      new Function{family_, {}, usage.substr(bracket), help, example, answer});
  for (size_t start = 0; start < bracket;) {
    const size_t end = std::min(usage.find(' ', start), bracket);
    by_name_[function.names.emplace_back(usage.substr(start, end - start))] = &function;
    start = end + 1;
  }
  return function;
}

Function& FunctionRegistry::operator[](Text name) {
  Function*& function = by_name_[std::string(name)];
  if (!function)
    function =
        functions_.emplace_back(new Function{family_, {std::string(name)}, "", "", "", ""}).get();
  return *function;
}

const Function* FunctionRegistry::find(Text name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

std::vector<const Function*> FunctionRegistry::documented() const {
  std::vector<const Function*> all;
  for (const auto& function : functions_) {
    if (!function->help.empty()) all.push_back(function.get());
  }
  return all;
}

const FunctionRegistry& functions() {
  static const FunctionRegistry registry = [] {
    FunctionRegistry all;
    const auto add = [&](Text family, auto... parts) {
      all.begin_family(family);
      (parts(all), ...);
    };
    add("Nulls and choices", add_choice_functions);
    add("Numbers", add_number_functions, add_decimal_functions);
    add("Text", add_text_functions, add_formatting_functions, add_like_functions);
    add("Regular expressions", add_regexp_functions);
    add("Encodings and hashes", add_encoding_functions);
    add("Time", add_calendar_functions, add_time_arithmetic, add_time_text_functions);
    add("Lists and structs", add_list_functions, add_struct_functions);
    add("JSON", add_json_functions);
    add("Aggregates", add_total_aggregates, add_picking_aggregates, add_list_aggregates,
        add_quantile_aggregates, add_approximate_aggregates);
    return all;
  }();
  return registry;
}

const Function* find_function(Text name, const Origin& origin) {
  if (!name.starts_with(Externals::function_prefix)) return functions().find(name);
  return origin.externals()
      .functions.find(name.substr(Externals::function_prefix.size()))
      ->second.get();
}

}  // namespace swell::expr
