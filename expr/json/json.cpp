#include "expr/json/json.hpp"

#include <algorithm>
#include <new>
#include <string>

#include <simdjson.h>

#include "data/json_view.hpp"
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

bool is_json(Text text) { return !parse(text).error() || long_integer(text); }

Operation json_as_text() {
  return {TypeId::string, [](const Call& call) {
            const auto unquote = [&call](Text text) {
              const JsonView json(text);
              std::string& unescaped = blank_draft();
              const Text characters =
                  json.kind() == JsonView::Kind::string ? json.as_text(unescaped) : text;
              return unescaped.empty() ? characters : call.work.copy(characters);
            };
            Text* values = call.work.filled(call.rows, Text());
            for (size_t row = 0; row < call.rows; ++row) {
              if (!has_null(call, row)) values[row] = unquote(call.arguments[0].at<Text>(row));
            }
            return Vector{.values = values, .valid = call.arguments[0].valid};
          }};
}

}  // namespace swell::expr
