// Arithmetic, and the functions of numbers.

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>

#include "data/decimal.hpp"
#include "expr/functions/families.hpp"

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

Vector unchanged(const Call& call) { return call.arguments[0]; }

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
  if (std::isfinite(rounded)) return rounded + 0.0;  // Not -0.
  return digits < 0 ? 0 : value;
}

std::optional<int64_t> quotient(int64_t a, int64_t b) {
  if (b == 0) return std::nullopt;
  return b == -1 ? negate(a) : a / b;
}

int64_t truncate_integer(int64_t value, int64_t digits) {
  if (digits >= 0) return value;
  return digits < -18
             ? 0
             : value - value % static_cast<int64_t>(power_of_ten(static_cast<int>(-digits)));
}

double truncate_float(double value, int64_t digits) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  const double cut =
      digits < 0 ? std::trunc(value / scale) * scale : std::trunc(value * scale) / scale;
  return std::isfinite(cut) ? cut : value;
}

int64_t shift_left(int64_t value, int64_t bits) {
  if (value < 0 || bits < 0) throw Fault("a negative number in a left shift");
  if (value != 0 && (bits > 62 || value > INT64_MAX >> bits)) overflow();
  return value == 0 ? 0 : value << bits;
}

int64_t shift_right(int64_t value, int64_t bits) {
  return bits < 0 || bits > 63 ? 0 : value >> bits;
}

// Functions of the same signature share one loop, which calls them by pointer.
VectorFunction on_float(double (*function)(double)) { return by_row(function); }
VectorFunction on_two_floats(double (*function)(double, double)) { return by_row(function); }
VectorFunction on_two_integers(int64_t (*function)(int64_t, int64_t)) { return by_row(function); }

// Adding zero turns -0, as of ceil(-0.5), into 0.
template <double (*Round)(double)>
double rounded_by(double value) {
  return Round(value) + 0.0;
}

void add_arithmetic(FunctionRegistry& all) {
  using enum TypeId;
  const std::vector<DataType> integers{int64, int64};
  const std::vector<DataType> floats{float64, float64};
  all["+"]
      .takes(integers, on_integers(add))
      .takes(floats, on_floats(std::plus()))
      .takes({int64}, int64, unchanged)
      .takes({float64}, float64, unchanged);
  all["-"]
      .takes(integers, on_integers(minus))
      .takes(floats, on_floats(std::minus()))
      .takes({int64}, int64, by_row([](int64_t a) { return negate(a); }))
      .takes({float64}, float64, by_row([](double a) { return -a; }));
  all["*"].takes(integers, on_integers(multiply)).takes(floats, on_floats(std::multiplies()));
  const Operation division = on_floats(std::divides());
  all["/"].takes(floats, division);
  all["//"].takes(integers, int64, by_row(quotient)).takes(floats, division);
  all.add("mod(a, b)", "The remainder, with the sign of `a`. Also `a % b`.", "mod(-7, 3)", "-1");
  for (const Text name : {"%", "mod"})
    all[name]
        .takes(integers, int64, modulo_of_rows)
        .takes(floats, float64, on_two_floats(std::fmod));
  all.add("pow power(x, y)", "`x` to the power of `y`. Also `x ^ y`.", "2 ^ 10", "1024.0");
  for (const Text name : {"^", "pow"}) all[name].takes(floats, float64, on_two_floats(std::pow));

  all["&"].takes(integers, int64, on_two_integers([](int64_t a, int64_t b) { return a & b; }));
  all["|"].takes(integers, int64, on_two_integers([](int64_t a, int64_t b) { return a | b; }));
  all["<<"].takes(integers, int64, on_two_integers(shift_left));
  all[">>"].takes(integers, int64, on_two_integers(shift_right));
  all["~"].takes({int64}, int64, by_row([](int64_t a) { return ~a; }));
  all.add("xor(a, b)", "The bits that are set in just one of two integers", "xor(5, 3)", "6")
      .takes(integers, int64, on_two_integers([](int64_t a, int64_t b) { return a ^ b; }));
}

}  // namespace

void add_number_functions(FunctionRegistry& all) {
  using enum TypeId;
  using std::numbers::pi;
  add_arithmetic(all);
  all.add("abs(x)", "Without its sign", "abs(-3)", "3")
      .takes({int64}, int64, by_row([](int64_t a) { return a < 0 ? negate(a) : a; }))
      .takes({float64}, float64, by_row([](double a) { return std::abs(a); }));
  all.add("sign(x)", "-1, 0 or 1", "sign(-2.5)", "-1").takes({float64}, int64, by_row([](double a) {
                                                               return int64_t{a > 0} -
                                                                      int64_t{a < 0};
                                                             }));
  all.add("round(x[, digits])", "To the nearest, and a tie away from zero",
          "round(2.345::decimal(5, 3), 2)", "2.35")
      .takes({int64}, int64, unchanged)
      .takes({float64}, float64, on_float(rounded_by<std::round>))
      .takes({int64, int64}, int64, on_two_integers(round_integer))
      .takes({float64, int64}, float64, by_row(round_float));
  all.add("trunc(x[, digits])", "Towards zero", "trunc(-2.7e0)", "-2.0")
      .takes({int64}, int64, unchanged)
      .takes({float64}, float64, on_float(rounded_by<std::trunc>))
      .takes({int64, int64}, int64, on_two_integers(truncate_integer))
      .takes({float64, int64}, float64, by_row(truncate_float));

  const auto of_float = [&](double (*function)(double), Text usage, Text help, Text example,
                            Text answer) -> Function& {
    return all.add(usage, help, example, answer).takes({float64}, float64, on_float(function));
  };
  of_float(rounded_by<std::floor>, "floor(x)", "Rounded down", "floor(-2.5e0)", "-3.0");
  of_float(rounded_by<std::ceil>, "ceil ceiling(x)", "Rounded up", "ceil(2.1e0)", "3.0");
  of_float(std::sqrt, "sqrt(x)", "The square root", "sqrt(9)", "3.0");
  of_float(std::exp, "exp(x)", "e to the power of `x`", "exp(0)", "1.0");
  of_float(std::log, "ln(x)", "The natural logarithm", "ln(1)", "0.0");
  of_float(std::log10, "log([base, ]x)", "The logarithm to that base, or to 10", "log(2, 8)", "3.0")
      .takes({float64, float64}, float64,
             on_two_floats([](double base, double x) { return std::log10(x) / std::log10(base); }));
  of_float(std::log2, "log2(x)", "The logarithm to the base 2", "log2(1024)", "10.0");
  of_float(std::log10, "log10(x)", "The logarithm to the base 10", "log10(1000)", "3.0");
  of_float(std::sin, "sin(x)", "The sine of radians", "sin(pi() / 2)", "1.0");
  of_float(std::cos, "cos(x)", "The cosine", "cos(0)", "1.0");
  of_float(std::tan, "tan(x)", "The tangent", "tan(0)", "0.0");
  of_float(std::asin, "asin(x)", "The inverse sine", "degrees(asin(1))", "90.0");
  of_float(std::acos, "acos(x)", "The inverse cosine", "acos(1)", "0.0");
  of_float(std::atan, "atan(x)", "The inverse tangent", "degrees(atan(1))", "45.0");
  all.add("atan2(y, x)", "The angle of a point", "degrees(atan2(1, 0))", "90.0")
      .takes({float64, float64}, float64, on_two_floats(std::atan2));
  of_float([](double x) { return x * (pi / 180); }, "radians(x)", "Degrees as radians",
           "radians(180)", "3.141592653589793");
  of_float([](double x) { return x * (180 / pi); }, "degrees(x)", "Radians as degrees",
           "degrees(pi())", "180.0");
  all.add("pi()", "π", "pi()", "3.141592653589793").takes({}, float64, [](const Call& call) {
    return Vector{.values = call.work.filled(call.rows, pi)};
  });
}

}  // namespace swell::expr
