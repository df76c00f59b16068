// The `unnest` operator.
#include "operators/unnest.hpp"

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "plan/clauses/key_list.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {
namespace {

constexpr const char* split_advice = "to split text, use string_split";

// Gives what is wrong, if the value cannot be one.
std::optional<std::string> make_a_list(expr::BoundExpression& value) {
  if (value.type() == TypeId::json) value = value.as(DataType::list_of(TypeId::json));
  if (is_list(value.type()) || value.type() == TypeId::null) return std::nullopt;
  return fmt::format("{} is {}, expected a list or a JSON array", quote(value.text()),
                     name_of(value.type()));
}

DataType item_type_of(const expr::BoundExpression& list) {
  return is_list(list.type()) ? list.type().item() : TypeId::null;
}

// One list, whose item takes its place among the input's columns.
class LogicalUnnest final : public LogicalOperator {
 public:
  explicit LogicalUnnest(const Setting& op)
      : column_(op["column"]),
        item_(name_in(op["as"])),
        index_(name_in(op["index"])),
        keeps_empty_(op["keep_empty"].is_true()) {}

  OperatorTraits traits() const override { return row_by_row_traits(/*expands=*/true); }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    auto [list, item] = column_.bind(input)[0];
    const size_t place = list.as_column().value_or(input.fields.size());
    if (const auto wrong = make_a_list(list))
      throw QueryError("column", *wrong + "; " + split_advice);
    if (item_) item = {*item_};
    item.type = item_type_of(list);

    Schema output{{}, input.open, input.hidden};
    UnnestSpec spec{{}, place, 1, index_.has_value(), keeps_empty_};
    ColumnUse use;
    use.read(list);
    const auto pass = [&](size_t from, size_t to) {
      for (size_t i = from; i < to; ++i) {
        spec.columns.push_back(expr::BoundExpression::column(input, i));
        if (i >= input.fields.size()) continue;
        use.copies.push_back({i, 0, output.fields.size()});
        output.fields.push_back(input.fields[i]);
      }
    };
    pass(0, place);
    spec.columns.push_back(list);
    output.fields.push_back(item);
    if (index_) output.fields.push_back({*index_, TypeId::int64});
    pass(std::min(place + 1, input.fields.size()), input.width());

    refuse_repeat(output, item.name, "as");
    if (index_) refuse_repeat(output, *index_, "index");
    if (output.fields.size() > max_columns)
      throw QueryError("", fmt::format("too many columns: the limit is {}", max_columns));
    return {{output}, [spec](const PortSchemas&) { return make_unnest(spec); }, use};
  }

 private:
  static std::optional<std::string> name_in(const Setting& name) {
    if (name && name.text().empty()) name.refuse("it is empty; expected a column's name");
    return name ? std::optional(name.text()) : std::nullopt;
  }

  static void refuse_repeat(const Schema& output, const std::string& name, const char* key) {
    if (std::ranges::count(output.fields, name, &Field::name) > 1)
      throw QueryError(key, "a second column named " + quote(name) + ": choose another name");
  }

  KeyList column_;
  std::optional<std::string> item_;
  std::optional<std::string> index_;
  bool keeps_empty_;
};

// Several lists side by side, after some of the input's columns.
class LogicalZip final : public LogicalOperator {
 public:
  LogicalZip(std::vector<Selected> passed, std::vector<Selected> lists,
             std::optional<std::string> index, bool keeps_empty)
      : passed_(std::move(passed)),
        lists_(std::move(lists)),
        index_(std::move(index)),
        keeps_empty_(keeps_empty) {}

  OperatorTraits traits() const override { return row_by_row_traits(/*expands=*/true); }

  Binding bind(std::span<const Schema> inputs) const override {
    SelectList list(inputs[0]);
    for (const auto* items : {&passed_, &lists_}) list.add(*items, 0);
    list.pass_all_hidden();
    Schema output = list.schema();
    UnnestSpec spec{list.columns(), passed_.size(), lists_.size(), index_.has_value(),
                    keeps_empty_};
    ColumnUse use;
    use.select({spec.columns.begin(), spec.columns.begin() + std::ssize(passed_)});
    for (size_t i = passed_.size(); const Selected& selected : lists_) {
      expr::BoundExpression& value = spec.columns[i];
      if (const auto wrong = make_a_list(value))
        selected.origin.refuse(value.text(), *wrong, split_advice);
      use.read(value);
      output.fields[i++].type = item_type_of(value);
    }
    if (index_) output.fields.push_back({*index_, TypeId::int64});
    return {{output}, [spec](const PortSchemas&) { return make_unnest(spec); }, use};
  }

 private:
  std::vector<Selected> passed_;
  std::vector<Selected> lists_;
  std::optional<std::string> index_;
  bool keeps_empty_;
};

}  // namespace

LogicalOperatorPtr logical_unnest(std::vector<Selected> passed, std::vector<Selected> lists,
                                  std::optional<std::string> index, bool keeps_empty) {
  return std::make_shared<LogicalZip>(std::move(passed), std::move(lists), std::move(index),
                                      keeps_empty);
}

OperatorKind unnest_operator() {
  return {
      "unnest",
      "Gives a row for each item of a list or a JSON array",
      {input_key(),
       {"column", value::text(), "The list: a column, which the item replaces, or an expression",
        required},
       {"as", value::text(), "The item's name; by default, the list's"},
       {"index", value::text(), "A name for the item's place in the list, from 1"},
       {"keep_empty", value::boolean(), "Gives a row with a null item for an empty or null list"}},
      construct<LogicalUnnest>};
}

}  // namespace swell
