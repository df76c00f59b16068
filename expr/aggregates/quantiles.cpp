#include "expr/aggregates/quantiles.hpp"

#include <cmath>

#include "data/items.hpp"
#include "data/match.hpp"
#include "data/value_text.hpp"
#include "expr/aggregates/fold.hpp"
#include "expr/aggregates/ranked_values.hpp"
#include "expr/aggregates/records.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {
namespace {

// As DuckDB does, this cuts a decimal towards zero and rounds a time.
Datum between(const Datum& low, const Datum& high, double share, DataType type) {
  const auto part_of = [share](long double span) { return span * share; };
  if (const auto* real = std::get_if<double>(&low))
    return *real * (1 - share) + std::get<double>(high) * share;
  if (const auto* span = std::get_if<Interval>(&low)) {
    const __int128_t step = std::get<Interval>(high).length() - span->length();
    const __int128_t length =
        span->length() + static_cast<__int128_t>(part_of(static_cast<long double>(step)));
    return Interval::of(0, length / ns_per_day, length % ns_per_day).value_or(*span);
  }
  // The difference of two wide decimals may not fit their layout.
  const __int128_t first = unscaled(low);
  const long double step = part_of(static_cast<long double>(
      static_cast<__uint128_t>(unscaled(high)) - static_cast<__uint128_t>(first)));
  if (type.layout() == Layout::int128) {
    const auto sum =
        static_cast<__uint128_t>(first) + static_cast<__uint128_t>(static_cast<double>(step));
    return Int128(std::clamp(static_cast<__int128_t>(sum), first, unscaled(high)));
  }
  const long double point = static_cast<long double>(first) + static_cast<double>(step);
  return static_cast<int64_t>(
      std::clamp<__int128_t>(static_cast<__int128_t>(is_decimal(type) ? point : std::round(point)),
                             first, unscaled(high)));
}

template <class T>
struct Numbers {
  mutable GrowingArray<T> values;  // In no order, so a result may rearrange them.

  void add(EventTime /*time*/, T value) { values.push_back(value); }
  void merge(const Numbers& other) { values.append(other.values); }

  size_t heap_bytes() const { return values.bytes(); }
  void save(ByteWriter& out) const { out.put_bytes(std::as_bytes(std::span(values))); }
  void load(ByteReader& in) {
    values.resize(in.remaining() / sizeof(T));
    copy_bytes(in.take(values.size() * sizeof(T)), std::as_writable_bytes(std::span(values)));
  }
};

template <class T>
AccumulatorPtr of_numbers(const Quantiles& quantiles) {
  return fold<T>(Numbers<T>(), quantiles.result_type(), [quantiles](const Numbers<T>& numbers) {
    GrowingArray<T>& values = numbers.values;
    T* settled = values.begin();  // No value before this is greater than one from here on.
    return quantiles.of(values.size(), [&](size_t rank) {
      T* const place = values.begin() + rank;
      std::nth_element(place < settled ? values.begin() : settled, place, values.end());
      return Datum(*(settled = place));
    });
  });
}

struct AnyValues : Records {
  DataType type;

  void add(EventTime /*time*/, const Datum& value) {
    thread_local std::string key;
    thread_local std::string item;
    append_key(key.erase(), type, value);
    append_item(item.erase(), type, value);
    Records::add({key, item});
  }
};

AccumulatorPtr exact_quantiles(CallSite& site, Quantiles::Kind kind) {
  const Quantiles quantiles(site, kind);
  const DataType type = site.types[0];
  if (site.upkeep != Upkeep::once) {
    return of_ranked_values({type}, {{0, type}}, quantiles.result_type(),
                            std::bind_front(&Quantiles::of, quantiles));
  }
  if (type.layout() == Layout::int64) return of_numbers<int64_t>(quantiles);
  if (type.layout() == Layout::float64) return of_numbers<double>(quantiles);
  return fold<Datum>(AnyValues{Records(), type}, quantiles.result_type(),
                     [quantiles, type](const AnyValues& values) {
                       thread_local GrowingArray<Records::Record> records;
                       thread_local std::string unescaped;
                       values.sort_into(records);
                       return quantiles.of(records.size(), [&](size_t rank) {
                         return ItemReader::decode_item(ItemReader(records[rank].value).skip(type),
                                                        type, unescaped);
                       });
                     });
}

AccumulatorPtr discrete_quantiles(CallSite& site) {
  return exact_quantiles(site, Quantiles::Kind::discrete);
}

AccumulatorPtr continuous_quantiles(CallSite& site) {
  DataType& type = site.types[0];
  if (type == TypeId::date) type = TypeId::timestamp_us;
  return exact_quantiles(site, Quantiles::Kind::continuous);
}

}  // namespace

Quantiles::Quantiles(CallSite& site, Kind kind) : type_(site.types[0]), kind_(kind) {
  const auto add = [this](const Datum& given) {
    const auto* fraction = std::get_if<double>(&given);
    if (!fraction || *fraction < 0 || *fraction > 1)
      throw Fault("found " + describe(TypeId::float64, given) +
                  ", expected a fraction from 0 to 1, such as 0.95");
    fractions_.push_back(*fraction);
  };
  const Datum given = site.types.size() > 1 ? site.required(1, "the fraction") : 0.5;
  site.types.resize(1);
  is_list_ = std::holds_alternative<Text>(given);
  if (!is_list_) add(given);
  for (ItemReader items(is_list_ ? std::get<Text>(given) : ""); !items.at_end();)
    add(items.next(TypeId::float64));
}

Datum Quantiles::of(size_t count, const std::function<Datum(size_t)>& value_at) const {
  if (count == 0) return {};
  if (!is_list_) return one(fractions_[0], count, value_at);
  thread_local std::string items;
  items.clear();
  for (const double fraction : fractions_)
    append_item(items, type_, one(fraction, count, value_at));
  check_length(items.size());
  return Text(items);
}

Datum Quantiles::one(double fraction, size_t count,
                     const std::function<Datum(size_t)>& value_at) const {
  if (kind_ == Kind::discrete) {
    // By the digits as they were written: as floats, 0.07 of 100 is more than 7.
    constexpr int64_t whole = 1'000'000'000'000'000;
    const __int128_t scaled = __int128_t{std::llround(fraction * whole)} * count;
    return value_at(std::max<size_t>(static_cast<size_t>((scaled + whole - 1) / whole), 1) - 1);
  }
  const double place = static_cast<double>(count - 1) * fraction;
  const auto rank = static_cast<size_t>(place);
  const Datum low = value_at(rank);
  const double share = place - std::floor(place);
  return share == 0 ? low : between(low, value_at(rank + 1), share, type_);
}

void takes_fractions(Function& function, DataType values, const Accumulate& accumulate) {
  function.accumulates({values, TypeId::float64}, accumulate);
  function.accumulates({values, DataType::list_of(TypeId::float64)}, accumulate);
}

void add_quantile_aggregates(FunctionRegistry& all) {
  Function& median =
      all.add("median(x)",
              "The middle value, or the point halfway between two numbers, times or intervals.",
              "median(x)", "2.0");
  Function& continuous =
      all.add("quantile_cont(x, fraction)",
              "The point so far along the sorted values. A list of fractions gives a list.",
              "quantile_cont(x, [0.5, 0.75])", "[2.0, 3.25]");
  for (const TypeId type : {TypeId::float64, TypeId::decimal, TypeId::timestamp,
                            TypeId::timestamp_us, TypeId::date, TypeId::time, TypeId::interval})
    takes_fractions(continuous, type, continuous_quantiles);
  median.accumulates({any_type}, [](CallSite& site) {
    DataType& type = site.types[0];
    if (type == TypeId::int64) type = TypeId::float64;
    const bool has_points_between =
        is_number(type) || is_moment(type) || type == TypeId::time || type == TypeId::interval;
    return has_points_between ? continuous_quantiles(site) : discrete_quantiles(site);
  });
  takes_fractions(all.add("quantile_disc quantile(x, fraction)",
                          "The least value that so many of the values do not pass.",
                          "quantile_disc(x, 0.95)", "7"),
                  any_type, discrete_quantiles);
}

}  // namespace swell::expr
