// A `select` list with aggregates in it, cut into the aggregates and the expressions around them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/bind/bound_aggregate.hpp"
#include "plan/clauses/select_list.hpp"

namespace swell {

// Every call may throw QueryError.
struct AggregateList {
  explicit AggregateList(std::vector<Selected> select);

  bool depends_on_order() const;

  // Binds the arguments to `input`.
  std::vector<BoundAggregate> bind_calls(const Schema& input,
                                         expr::Upkeep upkeep = expr::Upkeep::once) const;
  // Appends a field with no name to `results` for each aggregate, and gives the items with each
  // aggregate pointing at its field.
  std::vector<Selected> items_over(const std::vector<BoundAggregate>& bound, Schema& results) const;

  // True for a column of an item that stands for an aggregate, and not for a name.
  static bool is_result(const expr::Syntax& column) { return column.value.index() != 0; }

  // In an item, an aggregate has become a column whose value is its index in `calls`.
  std::vector<Selected> items;
  std::vector<expr::Expression> calls;

 private:
  void lift(expr::Syntax& syntax, const expr::Origin& origin);
};

// As items_over(), for any items whose calls have become numbered columns.
std::vector<Selected> point_at_results(std::vector<Selected> items, std::span<const DataType> types,
                                       Schema& results);

}  // namespace swell
