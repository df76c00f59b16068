// Makes an Accumulator from the state of one group, and a function that gives its result.
//
// Besides what AccumulatorOf needs, a State has add(time, values...), and may have retract() with
// the same parameters. A row with a null among its values is skipped.
#pragma once

#include <utility>

#include "data/column_draft.hpp"
#include "expr/aggregates/accumulator_of.hpp"

namespace swell::expr {

// A value is of the C++ type of its layout, or a Datum, or one of these.
struct Unread {};
struct DatumOrNull : Datum {};

template <class State, class... Values>
class Fold : public AccumulatorOf<State> {
 public:
  using AccumulatorOf<State>::AccumulatorOf;

  void add(const AggregateInput& input) final {
    for_each(input, Indices(), [](State& state, auto... row) { state.add(row...); });
  }

  bool can_retract() const final { return retracts; }

  void retract(const AggregateInput& input) final {
    if constexpr (retracts) {
      for_each(input, Indices(), [](State& state, auto... row) { state.retract(row...); });
    } else {
      Accumulator::retract(input);
    }
  }

 private:
  using Indices = std::index_sequence_for<Values...>;
  static constexpr bool retracts =
      requires(State state, Values... values) { state.retract(0, values...); };

  template <class Value>
  static Value read(const Column& column, size_t row) {
    if constexpr (std::is_same_v<Value, Unread>) {
      return {};
    } else if constexpr (std::is_base_of_v<Datum, Value>) {
      return {datum_at(column, row)};
    } else {
      return value_at<Value>(column, row);
    }
  }

  template <size_t... Index>
  void for_each(const AggregateInput& given, std::index_sequence<Index...> /*values*/, auto step) {
    // Copies, which the compiler knows that no state can change.
    const AggregateInput input = given;
    [[maybe_unused]] const std::array<Column, sizeof...(Values)> columns{input.columns[Index]...};
    const auto take = [&](uint32_t group, size_t row) {
      this->change(group, [&](State& state) {
        step(state, input.time_of(row), read<Values>(columns[Index], row)...);
      });
    };
    constexpr bool are_fixed = (!std::is_base_of_v<Datum, Values> && ...);
    const bool has_every_value =
        are_fixed && ((!columns[Index].validity && columns[Index].layout != Layout::none) && ...);
    if constexpr (are_fixed && std::is_trivially_copyable_v<State>) {
      // With no keys, the one state can stay in registers.
      if (has_every_value && this->groups() == 1) {
        State only = this->state_of(0);
        const auto take_only = [&](size_t row) {
          step(only, input.time_of(row), read<Values>(columns[Index], row)...);
        };
        if (input.rows.list) {
          for (size_t i = 0; i < input.rows.count; ++i) take_only(input.rows.list[i]);
        } else {
          for (size_t i = 0; i < input.rows.count; ++i) take_only(input.rows.first + i);
        }
        return this->change(0, [&](State& state) { state = only; });
      }
    }
    if (has_every_value && !input.rows.list) {
      for (size_t i = 0; i < input.groups.size(); ++i) take(input.groups[i], input.rows.first + i);
      return;
    }
    for (size_t i = 0; i < input.groups.size(); ++i) {
      const size_t row = input.rows[i];
      if (((std::is_same_v<Values, DatumOrNull> || columns[Index].has_value(row)) && ...))
        take(input.groups[i], row);
    }
  }
};

// `Finish` takes a state. It gives a std::optional of the C++ type of the result's layout, or else
// a Datum that lasts until its next call. It may throw Fault.
template <class Base, class Finish>
class Finished final : public Base {
 public:
  Finished(DataType result, Finish finish, auto&&... for_base)
      : Base(std::forward<decltype(for_base)>(for_base)...),
        result_(result),
        finish_(std::move(finish)) {}

  AccumulatorPtr clone() const override { return std::make_unique<Finished>(*this); }
  DataType result_type() const override { return result_; }

  Column results(Ids groups, Arena& arena) const override {
    const auto result_at = [&](size_t i) { return finish_(this->state_of(groups[i])); };
    using Result = decltype(result_at(0));
    if constexpr (std::is_same_v<Result, Datum>) {
      ColumnDraft draft(result_.layout());
      for (size_t i = 0; i < groups.size(); ++i) draft.append(result_at(i));
      return draft.copy_to(arena);
    } else {
      return build_column<typename Result::value_type>(result_.layout(), groups.size(), arena,
                                                       result_at);
    }
  }

 private:
  DataType result_;
  Finish finish_;
};

template <class... Values, class State, class Finish>
AccumulatorPtr fold(State blank, DataType result, Finish finish) {
  return std::make_unique<Finished<Fold<State, Values...>, Finish>>(result, std::move(finish),
                                                                    std::move(blank));
}

// The Finish of a State that has result().
inline constexpr auto own_result = [](const auto& state) { return state.result(); };

}  // namespace swell::expr
