#include "expr/functions/cast.hpp"

#include <algorithm>
#include <cmath>
#include <variant>

#include "data/reading.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "expr/evaluate/value_text.hpp"
#include "expr/functions/json.hpp"

namespace swell::expr {
namespace {

VectorFunction writer(DataType from, DataType to) {
  const Text mark =
      to == TypeId::json && (from == TypeId::date || from == TypeId::timestamp) ? "\"" : "";
  return visit_layout(from.layout(), [&]<class T>(T) {
    return by_row([from, mark](T value) {
      std::string& out = blank_draft().append(mark);
      append_value(out, from, value);
      return NewText{out.append(mark)};
    });
  });
}

// A target converts a bool, a number or a string, or gives nothing.

struct ToBool {
  std::optional<bool> operator()(Text text) const { return read_bool(text, Strictness::cast); }
  std::optional<bool> operator()(auto number) const { return number != 0; }
};

struct ToInt64 {
  std::optional<int64_t> operator()(Text text) const { return read_int64(text, Strictness::cast); }
  std::optional<int64_t> operator()(auto whole) const { return whole; }
  std::optional<int64_t> operator()(double number) const {
    if (number >= -0x1p63 && number < 0x1p63) return std::llrint(number);
    return std::nullopt;
  }
};

struct ToFloat64 {
  std::optional<double> operator()(Text text) const { return read_float64(text, Strictness::cast); }
  std::optional<double> operator()(auto number) const { return static_cast<double>(number); }
};

template <auto Read>
struct ToTime {
  std::optional<int64_t> operator()(Text text) const { return Read(text, Strictness::cast, {}); }
  std::optional<int64_t> operator()(auto /*number*/) const { return std::nullopt; }
};

// Line breaks in well-formed JSON can only be spaces between its tokens.
std::optional<NewText> to_json(Text text) {
  if (!is_json(text)) return std::nullopt;
  std::string& out = blank_draft().append(text);
  std::ranges::replace_if(out, is_space, ' ');
  return NewText{out};
}

// Passes on a converted value, or deals with the lack of one.
struct Check {
  DataType to;
  OnFailure on_failure;

  template <class T>
  std::optional<T> operator()(std::optional<T> converted) const {
    if (converted || on_failure == OnFailure::null) return converted;
    throw Fault("a value that cannot be cast to " + std::string(name_of(to)));
  }
};

template <class Target>
VectorFunction reader(DataType from, Check check, Target target) {
  using Result = decltype(target(Text()));
  if (from == TypeId::json) {
    return by_row([check, target](Text text) {
      const auto scalar = read_json_scalar(text);
      if (!scalar) return check(Result());
      const auto convert = [&]<class T>(T value) {
        if constexpr (std::is_null_pointer_v<T>) {
          return Result();
        } else {
          return check(target(value));
        }
      };
      return std::visit(convert, *scalar);
    });
  }
  return visit_layout(from.layout(), [&]<class T>(T) {
    return by_row([check, target](T value) { return check(target(value)); });
  });
}

Vector widen_integers(const Call& call) {
  const Vector& from = call.arguments[0];
  auto* values = call.work.allocate<double>(call.rows);
  std::ranges::transform(std::span(from.as<int64_t>(), call.rows), values,
                         [](int64_t value) { return static_cast<double>(value); });
  return {.values = values, .valid = from.valid};
}

// Empty if there is none.
VectorFunction converter(DataType from, DataType to, Check check) {
  using enum TypeId;
  if (from == json && to == string) return [](const Call& call) { return call.arguments[0]; };
  if (from == string && to == json)
    return by_row([check](Text text) { return check(to_json(text)); });
  if (is_text(to)) return writer(from, to);
  if (from == date && to == timestamp) {
    return by_row([check](int64_t days) { return check(midnight_of(days)); });
  }
  if (from == timestamp && to == date) {
    return by_row([](int64_t ns) { return floor_divide(ns, ns_per_day); });
  }
  if (from == date || from == timestamp) return {};
  if (to == boolean) return reader(from, check, ToBool());
  if (to == int64) return reader(from, check, ToInt64());
  if (to == float64) return reader(from, check, ToFloat64());
  if (!is_text(from)) return {};
  return to == date ? reader(from, check, ToTime<read_date>())
                    : reader(from, check, ToTime<read_timestamp>());
}

}  // namespace

std::optional<Operation> conversion(DataType from, DataType to, OnFailure on_failure) {
  if (from == TypeId::int64 && to == TypeId::float64) return Operation{to, widen_integers, true};
  VectorFunction kernel = converter(from, to, {to, on_failure});
  if (!kernel) return std::nullopt;
  return Operation{to, std::move(kernel)};
}

Operation exact_float64() {
  return {TypeId::float64, by_row([](int64_t value) {
            const auto widened = static_cast<double>(value);
            if (ToInt64()(widened) != value) throw Fault("an integer that float64 would round");
            return widened;
          })};
}

std::optional<DataType> wider(DataType a, DataType b) {
  if (a > b) std::swap(a, b);
  const bool widens = a == b || a == TypeId::null || (a == TypeId::int64 && b == TypeId::float64) ||
                      (a == TypeId::date && b == TypeId::timestamp);
  return widens ? std::optional(b) : std::nullopt;
}

}  // namespace swell::expr
