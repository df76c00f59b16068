#include "operators/map.hpp"

#include <unordered_set>
#include <utility>

#include "engine/data/error.hpp"
#include "engine/data/limits.hpp"
#include "engine/data/suggestion.hpp"
#include "operators/expr/binder.hpp"
#include "operators/expr/parser.hpp"
#include "operators/expr/projection.hpp"

namespace swell {
namespace {

class Map final : public Operator {
 public:
  explicit Map(const std::vector<std::string>& select) {
    if (select.empty()) throw QueryError("select", "found no items: expected at least one");
    for (size_t i = 0; i < select.size(); ++i) {
      const expr::Origin origin("select[" + std::to_string(i) + "]", select[i]);
      expr::SelectItem item = expr::parse_select_item(origin);
      if (item.expression) expr::check_functions(*item.expression, origin);
      items_.emplace_back(origin, std::move(item));
    }
  }

  std::vector<Schema> bind(std::span<const Schema> inputs) override {
    const expr::Scope scope(inputs[0]);
    Schema output;
    std::unordered_set<std::string> names;
    for (const auto& [origin, item] : items_) {
      output.open |= !item.expression && inputs[0].open;
      for (Field& field :
           item.expression ? std::vector{add(origin, item, scope)} : add_all(inputs[0])) {
        if (!names.insert(field.name).second) {
          throw QueryError(origin.key(), "a second column named " + quote(field.name) +
                                             ": give it another name with AS, or leave one out");
        }
        if (names.size() > max_columns) {
          throw QueryError(origin.key(),
                           "too many columns: the limit is " + std::to_string(max_columns));
        }
        output.fields.push_back(std::move(field));
      }
    }
    return {output};
  }

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    projection_.run(batch, output);
  }

 private:
  std::vector<Field> add_all(const Schema& input) {
    for (size_t i = 0; i < input.fields.size(); ++i) projection_.pass(i);
    return input.fields;
  }

  Field add(const expr::Origin& origin, const expr::SelectItem& item, const expr::Scope& scope) {
    const expr::Syntax& syntax = *item.expression;
    const bool is_column = syntax.kind == expr::Syntax::Kind::column;
    if (const auto index = is_column ? scope.resolve(syntax, origin) : std::nullopt) {
      projection_.pass(*index);
      const Field& field = scope.schema().fields[*index];
      return item.alias ? Field{*item.alias, field.type} : field;
    }
    expr::NodePtr node = expr::bind_value(syntax, origin, scope);
    const Type type = node->type();
    projection_.compute(std::move(node));
    return {item.alias.value_or(is_column ? syntax.name : std::string(syntax.text)), type};
  }

  std::vector<std::pair<expr::Origin, expr::SelectItem>> items_;
  expr::Projection projection_;
};

}  // namespace

std::unique_ptr<Operator> make_map(const std::vector<std::string>& select) {
  return std::make_unique<Map>(select);
}

}  // namespace swell
