// The aggregates that give one of their values: the least, the first, the commonest.
#include "data/keys.hpp"
#include "expr/aggregates/distinct.hpp"
#include "expr/aggregates/fold.hpp"
#include "expr/aggregates/ranked_values.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {
namespace {

enum class Pick { least, greatest, first, last };

// For the commonest layouts, whose values are compared as they are.
template <class T, Pick Which>
struct Picked {
  static constexpr bool is_small = true;

  std::conditional_t<std::is_same_v<T, Text>, std::string, T> value = {};
  EventTime time = min_time;  // Until there is one.

  void add(EventTime at, T other) {
    const bool better = Which == Pick::least      ? other < value
                        : Which == Pick::greatest ? other > value
                        : Which == Pick::first    ? at < time
                                                  : at >= time;
    if (!better && time != min_time) return;
    value = other;
    time = at;
  }
  void merge(const Picked& other) {
    if (other.time != min_time) add(other.time, other.value);
  }
  std::optional<T> result() const {
    return time == min_time ? std::nullopt : std::optional<T>(value);
  }

  // Only a state that holds text needs these three.
  size_t heap_bytes() const { return heap_cost(value); }
  void save(ByteWriter& out) const {
    out.put(time);
    out.put_text(value);
  }
  void load(ByteReader& in) {
    time = in.get<EventTime>();
    value = in.get_text();
  }
};

// The value of the row with the least sort key, or the greatest.
struct BestRow {
  static constexpr bool is_small = true;

  bool takes_greatest;
  std::string key = {};  // Empty until there is a row.
  std::string item = {};

  // Among equal keys, the least is the first to arrive and the greatest is the last.
  bool is_beaten_by(Text other) const { return key.empty() || (other >= key) == takes_greatest; }
  void merge(const BestRow& other) {
    if (!other.key.empty() && is_beaten_by(other.key)) *this = other;
  }

  size_t heap_bytes() const { return heap_cost(key) + heap_cost(item); }
  void save(ByteWriter& out) const {
    out.put_text(key);
    out.put_text(item);
  }
  void load(ByteReader& in) {
    key = in.get_text();
    item = in.get_text();
  }
};

class ByKeys : public AccumulatorOf<BestRow> {
 public:
  // The rows are ordered by `keys` and then by time. One with a null argument is skipped.
  ByKeys(const CallSite& site, std::vector<SortKey> keys, bool takes_greatest)
      : AccumulatorOf({takes_greatest}),
        type_(site.types[0]),
        arguments_(site.types.size()),
        keys_(std::move(keys)) {}

  void add(const AggregateInput& input) final {
    thread_local std::string key;
    for (size_t i = 0; i < input.groups.size(); ++i) {
      const size_t row = input.rows[i];
      if (!have_values(input.columns.first(arguments_), row)) continue;
      append_sort_key(key.erase(), keys_, input.columns, row);
      append_item(key, {}, input.time_of(row));
      if (!state_of(input.groups[i]).is_beaten_by(key)) continue;
      change(input.groups[i], [&](BestRow& best) {
        best.key = key;
        append_item(best.item.erase(), type_, datum_at(input.columns[0], row));
      });
    }
  }

 private:
  DataType type_;
  size_t arguments_;
  std::vector<SortKey> keys_;
};

AccumulatorPtr pick_by(const CallSite& site, std::vector<SortKey> keys, bool takes_greatest) {
  // With no keys the rows go by their arrival, which only a Replay keeps.
  if (site.upkeep == Upkeep::retracting && !keys.empty()) {
    return of_ranked_values(site.types, std::move(keys), site.types[0],
                            [takes_greatest](size_t count, const auto& value_at) {
                              return value_at(takes_greatest ? count - 1 : 0);
                            });
  }
  const auto finish = [type = site.types[0]](const BestRow& best) {
    thread_local std::string unescaped;
    return best.key.empty()
               ? Datum()
               : ItemReader::decode_item(ItemReader(best.item).skip(type), type, unescaped);
  };
  return std::make_unique<Finished<ByKeys, decltype(finish)>>(site.types[0], finish, site,
                                                              std::move(keys), takes_greatest);
}

// DISTINCT makes no difference to which value is picked.
std::vector<SortKey> take_order(CallSite& site) {
  site.distinct = false;
  return std::exchange(site.order, {}).value_or(std::vector<SortKey>());
}

template <Pick Which>
AccumulatorPtr pick(CallSite& site) {
  constexpr bool by_value = Which == Pick::least || Which == Pick::greatest;
  const DataType type = site.types[0];
  std::vector<SortKey> keys = take_order(site);
  if (by_value) keys = {{0, type}};
  if (site.upkeep != Upkeep::retracting && (by_value ? type != TypeId::json : keys.empty())) {
    // The first or last float is only moved, so its bits will do.
    using Float = std::conditional_t<by_value, double, int64_t>;
    if (type.layout() == Layout::int64)
      return fold<int64_t>(Picked<int64_t, Which>(), type, own_result);
    if (type.layout() == Layout::float64)
      return fold<Float>(Picked<Float, Which>(), type, own_result);
    if (type.layout() == Layout::text) return fold<Text>(Picked<Text, Which>(), type, own_result);
  }
  return pick_by(site, std::move(keys), Which == Pick::greatest || Which == Pick::last);
}

Accumulate pick_by_second(bool descending) {
  return [descending](CallSite& site) {
    std::vector<SortKey> keys = take_order(site);
    keys.insert(keys.begin(), {1, site.types[1], {descending}});
    return pick_by(site, std::move(keys), false);
  };
}

}  // namespace

void add_picking_aggregates(FunctionRegistry& all) {
  constexpr auto ordered = Function::depends_on_order;
  all.add("min(x)", "The least, of any type. Text is compared by its bytes.", "min(s)", "a")
      .accumulates({any_type}, pick<Pick::least>);
  all.add("max(x)", "The greatest.", "max(x)", "7").accumulates({any_type}, pick<Pick::greatest>);
  all.add("first any_value(x)", "The first that is not null.", "first(s ORDER BY s DESC)", "c")
      .is(ordered)
      .accumulates({any_type}, pick<Pick::first>);
  all.add("last(x)", "The last that is not null.", "last(x)", "7")
      .is(ordered)
      .accumulates({any_type}, pick<Pick::last>);
  all.add("arg_min argmin min_by(x, key)", "`x` of the first row with the least `key`.",
          "arg_min(s, x)", "a")
      .is(ordered)
      .accumulates({any_type, any_type}, pick_by_second(false));
  all.add("arg_max argmax max_by(x, key)", "`x` of the first row with the greatest `key`.",
          "arg_max(s, x)", "b")
      .is(ordered)
      .accumulates({any_type, any_type}, pick_by_second(true));
  all.add("mode(x)", "The commonest, and of several the first.", "mode(x)", "2")
      .is(ordered)
      .accumulates({any_type}, [](CallSite& site) {
        if (site.order->empty()) site.order.reset();
        return find_mode(site.types[0]);
      });
}

}  // namespace swell::expr
