#include "expr/casts/cast.hpp"

#include <algorithm>
#include <cmath>

#include "data/ascii.hpp"
#include "data/calendar.hpp"
#include "data/decimal.hpp"
#include "data/reading.hpp"
#include "data/value_text.hpp"
#include "expr/casts/caster.hpp"

namespace swell::expr {

namespace {

// Passes on a converted value, or deals with the lack of one.
struct Check {
  DataType to;
  OnFailure on_failure;

  template <class T>
  std::optional<T> operator()(std::optional<T> converted) const {
    if (!converted && on_failure == OnFailure::fault) refuse();
    return converted;
  }

  [[noreturn]] void refuse() const { throw Fault("a value that cannot be cast to " + name_of(to)); }
};

// For a conversion that cannot fail, and so may run under nulls too.
template <class In, class Convert>
VectorFunction for_all_rows(Convert convert) {
  return [convert](const Call& call) {
    const In* from = call.arguments[0].as<In>();
    auto* values = call.work.allocate<decltype(convert(In()))>(call.rows);
    for (size_t i = 0, rows = call.rows; i < rows; ++i) values[i] = convert(from[i]);
    return Vector{.values = values, .valid = call.arguments[0].valid};
  };
}

Vector same_values(const Call& call) { return call.arguments[0]; }

// Casts to a decimal that holds every value of `from`. What lies under a null may wrap around.
VectorFunction decimal_widening(DataType from, DataType to) {
  const auto factor = static_cast<__uint128_t>(power_of_ten(to.scale - from.scale));
  if (from.layout() == to.layout() && factor == 1) return same_values;
  if (to.layout() == Layout::int64) {
    return for_all_rows<int64_t>([narrow = static_cast<uint64_t>(factor)](int64_t value) {
      return static_cast<int64_t>(static_cast<uint64_t>(value) * narrow);
    });
  }
  const auto scale_up = [factor](auto value) {
    return Int128(static_cast<__int128_t>(static_cast<__uint128_t>(__int128_t{value}) * factor));
  };
  return from.layout() == Layout::int64 ? for_all_rows<int64_t>(scale_up)
                                        : for_all_rows<Int128>(scale_up);
}

// `convert` gives the unscaled value, if the decimal holds it.
template <class In>
VectorFunction to_decimal(Check check, auto convert) {
  const auto in_layout = [&]<class Out>(Out) {
    return by_row([check, convert](In value) {
      const auto number = check(convert(value));
      return number ? std::optional(static_cast<Out>(*number)) : std::nullopt;
    });
  };
  return check.to.layout() == Layout::int64 ? in_layout(int64_t{}) : in_layout(Int128{});
}

// Casts to fewer digits, within 64 bits. `careful` does the call again if some value is too large.
VectorFunction decimal_narrowing(DataType from, DataType to, const VectorFunction& careful) {
  return [careful, unit = static_cast<int64_t>(power_of_ten(from.scale - to.scale)),
          limit = static_cast<int64_t>(power_of_ten(to.precision))](const Call& call) {
    const auto* numbers = call.arguments[0].as<int64_t>();
    auto* values = call.work.allocate<int64_t>(call.rows);
    bool fit = true;
    for (size_t i = 0, rows = call.rows; i < rows; ++i) {
      const int64_t number = std::clamp(numbers[i], INT64_MIN / 2, INT64_MAX / 2);
      values[i] = (number + (number < 0 ? -unit : unit) / 2) / unit;
      fit &= values[i] < limit && values[i] > -limit;
    }
    return fit ? Vector{.values = values, .valid = call.arguments[0].valid} : careful(call);
  };
}

template <class In>
VectorFunction to_text(DataType from) {
  return by_row([from](In value) {
    std::string& text = blank_draft();
    append_value(text, from, value, Spelling::cast);
    return NewText{text};
  });
}

// The loop of one of the commonest conversions, or else nothing.
std::optional<Operation> typed_conversion(DataType from, DataType to, Check check) {
  using enum TypeId;
  const bool is_narrow = from.layout() == Layout::int64;
  const auto with = [to](VectorFunction kernel, bool cheap = false) {
    return Operation{to, std::move(kernel), cheap};
  };
  if (from == json && to == string) return with(same_values);
  if (is_narrow && to == string) return with(to_text<int64_t>(from));
  if (from == int64 && to == float64)
    return with(for_all_rows<int64_t>([](int64_t value) { return static_cast<double>(value); }),
                true);
  if (is_decimal(from) && to == float64) {
    const auto as_float = [scale = from.scale,
                           divisor = static_cast<double>(power_of_ten(from.scale))](auto value) {
      constexpr int64_t exact = int64_t{1} << 53;
      return value <= exact && value >= -exact
                 ? static_cast<double>(static_cast<int64_t>(value)) / divisor
                 : decimal_as_float(value, scale);
    };
    return with(is_narrow ? for_all_rows<int64_t>(as_float) : for_all_rows<Int128>(as_float));
  }
  if ((is_decimal(from) || from == int64) && is_decimal(to)) {
    const int whole_digits =
        from == int64 ? int64_as_decimal.precision : from.precision - from.scale;
    if (from.scale <= to.scale && whole_digits <= to.precision - to.scale)
      return with(decimal_widening(from, to), true);
    const auto rescaled = [scale = from.scale, to](__int128_t value) {
      return rescale(value, scale, to);
    };
    if (is_narrow && to.layout() == Layout::int64 && to.scale <= from.scale)
      return with(decimal_narrowing(from, to, to_decimal<int64_t>(check, rescaled)));
    return with(is_narrow ? to_decimal<int64_t>(check, rescaled)
                          : to_decimal<Int128>(check, rescaled));
  }
  if (from == float64 && is_decimal(to))
    return with(
        to_decimal<double>(check, [to](double value) { return float_as_decimal(value, to); }));
  if (is_moment(from) && is_moment(to)) {
    return with(by_row([check, id = from.id](int64_t value) {
      return check(Moment::of(id, value).as(check.to.id));
    }));
  }
  if (from == string && to == int64)
    return with(by_row([check](Text text) { return check(read_int64(text, Strictness::cast)); }));
  if (from == string && to == float64)
    return with(by_row([check](Text text) { return check(read_float64(text, Strictness::cast)); }));
  return std::nullopt;
}

VectorFunction by_caster(DataType from, Check check) {
  return [from, check, caster = Caster(check.on_failure)](const Call& call) mutable {
    VectorBuilder results(check.to, call.rows, call.work);
    for_each_row(call, [&](size_t row) {
      const Datum value = call.arguments[0].datum(row);
      if (is_null(value)) return;
      Datum result = check(caster.convert(value, from, check.to)).value_or(Datum());
      if (auto* text = std::get_if<Text>(&result)) Stored<NewText>::put({*text}, *text, call.work);
      results.set(row, result);
    });
    return results.vector();
  };
}

std::optional<DataType> wider_struct(DataType a, DataType b) {
  if (a.members().size() != b.members().size()) return std::nullopt;
  std::vector<Member> members;
  for (const Member& member : a.members()) {
    const auto place = b.find(member.name);
    const auto type = place ? wider(member.type, b.members()[*place].type) : std::nullopt;
    if (!type) return std::nullopt;
    members.push_back({member.name, *type});
  }
  return DataType::struct_of(std::move(members));
}

}  // namespace

std::optional<Operation> conversion(DataType from, DataType to, OnFailure on_failure) {
  if (!is_castable(from, to)) return std::nullopt;
  if (auto typed = typed_conversion(from, to, {to, on_failure})) return typed;
  return Operation{to, by_caster(from, {to, on_failure})};
}

std::optional<Operation> lossless_conversion(DataType from, DataType to) {
  if (from == TypeId::timestamp && to == TypeId::timestamp_us) {
    return Operation{to, by_row([](int64_t ns) {
                       if (ns % 1000 != 0) throw Fault("a time that timestamp_us would round");
                       return ns / 1000;
                     })};
  }
  if (to != TypeId::float64 || (from != TypeId::int64 && !is_decimal(from))) return std::nullopt;
  const auto widen = [from](__int128_t value) {
    const double widened = decimal_as_float(value, from.scale);
    if (from == TypeId::int64 && static_cast<__int128_t>(widened) != value)
      throw Fault("an integer that float64 would round");
    if (from != TypeId::int64 && !survives_float(value, from.scale))
      throw Fault("a decimal that float64 would round");
    return widened;
  };
  return Operation{to, from.layout() == Layout::int64
                           ? by_row([widen](int64_t value) { return widen(value); })
                           : by_row([widen](Int128 value) { return widen(value); })};
}

std::optional<DataType> wider(DataType a, DataType b) {
  if (a == b || b == TypeId::null) return a;
  if (a == TypeId::null) return b;
  if (is_moment(a) && is_moment(b)) return std::max(a, b);
  if (is_struct(a) && is_struct(b)) return wider_struct(a, b);
  if (is_list(a) && is_list(b)) {
    const auto item = wider(a.item(), b.item());
    return item ? std::optional(DataType::list_of(*item)) : std::nullopt;
  }
  if (!is_number(a) || !is_number(b)) return std::nullopt;
  if (a == TypeId::float64 || b == TypeId::float64) return TypeId::float64;
  for (DataType* type : {&a, &b}) *type = *type == TypeId::int64 ? int64_as_decimal : *type;
  const int scale = std::max(a.scale, b.scale);
  const int whole_digits = std::max(a.precision - a.scale, b.precision - b.scale);
  return DataType::decimal(std::min(whole_digits + scale, max_precision), scale);
}

}  // namespace swell::expr
