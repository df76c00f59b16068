// Arithmetic, and the functions of numbers.

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>

#include "expr/functions/function.hpp"

namespace swell::expr {
namespace {

// Each gives the wrapped result, and non-zero if it overflowed. Sums use sign bits because the
// compiler's own checks do not vectorise.
constexpr auto add = [](int64_t a, int64_t b, int64_t& out) {
  out = static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  return static_cast<uint64_t>((a ^ out) & (b ^ out)) >> 63;
};
constexpr auto minus = [](int64_t a, int64_t b, int64_t& out) {
  out = static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
  return static_cast<uint64_t>((a ^ b) & (a ^ out)) >> 63;
};
constexpr auto multiply = [](int64_t a, int64_t b, int64_t& out) {
  return uint64_t{__builtin_mul_overflow(a, b, &out)};
};

[[noreturn]] void overflow() { throw Fault("integer overflow"); }

template <class Step>
Operation on_integers(Step step) {
  const VectorFunction careful = by_row([step](int64_t a, int64_t b) {
    int64_t out = 0;
    if (step(a, b, out) != 0) overflow();
    return out;
  });
  return {TypeId::int64, by_sweep<int64_t, int64_t>(step, careful)};
}

template <class Operator>
Operation on_floats(Operator compute) {
  const auto step = [compute](double a, double b, double& out) {
    out = compute(a, b);
    return uint64_t{!(std::abs(out) <= std::numeric_limits<double>::max())};
  };
  const VectorFunction careful = by_row([compute](double a, double b) { return compute(a, b); });
  return {TypeId::float64, by_sweep<double, double>(step, careful), true};
}

int64_t negate(int64_t value) {
  if (value == INT64_MIN) overflow();
  return -value;
}

std::optional<int64_t> modulo(int64_t a, int64_t b) {
  if (b == 0) return std::nullopt;
  return b == -1 ? 0 : a % b;  // The least int64 over -1 would trap.
}

// Division is slow, so a constant divisor is multiplied by instead, which falls at most 1 short.
Vector modulo_of_rows(const Call& call) {
  const Vector& divisor = call.arguments[1];
  if (call.arguments[0].constant || !divisor.constant || !divisor.has_value(0) ||
      divisor.at<int64_t>(0) < 1)
    return by_row([](int64_t a, int64_t b) { return modulo(a, b); })(call);
  const auto by = static_cast<uint64_t>(divisor.at<int64_t>(0));
  const uint64_t inverse = UINT64_MAX / by;
  const auto* values = call.arguments[0].as<int64_t>();
  auto* out = call.work.allocate<int64_t>(call.rows);
  for (size_t i = 0, rows = call.rows; i < rows; ++i) {
    const auto bits = static_cast<uint64_t>(values[i]);
    const uint64_t size = values[i] < 0 ? -bits : bits;
    uint64_t rest = size - static_cast<uint64_t>(__uint128_t{size} * inverse >> 64) * by;
    rest = std::min(rest, rest - by);
    out[i] = static_cast<int64_t>(values[i] < 0 ? -rest : rest);
  }
  return {.values = out, .valid = joint_validity(call)};
}

int64_t round_integer(int64_t value, int64_t digits) {
  if (digits >= 0) return value;
  if (digits < -19) return 0;
  __int128_t unit = 1;
  for (; digits < 0; ++digits) unit *= 10;
  const __int128_t rounded = (value + (value < 0 ? -unit : unit) / 2) / unit * unit;
  if (rounded < INT64_MIN || rounded > INT64_MAX) overflow();
  return static_cast<int64_t>(rounded);
}

double round_float(double value, int64_t digits) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  const double size = std::abs(value);
  const double scaled = digits < 0 ? size / scale : size * scale;
  // 53.05 is held as a little less, and only looks like a tie once scaling has rounded it. That can
  // be told while the scale is exact, which it is up to 1e22.
  const bool false_tie = scaled - std::floor(scaled) == 0.5 && scale <= 1e22 &&
                         (digits < 0 ? size < scaled * scale : std::fma(size, scale, -scaled) < 0);
  const double whole = std::copysign(false_tie ? std::floor(scaled) : std::round(scaled), value);
  const double rounded = digits < 0 ? whole * scale : whole / scale;
  if (std::isfinite(rounded)) return rounded;
  return digits < 0 ? 0 : value;
}

}  // namespace

Functions number_functions() {
  using enum TypeId;
  const VectorFunction same = [](const Call& call) { return call.arguments[0]; };
  return {
      {"+", {int64, int64}, on_integers(add)},
      {"-", {int64, int64}, on_integers(minus)},
      {"*", {int64, int64}, on_integers(multiply)},
      {"%", {int64, int64}, {int64, modulo_of_rows}},
      {"+", {float64, float64}, on_floats(std::plus())},
      {"-", {float64, float64}, on_floats(std::minus())},
      {"*", {float64, float64}, on_floats(std::multiplies())},
      {"/", {float64, float64}, on_floats(std::divides())},
      {"%", {float64, float64}, {float64, by_row([](double a, double b) {
                                   return std::fmod(a, b);
                                 })}},
      {"+", {int64}, {int64, same}},
      {"+", {float64}, {float64, same}},
      {"-", {int64}, {int64, by_row([](int64_t a) { return negate(a); })}},
      {"-", {float64}, {float64, by_row([](double a) { return -a; })}},
      {"abs", {int64}, {int64, by_row([](int64_t a) { return a < 0 ? negate(a) : a; })}},
      {"abs", {float64}, {float64, by_row([](double a) { return std::abs(a); })}},
      {"round", {int64}, {int64, same}},
      {"round", {float64}, {float64, by_row([](double a) { return std::round(a); })}},
      {"round", {int64, int64}, {int64, by_row(round_integer)}},
      {"round", {float64, int64}, {float64, by_row(round_float)}},
      {"floor", {float64}, {float64, by_row([](double a) { return std::floor(a); })}},
      {"ceil", {float64}, {float64, by_row([](double a) { return std::ceil(a); })}},
      {"sqrt", {float64}, {float64, by_row([](double a) { return std::sqrt(a); })}},
      {"ln", {float64}, {float64, by_row([](double a) { return std::log(a); })}},
      {"pow", {float64, float64}, {float64, by_row([](double a, double b) {
                                     return std::pow(a, b);
                                   })}},
  };
}

}  // namespace swell::expr
