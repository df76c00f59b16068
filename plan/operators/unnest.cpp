// The `unnest` operator.
#include "operators/unnest.hpp"

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "plan/clauses/key_list.hpp"
#include "plan/logical/kind.hpp"

namespace swell {
namespace {

class LogicalUnnest final : public LogicalOperator {
 public:
  explicit LogicalUnnest(const Setting& op)
      : column_(op["column"]),
        item_(name_in(op["as"])),
        index_(name_in(op["index"])),
        keeps_empty_(op["keep_empty"].is_true()) {}

  OperatorTraits traits() const override {
    return {.partitioning = Partitioning::any, .expands = true};
  }

  Binding bind(std::span<const Schema> inputs) const override {
    const Schema& input = inputs[0];
    auto [list, item] = column_.bind(input)[0];
    const size_t place = list.as_column().value_or(input.fields.size());
    if (list.type() == TypeId::json) list = list.as(DataType::list_of(TypeId::json));
    if (!is_list(list.type()) && list.type() != TypeId::null) {
      throw QueryError(
          "column",
          fmt::format("{} is {}, expected a list or a JSON array; to split text, use string_split",
                      quote(list.text()), name_of(list.type())));
    }
    if (item_) item = {*item_};
    item.type = is_list(list.type()) ? list.type().item() : TypeId::null;

    Schema output{{}, input.open, input.hidden};
    UnnestSpec spec{{}, place, index_.has_value(), keeps_empty_};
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

}  // namespace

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
