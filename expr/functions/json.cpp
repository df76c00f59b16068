#include "expr/functions/json.hpp"

#include <algorithm>
#include <new>
#include <string>

#include <simdjson.h>

#include "data/limits.hpp"
#include "data/spelling.hpp"

namespace swell::expr {
namespace {

simdjson::simdjson_result<simdjson::dom::element> parse(Text text) {
  thread_local simdjson::dom::parser parser;
  thread_local std::string padded;
  if (parser.max_depth() != max_nesting + 1 && parser.allocate(0, max_nesting + 1)) {
    throw std::bad_alloc();
  }
  padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  return parser.parse(padded.data(), text.size(), false);
}

// The parser refuses an integer past 64 bits, which is still good JSON.
std::optional<double> long_integer(Text text) {
  const Text digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.starts_with('0') || !std::ranges::all_of(digits, is_digit)) return std::nullopt;
  return parse_float64(text);
}

}  // namespace

std::optional<JsonScalar> read_json_scalar(Text text) {
  simdjson::dom::element element;
  if (parse(text).get(element)) return long_integer(text);
  if (element.is_null()) return nullptr;
  if (element.is_bool()) return element.get_bool().value_unsafe();
  if (element.is_int64()) return element.get_int64().value_unsafe();
  if (element.is_number()) return element.get_double().value_unsafe();
  if (element.is_string()) return element.get_string().value_unsafe();
  return std::nullopt;
}

bool is_json(Text text) { return !parse(text).error() || long_integer(text); }

}  // namespace swell::expr
