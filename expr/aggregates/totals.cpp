// The aggregates whose state is a few numbers: counts, sums, means and spreads. All can retract.
#include <cmath>

#include <fmt/format.h>

#include "data/decimal.hpp"
#include "expr/aggregates/distinct.hpp"
#include "expr/aggregates/exact_sum.hpp"
#include "expr/aggregates/fold.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {
namespace {

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

struct Count {
  int64_t rows = 0;

  void add(auto... /*row*/) { ++rows; }
  void retract(auto... /*row*/) { --rows; }
  void merge(const Count& other) { rows += other.rows; }
  std::optional<int64_t> result() const { return rows; }
};

// A sum of 128-bit integers, which may pass their range on its way.
struct [[gnu::packed, gnu::aligned(8)]] WideSum {
  WideSum(__int128_t number = 0) : low(number) {}
  void operator+=(const WideSum& other) {
    __int128_t sum = 0;
    const bool wraps = __builtin_add_overflow(low.value, other.low.value, &sum);
    turns += other.turns + (!wraps ? 0 : other.low < 0 ? -1 : 1);
    low = sum;
  }
  explicit operator long double() const {
    return std::ldexp(static_cast<long double>(turns), 128) + static_cast<long double>(low);
  }

  Int128 low;
  int64_t turns = 0;
};

// Integers are summed in more bits than they have, so that whether a sum overflows does not depend
// on the order of the rows.
template <class Sum>
struct [[gnu::packed, gnu::aligned(8)]] Total {
  Sum sum = 0;
  int64_t rows = 0;

  void add(EventTime /*time*/, auto value) { merge({static_cast<Sum>(+value), 1}); }
  void retract(EventTime /*time*/, auto value)
    requires(!std::is_same_v<Sum, double>)
  {
    merge({static_cast<Sum>(-__int128_t{value}), -1});
  }

  void merge(const Total& other) {
    Sum both = sum;
    both += other.sum;
    sum = both;
    rows += other.rows;
  }
};
using IntegerTotal = Total<__int128_t>;

struct IntervalTotal {
  IntegerTotal months;
  IntegerTotal days;
  IntegerTotal ns;

  void add(EventTime /*time*/, Interval span) {
    merge({{span.months, 1}, {span.days, 1}, {span.ns, 1}});
  }
  void retract(EventTime /*time*/, Interval span) {
    merge({{-int64_t{span.months}, -1}, {-int64_t{span.days}, -1}, {-__int128_t{span.ns}, -1}});
  }
  void merge(const IntervalTotal& other) {
    months.merge(other.months);
    days.merge(other.days);
    ns.merge(other.ns);
  }

  // What is left over of the months and days goes to the smaller units.
  std::optional<Interval> divided_by(int64_t count) const {
    if (ns.rows == 0) return std::nullopt;
    const __int128_t all_days = days.sum + months.sum % count * 30;
    const auto span = Interval::of(months.sum / count, all_days / count,
                                   (ns.sum + all_days % count * ns_per_day) / count);
    if (!span) throw Fault("the sum is too long for an interval");
    return span;
  }
};

// By the updates of Welford and of Chan and others.
struct Moments {
  double rows = 0;
  double mean_x = 0;
  double mean_y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;

  void add(EventTime /*time*/, double x, double y = 0) { merge({1, x, y}); }
  void merge(const Moments& other) {
    if (rows == 0) return static_cast<void>(*this = other);
    if (other.rows == 0) return;
    const double step_x = other.mean_x - mean_x;
    const double step_y = other.mean_y - mean_y;
    const double share = other.rows / (rows + other.rows);
    xx = std::max(xx + (other.xx + step_x * step_x * rows * share), 0.0);
    yy = std::max(yy + (other.yy + step_y * step_y * rows * share), 0.0);
    xy += other.xy + step_x * step_y * rows * share;
    mean_x += step_x * share;
    mean_y += step_y * share;
    rows += other.rows;
  }
};

// Total<double> and Moments round as they go, so rows that were taken back would leave errors
// behind. These sums take their place where that can happen.
template <class Rounded>
struct ExactSums {
  static constexpr bool has_squares = std::is_same_v<Rounded, Moments>;
  enum Sum { x, y, xx, yy, xy };

  std::array<ExactSum, has_squares ? 5 : 1> sums = {};
  int64_t rows = 0;

  void add(EventTime /*time*/, double first, double second = 0) { count(1, first, second); }
  void retract(EventTime /*time*/, double first, double second = 0) { count(-1, first, second); }

  void count(int sign, double first, double second) {
    rows += sign;
    sums[x].add(sign * first);
    if constexpr (has_squares) {
      sums[y].add(sign * second);
      sums[xx].add_product(sign * first, first);
      sums[yy].add_product(sign * second, second);
      sums[xy].add_product(sign * first, second);
    }
  }

  operator Rounded() const {
    if constexpr (has_squares) {
      const auto count = static_cast<long double>(rows);
      const auto about_the_means = [&](Sum products, Sum a, Sum b) {
        ExactSum scaled;
        scaled.add_product(sums[products], count);
        scaled.subtract_product(sums[a], sums[b]);
        return rows == 0 ? 0 : static_cast<double>(scaled.value() / count);
      };
      return {.rows = static_cast<double>(rows),
              .xx = about_the_means(xx, x, x),
              .yy = about_the_means(yy, y, y),
              .xy = about_the_means(xy, x, y)};
    } else {
      return {static_cast<double>(sums[x].value()), rows};
    }
  }

  void merge(const ExactSums& other) {
    rows += other.rows;
    for (size_t i = 0; i < sums.size(); ++i) sums[i].add(other.sums[i]);
  }

  size_t heap_bytes() const {
    return std::transform_reduce(sums.begin(), sums.end(), size_t{0}, std::plus(),
                                 std::mem_fn(&ExactSum::heap_bytes));
  }

  void save(ByteWriter& out) const {
    out.put(rows);
    for (const ExactSum& sum : sums) sum.save(out);
  }

  void load(ByteReader& in) {
    rows = in.get<int64_t>();
    for (ExactSum& sum : sums) sum.load(in);
  }
};

// `finish` takes a State.
template <class State, class... Values>
AccumulatorPtr fold_floats(const CallSite& site, auto finish) {
  if (site.upkeep != Upkeep::retracting) return fold<Values...>(State(), TypeId::float64, finish);
  return fold<Values...>(ExactSums<State>(), TypeId::float64, finish);
}

std::optional<int64_t> integer_sum(const IntegerTotal& total) {
  if (total.sum != saturated(total.sum))
    throw Fault(fmt::format(
        "integer overflow; the sum is {}, so CAST its argument to decimal(38,0) or float64",
        +total.sum));
  return total.rows == 0 ? std::nullopt : std::optional(static_cast<int64_t>(total.sum));
}

template <class Value, class Sum>
AccumulatorPtr sum_of_decimals(DataType type) {
  const DataType result = DataType::decimal(max_precision, type.scale);
  return fold<Value>(Total<Sum>(), result, [result](const Total<Sum>& total) {
    const WideSum sum = total.sum;
    if (sum.turns != 0 || !fits_precision(sum.low, max_precision)) {
      throw Fault(fmt::format(
          "an overflow of {1}; the sum is about {0:.6g}, so CAST its argument to float64",
          static_cast<long double>(sum) / static_cast<long double>(power_of_ten(result.scale)),
          name_of(result)));
    }
    return total.rows == 0 ? std::nullopt : std::optional(sum.low);
  });
}

template <class Sum>
auto mean_at(int scale) {
  return [scale](const Total<Sum>& total) {
    const auto count =
        static_cast<long double>(total.rows) * static_cast<long double>(power_of_ten(scale));
    return if_finite(static_cast<double>(static_cast<long double>(Sum(total.sum)) / count));
  };
}

template <class Value, class Sum>
AccumulatorPtr mean(int scale = 0) {
  return fold<Value>(Total<Sum>(), TypeId::float64, mean_at<Sum>(scale));
}

AccumulatorPtr mean_of_times(CallSite& site) {
  if (site.types[0] == TypeId::date) site.types[0] = TypeId::timestamp_us;
  return fold<int64_t>(
      IntegerTotal(), site.types[0], [](const IntegerTotal& total) -> std::optional<int64_t> {
        if (total.rows == 0) return std::nullopt;
        return static_cast<int64_t>(
            divide_rounding<__int128_t>(2 * total.sum, 2 * __int128_t{total.rows}));
      });
}

// `finish` is given how many are true, and how many are not null.
Accumulate of_truths(DataType result, Datum (*finish)(int64_t, int64_t)) {
  return [=](CallSite&) {
    return fold<uint8_t>(Total<int64_t>(), result, [finish](const Total<int64_t>& total) {
      return total.rows == 0 ? Datum() : finish(total.sum, total.rows);
    });
  };
}

// A sample has one degree of freedom fewer than it has rows.
Accumulate spread(double lost_freedom, bool takes_root) {
  return [=](CallSite& site) {
    return fold_floats<Moments, double>(site, [=](const Moments& of) -> std::optional<double> {
      if (of.rows <= lost_freedom) return std::nullopt;
      const double variance = of.xx / (of.rows - lost_freedom);
      return if_finite(takes_root ? std::sqrt(variance) : variance);
    });
  };
}

void add_sums(FunctionRegistry& all) {
  all.add("sum(x)",
          "The total. That of integers is an int64, and that of decimals is exact, to 38 digits.",
          "sum(x)", "12")
      .accumulates(
          {TypeId::int64},
          [](CallSite&) { return fold<int64_t>(IntegerTotal(), TypeId::int64, &integer_sum); })
      .accumulates({TypeId::float64},
                   [](CallSite& site) {
                     return fold_floats<Total<double>, double>(
                         site, [](const Total<double>& total) {
                           return total.rows == 0 ? std::nullopt : if_finite(total.sum);
                         });
                   })
      .accumulates({TypeId::decimal},
                   [](CallSite& site) {
                     const DataType type = site.types[0];
                     return type.layout() == Layout::int64
                                ? sum_of_decimals<int64_t, __int128_t>(type)
                                : sum_of_decimals<Int128, WideSum>(type);
                   })
      .accumulates({TypeId::interval}, [](CallSite&) {
        return fold<Interval>(IntervalTotal(), TypeId::interval,
                              [](const IntervalTotal& total) { return total.divided_by(1); });
      });
  Function& average =
      all.add("avg mean(x)", "The mean of numbers, as a float64; or of intervals or times.",
              "avg(x)", "3.0")
          .accumulates({TypeId::int64}, [](CallSite&) { return mean<int64_t, __int128_t>(); })
          .accumulates({TypeId::float64},
                       [](CallSite& site) {
                         return fold_floats<Total<double>, double>(site, mean_at<double>(0));
                       })
          .accumulates({TypeId::decimal},
                       [](CallSite& site) {
                         const DataType type = site.types[0];
                         return type.layout() == Layout::int64
                                    ? mean<int64_t, __int128_t>(type.scale)
                                    : mean<Int128, WideSum>(type.scale);
                       })
          .accumulates({TypeId::interval}, [](CallSite&) {
            return fold<Interval>(
                IntervalTotal(), TypeId::interval,
                [](const IntervalTotal& total) { return total.divided_by(total.ns.rows); });
          });
  for (const TypeId type : {TypeId::timestamp, TypeId::timestamp_us, TypeId::date, TypeId::time})
    average.accumulates({type}, mean_of_times);
}

}  // namespace

void add_total_aggregates(FunctionRegistry& all) {
  all.add("count(x)", "How many are not null. `count(*)` counts the rows.", "count(s)", "3")
      .accumulates({}, [](CallSite&) { return fold<>(Count(), TypeId::int64, own_result); })
      .accumulates({any_type}, [](CallSite& site) {
        if (std::exchange(site.distinct, false)) return count_distinct(site.types[0]);
        return fold<Unread>(Count(), TypeId::int64, own_result);
      });
  all.add("count_if countif(condition)", "How many are true.", "count_if(x > 1)", "3")
      .accumulates({TypeId::boolean},
                   of_truths(TypeId::int64, [](int64_t trues, int64_t) { return Datum(trues); }));
  all.add("bool_and(condition)", "Whether all are true.", "bool_and(x > 1)", "false")
      .accumulates({TypeId::boolean}, of_truths(TypeId::boolean, [](int64_t trues, int64_t rows) {
                     return Datum(uint8_t{trues == rows});
                   }));
  all.add("bool_or(condition)", "Whether any is true.", "bool_or(x > 1)", "true")
      .accumulates({TypeId::boolean}, of_truths(TypeId::boolean, [](int64_t trues, int64_t) {
                     return Datum(uint8_t{trues > 0});
                   }));
  add_sums(all);
  all.add("variance var_samp(x)", "The variance of a sample.", "round(variance(x), 2)", "7.33")
      .accumulates({TypeId::float64}, spread(1, false));
  all.add("var_pop(x)", "The variance of a whole population.", "var_pop(x)", "5.5")
      .accumulates({TypeId::float64}, spread(0, false));
  all.add("stddev_samp stddev(x)", "The standard deviation of a sample.",
          "round(stddev_samp(x), 2)", "2.71")
      .accumulates({TypeId::float64}, spread(1, true));
  all.add("stddev_pop(x)", "The standard deviation of a whole population.",
          "round(stddev_pop(x), 2)", "2.35")
      .accumulates({TypeId::float64}, spread(0, true));
  all.add("corr(y, x)", "Pearson's correlation. Null if either is constant.",
          "round(corr(x, -x), 2)", "-1.0")
      .accumulates({TypeId::float64, TypeId::float64}, [](CallSite& site) {
        return fold_floats<Moments, double, double>(site, [](const Moments& of) {
          return if_finite(of.xy / (std::sqrt(of.xx) * std::sqrt(of.yy)));
        });
      });
}

}  // namespace swell::expr
