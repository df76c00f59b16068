#include "plan/operators/updating.hpp"

#include "plan/logical/event_time.hpp"

namespace swell {
namespace {

// What the aggregate, the top and the OVER share.
class LogicalKeyedChanges : public LogicalOperator {
 public:
  OperatorTraits traits() const final {
    return {.partitioning = keys_.empty() ? Partitioning::single : Partitioning::by_key,
            .has_state = true,
            .changes = OperatorTraits::Changes::given,
            .holds_changes = true,
            .expires_keys = ttl_ && (!keys_.empty() || expires_rows_)};
  }

 protected:
  LogicalKeyedChanges(KeyList keys, Ttl ttl, bool expires_rows = false)
      : keys_(std::move(keys)), ttl_(ttl), expires_rows_(expires_rows) {}

  const KeyList& keys() const { return keys_; }

  // The rows that the operator makes, so far with no fields.
  Schema made_from(const Schema& input) const {
    if (ttl_ && !keys_.empty()) require_times_for_ttl(input);
    Schema made{{}, false, {HiddenColumn::sign}};
    if (ttl_ && input.is_timed()) made.hidden.push_back(HiddenColumn::event_time);
    return made;
  }

  // `list` selects from `made`, and `make` takes a KeyedInput and MadeRows. With `keeps_fields`,
  // `made` starts with the input's fields.
  Binding bind_with(const Schema& input, const Schema& made, SelectList& list, ColumnUse use,
                    bool keeps_fields, const auto& make) const {
    list.pass_all_hidden();
    const expr::BoundExpressions keys = keys_.bind_values(input);
    use.read(keys);
    const auto make_copy = [=, ttl = input.is_timed() ? ttl_ : Ttl(),
                            select = list.columns()](const PortSchemas& schemas) {
      MadeRows own{made, select};
      if (keeps_fields) std::ranges::copy(schemas.inputs[0].fields, own.schema.fields.begin());
      return make(KeyedInput{schemas.inputs[0], keys, ttl}, own);
    };
    return {{list.schema()}, make_copy, std::move(use), {keys}};
  }

 private:
  KeyList keys_;
  Ttl ttl_;
  bool expires_rows_;  // Even with no keys.
};

class LogicalUpdatingAggregate final : public LogicalKeyedChanges {
 public:
  LogicalUpdatingAggregate(KeyList keys, AggregateList list, Ttl ttl)
      : LogicalKeyedChanges(std::move(keys), ttl), list_(std::move(list)) {}

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    const std::vector<BoundAggregate> aggregates = list_.bind_calls(
        input, input.has_changes() ? expr::Upkeep::retracting : expr::Upkeep::running);
    Schema made = made_from(input);
    for (const KeyList::Bound& key : keys().bind(input)) made.fields.push_back(key.field);
    const std::vector<Selected> items = list_.items_over(aggregates, made);

    SelectList list(made);
    for (size_t i = 0; i + aggregates.size() < made.fields.size(); ++i)
      list.pass(i, made.fields[i], "");
    list.add(items, 0);
    ColumnUse use;
    use.read(aggregates);
    return bind_with(input, made, list, use, false,
                     [=](const KeyedInput& own, const MadeRows& rows) {
                       return make_updating_aggregate(own, aggregates, rows);
                     });
  }

 private:
  AggregateList list_;
};

class LogicalUpdatingTop final : public LogicalKeyedChanges {
 public:
  LogicalUpdatingTop(KeyList keys, KeyList by, KeptRanks ranks, std::optional<std::string> rank,
                     Ttl ttl)
      : LogicalKeyedChanges(std::move(keys), ttl, /*expires_rows=*/true),
        by_(std::move(by)),
        ranks_(ranks),
        rank_(std::move(rank)) {}

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    const Ordering by = by_.bind_ordering(input);
    Schema made = made_from(input);
    made.fields = input.fields;
    if (rank_) made.fields.push_back({*rank_, TypeId::int64});

    SelectList list(made);
    for (size_t i = 0; i < made.fields.size(); ++i) list.pass(i, made.fields[i], "");
    ColumnUse use;
    use.read(by.values);
    use.copy(input.fields.size(), 0);
    return bind_with(input, made, list, use, true,
                     [by, ranks = ranks_](const KeyedInput& own, const MadeRows& rows) {
                       return make_updating_top(own, by, ranks, rows);
                     });
  }

 private:
  KeyList by_;
  KeptRanks ranks_;
  std::optional<std::string> rank_;
};

class LogicalUpdatingOver final : public LogicalKeyedChanges {
 public:
  LogicalUpdatingOver(KeyList keys, KeyList by, WindowList list, Ttl ttl)
      : LogicalKeyedChanges(std::move(keys), ttl), by_(std::move(by)), list_(std::move(list)) {}

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    const Ordering by = by_.bind_ordering(input);
    Schema made = made_from(input);
    made.fields = input.fields;
    // A row's calls are worked out again and again, just as if it had changes.
    const std::vector<WindowCall> calls = list_.bind_calls({made, {}, false, by});
    const std::vector<Selected> items = list_.items_over(calls, made);

    SelectList list(made);
    list.add(items, 0);
    ColumnUse use;
    use.read(by.values);
    read_calls(calls, use);
    use.select(list.columns());
    return bind_with(input, made, list, use, true,
                     [=](const KeyedInput& own, const MadeRows& rows) {
                       return make_updating_over(own, by, calls, rows);
                     });
  }

 private:
  KeyList by_;
  WindowList list_;
};

class LogicalUpdatingJoin final : public LogicalOperator {
 public:
  LogicalUpdatingJoin(JoinClause on, JoinKind kind, std::vector<Selected> items, Ttl ttl)
      : on_(std::move(on)), kind_(kind), items_(std::move(items)), ttl_(ttl) {}

  OperatorTraits traits() const override {
    using enum OperatorTraits::Changes;
    const Partitioning partitioning = on_.stream_traits().partitioning;
    return {.partitioning = partitioning,
            .has_state = true,
            .changes = gives_unmatched(kind_, left_side) ? given : passed,
            .expires_keys = ttl_ && partitioning == Partitioning::by_key};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Ttl ttl = traits().expires_keys ? ttl_ : Ttl();
    if (ttl) std::ranges::for_each(inputs, require_times_for_ttl);

    // A pair is given the hidden columns of its left side.
    std::array sources{inputs[left_side].visible(), inputs[right_side]};
    if (gives_unmatched(kind_, left_side) || std::ranges::any_of(inputs, &Schema::has_changes))
      sources[left_side].hidden.push_back(HiddenColumn::sign);
    if (ttl_ && std::ranges::any_of(inputs, &Schema::is_timed))
      sources[left_side].hidden.push_back(HiddenColumn::event_time);
    Sides sides(sources);
    SelectList list(sides.both());
    sides.select(items_, list, kind_);
    list.pass_all_hidden();
    BoundJoin join = on_.bind(inputs, sides);
    join.use.select(list.columns());

    const auto make = [join, ttl, kind = kind_, hidden = sides.both().hidden,
                       select = list.columns()](const PortSchemas& schemas) {
      const Pairing pairing = join.pairing_for(schemas);
      MadeRows made{{{}, false, hidden}, select};
      for (const Schema& side : pairing.sides)
        std::ranges::copy(side.fields, std::back_inserter(made.schema.fields));
      return make_updating_join(pairing, kind, ttl, made);
    };
    return {{list.schema()}, make, join.use, {join.pairing.keys.begin(), join.pairing.keys.end()}};
  }

 private:
  JoinClause on_;
  JoinKind kind_;
  std::vector<Selected> items_;
  Ttl ttl_;
};

}  // namespace

LogicalOperatorPtr logical_updating_aggregate(KeyList keys, AggregateList list, Ttl ttl) {
  return std::make_shared<LogicalUpdatingAggregate>(std::move(keys), std::move(list), ttl);
}

LogicalOperatorPtr logical_updating_top(KeyList keys, KeyList by, KeptRanks ranks,
                                        std::optional<std::string> rank, Ttl ttl) {
  return std::make_shared<LogicalUpdatingTop>(std::move(keys), std::move(by), ranks,
                                              std::move(rank), ttl);
}

LogicalOperatorPtr logical_updating_over(KeyList keys, KeyList by, WindowList list, Ttl ttl) {
  return std::make_shared<LogicalUpdatingOver>(std::move(keys), std::move(by), std::move(list),
                                               ttl);
}

LogicalOperatorPtr logical_updating_join(JoinClause on, JoinKind kind, std::vector<Selected> items,
                                         Ttl ttl) {
  return std::make_shared<LogicalUpdatingJoin>(std::move(on), kind, std::move(items), ttl);
}

}  // namespace swell
