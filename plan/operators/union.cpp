// The `union` operator.
#include "operators/union.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "expr/casts/cast.hpp"
#include "plan/logical/kind.hpp"
#include "plan/operators/operators.hpp"

namespace swell {

namespace {

// One column of a union's output.
struct UnionColumn {
  Field field;
  Port typed_by;                              // An input in which it has the type of `field`.
  std::vector<std::optional<size_t>> places;  // Its index in each input.
  std::optional<QueryError> clash = {};       // If the inputs give it types that do not meet.
};

// The names, in lower case, that some input has in more than one letter case.
std::unordered_set<std::string> ambiguous_names(std::span<const Schema> inputs) {
  std::unordered_set<std::string> ambiguous;
  for (const Schema& input : inputs) {
    std::unordered_set<std::string> seen;
    for (const Field& field : input.fields) {
      const auto [name, is_new] = seen.insert(expr::lower(field.name));
      if (!is_new) ambiguous.insert(*name);
    }
  }
  return ambiguous;
}

// The rows of windows stay such only if every input has them, and likewise for times. Any
// input's changes make the other inputs' rows inserts.
std::vector<HiddenColumn> common_hidden_columns(std::span<const Schema> inputs) {
  std::vector<HiddenColumn> common = inputs[0].hidden;
  for (const Schema& input : inputs)
    std::erase_if(common, [&](HiddenColumn role) { return !input.find(role); });
  if (std::ranges::any_of(inputs, &Schema::has_changes) && !Schema{{}, false, common}.has_changes())
    common.insert(common.begin(), HiddenColumn::sign);
  return common;
}

expr::BoundExpression hidden_union_column(const Schema& input, HiddenColumn role) {
  if (const auto place = input.find(role)) return expr::BoundExpression::column(input, *place);
  const expr::Origin one("", "1");
  return expr::BoundExpression::value(
      {one, {expr::Syntax::Kind::integer, one.text(), "", int64_t{1}}}, expr::Scope(input));
}

expr::BoundExpression union_column(const Schema& input, std::optional<size_t> place,
                                   const Field& to) {
  const bool has_values = place && input.fields[*place].layout() != Layout::none;
  if (to.layout() != Layout::none)
    return has_values ? expr::BoundExpression::widened(input, *place, to.type)
                      : expr::BoundExpression::null(to.type);
  // Passing a column on costs less than making one.
  return place && !has_values ? expr::BoundExpression::column(input, *place)
                              : expr::BoundExpression::null(TypeId::null);
}

class LogicalUnion final : public LogicalOperator {
 public:
  LogicalUnion(std::vector<std::string> inputs, std::optional<expr::Expression> blamed)
      : input_names_(std::move(inputs)), blamed_(std::move(blamed)) {}

  OperatorTraits traits() const override { return row_by_row_traits(); }

  Binding bind(std::span<const Schema> inputs) const override {
    const std::vector<UnionColumn> columns = match_columns(inputs);
    Schema output{{}, std::ranges::all_of(inputs, &Schema::open), common_hidden_columns(inputs)};
    ColumnUse use;
    for (const UnionColumn& column : columns) {
      const size_t to = output.fields.size();
      output.fields.push_back(column.field);
      if (column.clash) {
        output.fields.back().type = TypeId::null;
        use.refusals.push_back({to, *column.clash});
        continue;
      }
      for (size_t first = 0, port = 0; port < inputs.size();
           first += inputs[port++].fields.size()) {
        if (const auto place = column.places[port]) use.copies.push_back({first + *place, 0, to});
      }
    }
    const auto make = [columns, names = input_names_](const PortSchemas& schemas) {
      std::vector<UnionInput> projections;
      for (Port port = 0; port < names.size(); ++port) {
        const Schema& from = schemas.inputs[port];
        expr::BoundExpressions& own = projections.emplace_back(UnionInput{names[port], {}}).columns;
        for (const Field& to : schemas.outputs[0].fields)
          own.push_back(union_column(from, columns[own.size()].places[port], to));
        for (const HiddenColumn role : schemas.outputs[0].hidden)
          own.push_back(hidden_union_column(from, role));
      }
      return make_union(projections);
    };
    return {{output}, make, use};
  }

 private:
  std::vector<UnionColumn> match_columns(std::span<const Schema> inputs) const {
    const auto ambiguous = ambiguous_names(inputs);
    std::vector<UnionColumn> columns;
    std::unordered_map<std::string, size_t> by_name;
    for (Port port = 0; port < inputs.size(); ++port) {
      for (size_t place = 0; place < inputs[port].fields.size(); ++place) {
        const Field& field = inputs[port].fields[place];
        const std::string lowered = expr::lower(field.name);
        const auto [entry, is_new] =
            by_name.emplace(ambiguous.contains(lowered) ? field.name : lowered, columns.size());
        if (by_name.size() > max_columns)
          throw QueryError("inputs", fmt::format("too many columns: the limit is {}", max_columns));
        if (is_new) columns.push_back({field, port, decltype(UnionColumn::places)(inputs.size())});
        columns[entry->second].places[port] = place;
        widen(columns[entry->second], port, field.type);
      }
    }
    const auto object_named_as = [&](const UnionColumn& column) {
      const auto found = by_name.find(expr::lower(column.field.name) + '.');
      return found != by_name.end() && columns[found->second].field.is_marker()
                 ? &columns[found->second]
                 : nullptr;
    };
    for (const UnionColumn& column : columns) {
      if (!is_struct(column.field.type) || !object_named_as(column)) continue;
      throw QueryError("inputs",
                       fmt::format("{} is a struct in {} but a column for each key in {}: select "
                                   "it there by its name, in a map",
                                   quote(column.field.name), quote(input_names_[column.typed_by]),
                                   quote(input_names_[object_named_as(column)->typed_by])));
    }
    // An object that is always null in one input is a column of nulls there.
    std::vector<UnionColumn> kept;
    std::ranges::copy_if(columns, std::back_inserter(kept), [&](const UnionColumn& column) {
      return column.field.type != TypeId::null || !object_named_as(column);
    });
    return kept;
  }

  void widen(UnionColumn& column, Port port, DataType type) const {
    if (const auto both = expr::wider(column.field.type, type)) {
      if (*both != column.field.type) column.typed_by = port;
      column.field.type = *both;
    } else if (!column.clash && blamed_) {
      column.clash = blamed_->origin.error(
          blamed_->syntax.text,
          fmt::format("column {} is {} on one side and {} on another", quote(column.field.name),
                      name_of(column.field.type), name_of(type)),
          "give it one type, with CAST");
    } else if (!column.clash) {
      column.clash.emplace("inputs",
                           fmt::format("column {} is {} in {} but {} in {}: give it one type, with "
                                       "\"columns\" in a source or CAST in a map",
                                       quote(column.field.name), name_of(column.field.type),
                                       quote(input_names_[column.typed_by]), name_of(type),
                                       quote(input_names_[port])));
    }
  }

  std::vector<std::string> input_names_;
  std::optional<expr::Expression> blamed_;
};

}  // namespace

LogicalOperatorPtr logical_union(std::vector<std::string> inputs, expr::Expression blamed) {
  return std::make_shared<LogicalUnion>(std::move(inputs), std::move(blamed));
}

OperatorKind union_operator() {
  return {"union",
          "Merges streams, with columns matched by name",
          {{"inputs", value::list_of(value::stream()), "The streams to unite", required}},
          [](const Setting& op) {
            return std::make_shared<LogicalUnion>(op["inputs"].texts(), std::nullopt);
          }};
}

}  // namespace swell
