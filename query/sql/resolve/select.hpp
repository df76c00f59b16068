// One SELECT, from its FROM clause on. The steps come in SQL's order:
//
//   WHERE, GROUP BY, HAVING, window functions, QUALIFY, unnest, DISTINCT, ORDER BY, LIMIT
//
// In a correlated subquery, each step that looks at several rows also groups them by the inner
// side of the correlation. So the subquery is computed once, for all the outer rows.
#pragma once

#include "query/sql/resolve/resolver.hpp"

namespace swell::sql {

class SelectResolver {
 public:
  SelectResolver(Resolver& resolver, const Query& query, const Select& select, Rows from,
                 const Scope* outer, Use use);

  // Throws QueryError.
  Block resolve();

 private:
  // select_list.cpp
  void resolve_items();
  void add_star(const SelectItem& star);
  Syntax item_or_value(const Syntax& written, bool prefers_alias, const char* clause);
  void resolve_keys();
  void resolve_order();

  // grouping.cpp
  void group();
  void regroup(Syntax& value, Aggregate& aggregate, const KeyColumns& key_ids);
  void add_windows();
  void lift_windows(Syntax& value, std::vector<Over>& overs, Computed& computed);
  void add_unnests();
  void prepare_arguments(Syntax& call, const char* clause);

  // select.cpp
  void where();
  void key_by_correlation();
  Block aggregate_for_each_outer_row();
  void finish_rows();
  void keep_first_rows(KeyColumns keys, const OrderKeys& order, uint64_t offset, uint64_t rows);
  void expect_one_row();
  std::vector<Syntax*> later_values();
  Place place() const { return resolver_.at(query_.text); }

  Resolver& resolver_;
  Algebra& algebra_;
  const expr::Origin& origin_;
  const Query& query_;
  const Select& select_;
  const Rows from_;
  const Use use_;
  std::vector<Visible> aliases_;
  Scope scope_;

  Relation* rows_;
  std::vector<Visible> items_;
  std::vector<OpenSource> open_;  // The open sources that a star passes on.
  Syntaxes keys_;
  std::optional<Syntax> having_;
  std::optional<Syntax> qualify_;
  Syntaxes distinct_on_;
  Syntaxes order_;  // Orderings.
  uint64_t offset_ = 0;
  uint64_t limit_ = INT64_MAX;
  Columns counts_;  // The aggregates that are 0, and not null, over no rows.

  Syntaxes correlation_;
  KeyColumns correlated_keys_;
};

}  // namespace swell::sql
