// The operators, for a front end that has parsed their clauses itself. A JSON query reaches the
// same ones through the registry. Each call may throw QueryError.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/clauses/aggregate_list.hpp"
#include "plan/clauses/grouping_clause.hpp"
#include "plan/clauses/join_clause.hpp"
#include "plan/clauses/window_list.hpp"

namespace swell {

using LogicalOperatorPtr = std::shared_ptr<const LogicalOperator>;
using BoundNames = std::array<std::string, 2>;  // The columns for a window's start and end.

LogicalOperatorPtr logical_filter(expr::Expression where);
LogicalOperatorPtr logical_map(std::vector<Selected> items);
// The output has the `passed` columns, an item of each list, and any index.
LogicalOperatorPtr logical_unnest(std::vector<Selected> passed, std::vector<Selected> lists,
                                  std::optional<std::string> index, bool keeps_empty);
// `blamed` is for a column whose types do not meet.
LogicalOperatorPtr logical_union(std::vector<std::string> inputs, expr::Expression blamed);

// See make_retime(). A row whose `time` is null gets the earliest time that there is.
LogicalOperatorPtr logical_retime(expr::Expression time, std::optional<Duration> lead,
                                  Duration spread);
// The output has the `passed` columns, and then the bounds.
LogicalOperatorPtr logical_assign_windows(std::vector<Selected> passed, expr::Expression time,
                                          Window window, BoundNames bounds);

LogicalOperatorPtr logical_aggregate(GroupingClause grouping, AggregateList list,
                                     BoundNames bounds);
LogicalOperatorPtr logical_dedup(KeyList keys, std::optional<Duration> ttl);
// With `by_time`, `by` orders the rows of one event time.
LogicalOperatorPtr logical_over(KeyList keys, bool by_time, KeyList by, WindowList list);

struct TopRows {
  uint64_t limit;
  bool keeps_ties = true;
  bool inherits_windows = false;         // If it has no window, and its input's rows are of some.
  std::optional<std::string> rank = {};  // A column to add.
};
LogicalOperatorPtr logical_top(GroupingClause grouping, KeyList by, TopRows rows);
// By event time, if `by` is empty.
LogicalOperatorPtr logical_sort(KeyList by);
LogicalOperatorPtr logical_limit(uint64_t offset, uint64_t rows);

LogicalOperatorPtr logical_join(JoinClause on, JoinKind kind, std::vector<Selected> items);
// Its second input is read to its end first, so no source of the first input may feed it.
LogicalOperatorPtr logical_lookup(JoinClause on, JoinKind kind, std::vector<Selected> items);
LogicalOperatorPtr logical_asof(JoinClause on, JoinKind kind, bool strict,
                                std::vector<Selected> items);

}  // namespace swell
