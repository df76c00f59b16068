#include "operators/window/functions.hpp"

#include <cmath>

#include <boost/unordered/unordered_flat_set.hpp>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "expr/evaluate/vector.hpp"
#include "expr/aggregates/accumulator_of.hpp"

namespace swell {
namespace {

using expr::Text;

// Each state below has add(value, time) and result(), and is given no null.

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

struct Count {
  int64_t rows = 0;

  void add(auto /*value*/, EventTime /*time*/) { ++rows; }
  void merge(const Count& other) { rows += other.rows; }
  std::optional<int64_t> result() const { return rows; }
};

// Integers are summed in 128 bits, so that whether a sum overflows does not depend on its order.
template <class T>
struct [[gnu::packed, gnu::aligned(8)]] Total {
  std::conditional_t<std::is_same_v<T, double>, double, __int128_t> sum = 0;
  int64_t rows = 0;

  void add(T value, EventTime /*time*/) { merge({value, 1}); }
  void merge(const Total& other) {
    sum += other.sum;
    rows += other.rows;
  }
};

template <class T>
struct Sum : Total<T> {
  std::optional<T> result() const {
    if (this->rows == 0) return std::nullopt;
    if constexpr (std::is_same_v<T, double>) {
      return if_finite(this->sum);
    } else {
      if (this->sum != saturated(this->sum)) throw std::overflow_error("integer overflow");
      return static_cast<int64_t>(this->sum);
    }
  }
};

template <class T>
struct Mean : Total<T> {
  std::optional<double> result() const {
    return if_finite(static_cast<double>(static_cast<long double>(this->sum) /
                                         static_cast<long double>(this->rows)));
  }
};

// Of a sample, by the updates of Welford and of Chan and others.
struct Deviation {
  double rows = 0;
  double mean = 0;
  double squares = 0;

  void add(auto value, EventTime /*time*/) { merge({1, static_cast<double>(value), 0}); }
  void merge(const Deviation& other) {
    if (other.rows == 0) return;
    const double step = other.mean - mean;
    const double share = other.rows / (rows + other.rows);
    squares += other.squares + (rows == 0 ? 0 : step * step * rows * share);
    mean += step * share;
    rows += other.rows;
  }
  std::optional<double> result() const {
    return rows < 2 ? std::nullopt : if_finite(std::sqrt(squares / (rows - 1)));
  }
};

enum class Choice { least, greatest, first, last };

// One of the values.
template <class T, Choice Which>
struct Chosen {
  static constexpr bool is_text = std::is_same_v<T, Text>;

  std::conditional_t<is_text, std::string, T> value = {};
  EventTime time = min_time;  // Until there is one.

  void add(T other, EventTime at) {
    const bool better = Which == Choice::least      ? other < value
                        : Which == Choice::greatest ? other > value
                        : Which == Choice::first    ? at < time
                                                    : at >= time;
    if (!better && time != min_time) return;
    value = other;
    time = at;
  }
  void merge(const Chosen& other) {
    if (other.time != min_time) add(other.value, other.time);
  }
  std::optional<T> result() const {
    return time == min_time ? std::nullopt : std::optional<T>(value);
  }

  // Only a state that holds text needs these three.
  size_t heap_bytes() const { return value.size(); }
  void save(ByteWriter& out) const {
    out.put(time);
    out.put_text(value);
  }
  void load(ByteReader& in) {
    time = in.get<EventTime>();
    value = in.get_text();
  }
};

template <class T>
struct Distinct {
  static constexpr bool is_text = std::is_same_v<T, Text>;
  using Member = std::conditional_t<is_text, std::string, int64_t>;

  boost::unordered_flat_set<Member> members;
  size_t text_bytes = 0;

  void add(T value, EventTime /*time*/) {
    if constexpr (std::is_same_v<T, double>) {
      insert(value == 0 ? 0 : std::bit_cast<int64_t>(value));
    } else {
      insert(Member(value));
    }
  }
  void insert(const Member& member) {
    [[maybe_unused]] const bool is_new = members.insert(member).second;
    if constexpr (is_text) text_bytes += is_new ? member.size() : 0;
  }
  void merge(const Distinct& other) {
    members.reserve(other.members.size());
    for (const Member& member : other.members) insert(member);
  }
  std::optional<int64_t> result() const { return std::ssize(members); }

  size_t heap_bytes() const { return members.size() * 2 * sizeof(Member) + text_bytes; }
  void save(ByteWriter& out) const {
    for (const Member& member : members) {
      if constexpr (is_text) {
        out.put_text(member);
      } else {
        out.put(member);
      }
    }
  }
  void load(ByteReader& in) {
    while (in.remaining() > 0) {
      if constexpr (is_text) {
        insert(in.get_text());
      } else {
        insert(in.get<Member>());
      }
    }
  }
};

struct CallSite {
  std::optional<size_t> argument;
  DataType result;
  std::string text;
};

template <class T, class State>
class Function final : public AccumulatorOf<State> {
 public:
  explicit Function(const CallSite& use) : use_(std::make_shared<CallSite>(use)) {}

  std::unique_ptr<Accumulator> clone() const override { return std::make_unique<Function>(*this); }
  DataType result_type() const override { return use_->result; }

  void add(Ids groups, const Batch& batch, const EventTime* times) override {
    if (!use_->argument) {
      for (const uint32_t group : groups)
        this->change(group, [](State& state) { state.add(T(), 0); });
      return;
    }
    const Column column = batch.columns[*use_->argument];
    const Selection rows = batch.rows;
    const auto add_row = [&](uint32_t group, size_t row) {
      this->change(group, [&](State& state) {
        state.add(value_at<T>(column, row), times ? times[row] : 0);
      });
    };
    if (!rows.list && !column.validity && column.layout != Layout::none) {
      for (size_t i = 0; i < groups.size(); ++i) add_row(groups[i], rows.first + i);
      return;
    }
    for (size_t i = 0; i < groups.size(); ++i) {
      if (column.has_value(rows[i])) add_row(groups[i], rows[i]);
    }
  }

  Column results(Ids groups, Arena& arena) const override try {
    using Result = decltype(State().result())::value_type;
    return build_column<Result>(use_->result.layout(), groups.size(), arena,
                                [&](size_t i) { return this->state_of(groups[i]).result(); });
  } catch (const std::overflow_error& error) {
    throw RowError(std::string(error.what()) + " in " + quote(use_->text) +
                   "; CAST its argument to float64");
  }

 private:
  std::shared_ptr<const CallSite> use_;  // There may be a great many clones.
};

template <class T, class State>
std::unique_ptr<Accumulator> make(const CallSite& use) {
  return std::make_unique<Function<T, State>>(use);
}

template <class T>
std::unique_ptr<Accumulator> of_numbers(const std::string& function, CallSite use) {
  if (function == "sum") return make<T, Sum<T>>(use);
  use.result = TypeId::float64;
  return function == "avg" ? make<T, Mean<T>>(use) : make<T, Deviation>(use);
}

// `column` is the one that holds the aggregate's argument. Null for a wrong type.
std::unique_ptr<Accumulator> make_accumulator(const BoundAggregate& aggregate, size_t column) {
  const AggregateCall& call = aggregate.call;
  const DataType type = aggregate.argument ? aggregate.argument->type() : TypeId::null;
  const auto argument = aggregate.argument ? std::optional(column) : std::nullopt;
  const std::string& function = call.function;
  const CallSite use{argument, function == "count" ? TypeId::int64 : type, call.text};
  if (function == "sum" || function == "avg" || function == "stddev") {
    if (type == TypeId::float64) return of_numbers<double>(function, use);
    return type == TypeId::int64 || type == TypeId::null ? of_numbers<int64_t>(function, use)
                                                         : nullptr;
  }
  return visit_layout(type.layout(), [&]<class T>(T) {
    if (function == "count") return call.distinct ? make<T, Distinct<T>>(use) : make<T, Count>(use);
    if (function == "min") return make<T, Chosen<T, Choice::least>>(use);
    if (function == "max") return make<T, Chosen<T, Choice::greatest>>(use);
    return function == "first" ? make<T, Chosen<T, Choice::first>>(use)
                               : make<T, Chosen<T, Choice::last>>(use);
  });
}

}  // namespace

std::optional<DataType> result_type_of(const BoundAggregate& aggregate) {
  const auto accumulator = make_accumulator(aggregate, 0);
  return accumulator ? std::optional(accumulator->result_type()) : std::nullopt;
}

expr::BoundExpressions arguments_of(const std::vector<BoundAggregate>& aggregates) {
  expr::BoundExpressions arguments;
  for (const BoundAggregate& aggregate : aggregates) {
    if (aggregate.argument) arguments.push_back(*aggregate.argument);
  }
  return arguments;
}

States make_states(const std::vector<BoundAggregate>& aggregates, size_t first_column) {
  States states;
  for (const BoundAggregate& aggregate : aggregates) {
    states.push_back(make_accumulator(aggregate, first_column));
    if (aggregate.argument) ++first_column;
  }
  return states;
}

}  // namespace swell
