// Arithmetic on decimals, with DuckDB's result types.
#include <algorithm>

#include "data/decimal.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {

namespace {

[[noreturn, gnu::cold]] void overflow(DataType type) {
  throw Fault("an overflow of " + name_of(type));
}

// A result stays within 64 bits if its arguments did, even where that may overflow.
DataType result_type(const CallSite& site, int precision, int scale) {
  const bool stays_narrow =
      std::max(site.types[0].precision, site.types[1].precision) <= max_int64_precision &&
      scale < max_int64_precision;
  return DataType::decimal(std::min(precision, stays_narrow ? max_int64_precision : max_precision),
                           scale);
}

// `compute(a, b, out)` is true if it overflowed its integers.
template <class Compute>
Operation checked(DataType type, Compute compute) {
  const auto careful = [type, compute]<class T>(T) {
    return by_row([type, compute, limit = power_of_ten(type.precision)](T a, T b) {
      __int128_t out = 0;
      if (compute(__int128_t{a}, __int128_t{b}, out) || out >= limit || out <= -limit)
        overflow(type);
      return static_cast<T>(out);
    });
  };
  if (type.layout() == Layout::int128) return {type, careful(Int128{})};
  const auto step = [compute, limit = static_cast<int64_t>(power_of_ten(type.precision))](
                        int64_t a, int64_t b, int64_t& out) {
    const bool wrapped = compute(a, b, out);
    return uint64_t{wrapped} | uint64_t{out >= limit} | uint64_t{out <= -limit};
  };
  return {type, by_sweep<int64_t, int64_t>(step, careful(int64_t{}))};
}

// The precision of the type that holds both arguments, with `carry` digits more.
int common_precision(const CallSite& site, int carry) {
  const auto [a, b] = std::pair(site.types[0], site.types[1]);
  return std::max(a.precision - a.scale, b.precision - b.scale) + std::max(a.scale, b.scale) +
         carry;
}

template <class Compute>
Prepare additive(Compute compute) {
  return [compute](CallSite& site) {
    const int scale = std::max(site.types[0].scale, site.types[1].scale);
    const int precision = common_precision(site, 1);
    const DataType type =
        DataType::decimal(precision == max_int64_precision + 1 ? max_int64_precision
                                                               : std::min(precision, max_precision),
                          scale);
    site.types = {type, type};
    return checked(type, compute);
  };
}

Operation as_floats(CallSite& site, Text symbol) {
  site.types = {TypeId::float64, TypeId::float64};
  return std::ranges::find(functions().find(symbol)->overloads, site.types, &Overload::parameters)
      ->operation;
}

Operation multiplication(CallSite& site) {
  const int scale = site.types[0].scale + site.types[1].scale;
  // So many decimals would leave no room for the whole digits.
  constexpr int crowding_scale = 30;
  if (scale >= crowding_scale && site.types[0].precision + site.types[1].precision > max_precision)
    return as_floats(site, "*");
  const DataType type = result_type(site, site.types[0].precision + site.types[1].precision, scale);
  for (DataType& factor : site.types) factor.precision = type.precision;
  return checked(type,
                 [](auto a, auto b, auto& out) { return __builtin_mul_overflow(a, b, &out); });
}

// Calls `make` with a zero of the C++ type that holds the decimal.
Operation in_layout(DataType type, DataType result, auto make) {
  return {result, type.layout() == Layout::int64 ? make(int64_t{}) : make(Int128{})};
}

Operation remainder(CallSite& site) {
  if (common_precision(site, 0) > max_precision) return as_floats(site, "%");
  const DataType type = DataType::decimal(common_precision(site, 0),
                                          std::max(site.types[0].scale, site.types[1].scale));
  site.types = {type, type};
  return in_layout(type, type, []<class T>(T) {
    return by_row(
        [](T a, T b) { return b == 0 ? std::nullopt : std::optional<T>(b == -1 ? 0 : a % b); });
  });
}

template <class Function>
Prepare keeping_type(Function function) {
  return [function](CallSite& site) {
    return in_layout(site.types[0], site.types[0], [&]<class T>(T) {
      return by_row([function](T value) -> T { return function(+value); });
    });
  };
}

// `divide(value, unit)` gives the whole number of units that the value rounds to.
template <class Divide>
Prepare rounding(Divide divide) {
  return [divide](CallSite& site) {
    const DataType type = site.types[0];
    const int64_t asked = site.types.size() > 1
                              ? std::get<int64_t>(site.required(1, "for a decimal, the digits"))
                              : 0;
    const auto digits =
        static_cast<int>(std::clamp<int64_t>(asked, -max_precision - 1, type.scale));
    const int dropped = type.scale - digits;
    // Rounding 99 to tens needs another digit.
    const bool grows = digits < 0 && type.scale == 0 && type.precision < max_precision;
    if (grows) ++site.types[0].precision;
    const DataType result = DataType::decimal(site.types[0].precision, std::max(digits, 0));
    return in_layout(result, result, [&]<class T>(T) -> VectorFunction {
      using Integer = decltype(+T());
      if (dropped == 0) return [](const Call& call) { return call.arguments[0]; };
      if (dropped > type.precision) return by_row([](T) { return T(0); });
      return by_row(
          [divide, result, unit = static_cast<Integer>(power_of_ten(dropped)),
           zeros = static_cast<Integer>(power_of_ten(std::max(-digits, 0)))](T value) -> T {
            const Integer rounded = divide(Integer{value}, unit) * zeros;
            if (zeros > 1 && !fits_precision(rounded, result.precision)) overflow(result);
            return rounded;
          });
    });
  };
}

}  // namespace

void add_decimal_functions(FunctionRegistry& all) {
  using enum TypeId;
  const std::vector<DataType> one{decimal};
  const std::vector<DataType> two{decimal, decimal};
  all["+"].prepares(
      two, additive([](auto a, auto b, auto& out) { return __builtin_add_overflow(a, b, &out); }));
  all["-"].prepares(
      two, additive([](auto a, auto b, auto& out) { return __builtin_sub_overflow(a, b, &out); }));
  all["*"].prepares(two, multiplication);
  all["%"].prepares(two, remainder);
  all["mod"].prepares(two, remainder);
  all["+"].prepares(one, keeping_type([](auto value) { return value; }));
  all["-"].prepares(one, keeping_type([](auto value) { return -value; }));
  all["abs"].prepares(one, keeping_type([](auto value) { return value < 0 ? -value : value; }));

  const Prepare nearest =
      rounding([](auto value, auto unit) { return divide_rounding(value, unit); });
  const Prepare towards_zero = rounding([](auto value, auto unit) { return value / unit; });
  all["round"].prepares(one, nearest).prepares({decimal, int64}, nearest);
  all["trunc"].prepares(one, towards_zero).prepares({decimal, int64}, towards_zero);
  all["floor"].prepares(one, rounding([](auto value, auto unit) {
                          return value / unit - (value % unit < 0 ? 1 : 0);
                        }));
  all["ceil"].prepares(one, rounding([](auto value, auto unit) {
                         return value / unit + (value % unit > 0 ? 1 : 0);
                       }));
}

}  // namespace swell::expr
