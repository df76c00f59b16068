// A kernel computes one operation for many rows. These templates make one from a function of a
// single row, which the compiler inlines into the loop.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "data/limits.hpp"
#include "data/simd.hpp"
#include "expr/evaluate/vector.hpp"

namespace swell::expr {

struct Call {
  std::span<const Vector> arguments;
  size_t rows;  // At least 1, and exactly 1 if every argument is constant.
  Workspace& work;
};

// The caller sets the type of the result.
using VectorFunction = std::function<Vector(const Call&)>;

struct Operation {
  DataType result = TypeId::null;
  VectorFunction apply = {};
  // It cannot fail, and computing a row that is not wanted costs less than leaving it out.
  bool cheap = false;
  bool varies = false;  // The same arguments may give another result later.
};

// What a kernel throws for a row that it cannot compute. Its caller adds the expression and values.
struct Fault : std::runtime_error {
  explicit Fault(const std::string& reason, size_t at = 0) : runtime_error(reason), row(at) {}
  size_t row;
};

// What becomes of such a row in a function that has a `try` form.
enum class OnFailure { fault, null };

// Throws Fault if a string may not be this long.
[[noreturn]] void refuse_length(size_t row);
inline void check_length(size_t bytes, size_t row = 0) {
  if (bytes > max_row_bytes) refuse_length(row);
}

// Where no argument is null; absent if that is everywhere.
const uint8_t* joint_validity(const Call& call);

inline bool has_null(const Call& call, size_t row) {
  return !std::ranges::all_of(call.arguments,
                              [row](const Vector& argument) { return argument.has_value(row); });
}

// Calls `compute(row)` for every row, and tells a Fault which row it is of.
void for_each_row(const Call& call, auto compute) {
  size_t row = 0;
  try {
    for (; row < call.rows; ++row) compute(row);
  } catch (Fault& fault) {
    fault.row = row;
    throw;
  }
}

// A row function returns this for text that it has made, usually in blank_draft().
struct NewText {
  Text text;
};
// An empty string that keeps its capacity from row to row.
std::string& blank_draft();

// How a row function's types are held in a vector, and whether a result counts as a value.
template <class T>
struct Stored {
  using As = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
  static constexpr bool nullable = std::is_same_v<T, double>;

  static bool put(T value, As& slot, Workspace& /*work*/) {
    if constexpr (nullable) {
      if (!std::isfinite(value)) return false;
    }
    slot = value;
    return true;
  }
};

template <>
struct Stored<NewText> {
  using As = Text;
  static constexpr bool nullable = false;

  static bool put(NewText value, Text& slot, Workspace& work);
};

template <class T>
struct Stored<std::optional<T>> {
  using As = typename Stored<T>::As;
  static constexpr bool nullable = true;

  static bool put(const std::optional<T>& value, As& slot, Workspace& work) {
    return value && Stored<T>::put(*value, slot, work);
  }
};

template <class Result, class... Parameters, size_t... Index>
Vector loop_over_rows(const Call& call, auto& function, std::function<Result(Parameters...)>*,
                      std::index_sequence<Index...>) {
  using Out = Stored<Result>;
  const size_t rows = call.rows;
  const Vector arguments[] = {call.arguments[Index]...};
  const uint8_t* wanted = joint_validity(call);
  auto* values = call.work.filled(rows, typename Out::As{});
  uint8_t* valid = Out::nullable ? call.work.filled<uint8_t>(rows, 0) : nullptr;
  size_t row = 0;
  try {
    for (; row < rows; ++row) {
      if (wanted && wanted[row] == 0) continue;
      const bool has_value =
          Out::put(function(arguments[Index].template at<typename Stored<Parameters>::As>(row)...),
                   values[row], call.work);
      if constexpr (Out::nullable) valid[row] = has_value;
    }
  } catch (Fault& fault) {
    fault.row = row;
    throw;
  }
  return {.values = values, .valid = Out::nullable ? valid : wanted};
}

template <class Result, class... Parameters>
constexpr auto indices_of(std::function<Result(Parameters...)>*) {
  return std::index_sequence_for<Parameters...>();
}

// Calls `function` on each row that has no null argument, and gives null for the others, for
// std::nullopt and for a number that is not finite. The function may throw Fault.
template <class Function>
VectorFunction by_row(Function function) {
  return [function](const Call& call) mutable {
    constexpr decltype(std::function(function))* signature = nullptr;
    return loop_over_rows(call, function, signature, indices_of(signature));
  };
}

// For a row function that takes any number of arguments of any types: `function(call, row, out)`
// appends the bytes of that row's result, or returns false for null. It sees null arguments too.
using RowAppender = std::function<bool(const Call&, size_t, std::string&)>;
VectorFunction by_appending(RowAppender function);

template <class In, class Out, class Step>
SWELL_SIMD bool sweep_rows(const Vector& left, const Vector& right, size_t rows,
                           Out* __restrict out, Step step) {
  const In* a = left.as<In>();
  const In* b = right.as<In>();
  uint64_t trouble = 0;
  if (right.constant) {
    const In only = b[0];
    for (size_t i = 0; i < rows; ++i) trouble |= step(a[i], only, out[i]);
  } else if (left.constant) {
    const In only = a[0];
    for (size_t i = 0; i < rows; ++i) trouble |= step(only, b[i], out[i]);
  } else {
    for (size_t i = 0; i < rows; ++i) trouble |= step(a[i], b[i], out[i]);
  }
  return trouble == 0;
}

// A loop over two arguments with no branch, which therefore vectorises. `step(a, b, out)` runs
// under nulls too, and returns non-zero if `out` is no good; `careful` then does the call again.
template <class In, class Out, class Step>
VectorFunction by_sweep(Step step, const VectorFunction& careful = {}) {
  return [step, careful](const Call& call) {
    Out* out = call.work.allocate<Out>(call.rows);
    const bool good = sweep_rows<In>(call.arguments[0], call.arguments[1], call.rows, out, step);
    return good ? Vector{.values = out, .valid = joint_validity(call)} : careful(call);
  };
}

}  // namespace swell::expr
