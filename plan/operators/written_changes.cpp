#include "plan/operators/written_changes.hpp"

#include "data/suggestion.hpp"
#include "format/core/change_words.hpp"

namespace swell {
namespace {

// The use of columns by an operator whose output has the input's fields.
ColumnUse passing_on(const Schema& input) {
  ColumnUse use;
  use.copy(input.fields.size(), 0);
  return use;
}

class LogicalNetChanges final : public LogicalOperator {
 public:
  explicit LogicalNetChanges(bool is_final) : is_final_(is_final) {}

  OperatorTraits traits() const override {
    using enum OperatorTraits::Changes;
    return {
        .has_state = true, .changes = is_final_ ? consumed : given, .holds_changes = !is_final_};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    Schema output = inputs[0].visible();
    if (!is_final_) output.hidden = {HiddenColumn::sign};
    const auto make = [make = is_final_ ? make_final_table : make_net_changes](
                          const PortSchemas& schemas) { return make(schemas.inputs[0]); };
    return {{output}, make, passing_on(inputs[0])};
  }

 private:
  bool is_final_;
};

class LogicalUpsert final : public LogicalOperator {
 public:
  LogicalUpsert(std::vector<std::string> key, bool gives_replaced, Ttl ttl)
      : key_(std::move(key)), gives_replaced_(gives_replaced), ttl_(ttl) {}

  // A merger could come between a replaced row and the next.
  OperatorTraits traits() const override {
    return {.partitioning = gives_replaced_ ? Partitioning::single : Partitioning::by_key,
            .has_state = true,
            .changes = OperatorTraits::Changes::given,
            .holds_changes = true,
            .expires_keys = ttl_.has_value()};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    expr::BoundExpressions keys;
    for (const std::string& name : key_)
      keys.push_back(expr::BoundExpression::value(expr::column_named(name, "primary_key"),
                                                  expr::Scope(input)));
    ColumnUse use = passing_on(input);
    use.read(keys);
    const auto make = [keys, ttl = input.is_timed() ? ttl_ : Ttl(),
                       gives_replaced = gives_replaced_](const PortSchemas& schemas) {
      return make_upsert({schemas.inputs[0], keys, ttl}, gives_replaced);
    };
    return {{{input.fields, input.open, {HiddenColumn::sign}}}, make, use, {keys}};
  }

 private:
  std::vector<std::string> key_;
  bool gives_replaced_;
  Ttl ttl_;
};

class LogicalChangeLabeller final : public LogicalOperator {
 public:
  explicit LogicalChangeLabeller(const SignLabels& labels) : labels_(labels) {}

  OperatorTraits traits() const override {
    return {.partitioning = Partitioning::any, .changes = OperatorTraits::Changes::consumed};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    if (inputs[0].find(change_word::column)) {
      throw QueryError("", "its changes are led by the column " + quote(change_word::column) +
                               ", and its rows have one of that name; rename that");
    }
    Schema output{{{std::string(change_word::column), TypeId::string}}};
    ColumnUse use;
    for (const Field& field : inputs[0].fields) {
      use.copies.push_back({output.fields.size() - 1, 0, output.fields.size()});
      output.fields.push_back(field);
    }
    const auto make = [labels = labels_](const PortSchemas& schemas) {
      return make_change_labeller(schemas.inputs[0], labels);
    };
    return {{output}, make, use};
  }

 private:
  SignLabels labels_;
};

}  // namespace

LogicalOperatorPtr logical_final_table() { return std::make_shared<LogicalNetChanges>(true); }
LogicalOperatorPtr logical_net_changes() { return std::make_shared<LogicalNetChanges>(false); }

LogicalOperatorPtr logical_upsert(std::vector<std::string> key, bool gives_replaced, Ttl ttl) {
  return std::make_shared<LogicalUpsert>(std::move(key), gives_replaced, ttl);
}

LogicalOperatorPtr logical_change_labeller(const SignLabels& labels) {
  return std::make_shared<LogicalChangeLabeller>(labels);
}

}  // namespace swell
