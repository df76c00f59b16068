// A vector's values as text, for casts and for error messages.
#pragma once

#include <string>

#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "expr/evaluate/vector.hpp"

namespace swell::expr {

// As SQL writes a value, which for floats and timestamps is not quite as sinks do.
template <class T>
void append_value(std::string& out, DataType type, T value) {
  const size_t start = out.size();
  if constexpr (std::is_same_v<T, Text>) {
    out += value;
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    out += value != 0 ? "true" : "false";
  } else if constexpr (std::is_same_v<T, double>) {
    append_float64(out, value);
    if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
  } else if (type == TypeId::int64) {
    append_int64(out, value);
  } else if (type == TypeId::date) {
    append_date(out, value);
  } else {
    append_timestamp(out, value);
    out[out.rfind('T')] = ' ';
    out.pop_back();
  }
}

// One value, for an error message.
inline std::string describe(const Vector& vector, size_t row) {
  if (!vector.has_value(row)) return "NULL";
  if (is_text(vector.type)) return quote(vector.at<Text>(row));
  std::string out;
  visit_layout(vector.type.layout(),
               [&]<class T>(T) { append_value(out, vector.type, vector.at<T>(row)); });
  return out;
}

}  // namespace swell::expr
