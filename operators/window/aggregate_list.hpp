// A `select` list with aggregates in it, cut into the aggregates and the expressions around them.
#pragma once

#include "expr/bind/select_list.hpp"
#include "operators/window/functions.hpp"

namespace swell {

// Every call may throw QueryError.
class AggregateList {
 public:
  explicit AggregateList(const std::vector<std::string>& select);

  // In these, each aggregate has become a column, which is one of result_fields().
  std::vector<expr::Selected>& items() { return items_; }
  static bool is_result(const expr::Syntax& column);

  struct Lifted {
    expr::Origin origin;
    expr::Text text;
    AggregateCall call;
    std::optional<expr::Syntax> argument;
  };
  std::vector<Lifted>& aggregates() { return aggregates_; }

  // Adds the arguments to `projection`. Gives the type of each aggregate's.
  std::vector<DataType> project_arguments(expr::Projection& projection,
                                          const expr::Scope& scope) const;
  // For arguments of those types, which start at that column.
  States make_states(std::span<const DataType> types, size_t first_column) const;
  std::vector<Field> result_fields(const States& states) const;

 private:
  void lift(expr::Syntax& syntax, const expr::Origin& origin);

  std::vector<expr::Selected> items_;
  std::vector<Lifted> aggregates_;
};

}  // namespace swell
