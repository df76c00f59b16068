// The `select` list of an over, cut into the window functions and the expressions around them.
#pragma once

#include "operators/analytic/sequencer.hpp"
#include "plan/clauses/select_list.hpp"
#include "plan/logical/column_use.hpp"

namespace swell {

// Whether a function of this name, in lower case, needs an OVER.
bool is_window_function(Text name);

// Notes the columns that the calls read.
void read_calls(const std::vector<WindowCall>& calls, ColumnUse& use);

// Every call may throw QueryError.
class WindowList {
 public:
  explicit WindowList(std::vector<Selected> select);

  const Lookahead& lookahead() const { return ahead_; }
  std::vector<WindowCall> bind_calls(const OverClause& clause) const;
  // As AggregateList::items_over(). An item may be `*`.
  std::vector<Selected> items_over(const std::vector<WindowCall>& calls, Schema& results) const;

 private:
  struct Call {
    WindowCall::Kind kind;
    expr::Expression what;  // The call of an aggregate, or the value that is taken.
    expr::Syntax frame;
  };

  // Each call in `syntax` becomes a column whose value is its index.
  void lift(expr::Syntax& syntax, const expr::Origin& origin);
  expr::Syntax lift_shift(const expr::Syntax& call, const expr::Origin& origin);
  expr::Syntax add(Call call, Text text);

  std::vector<Selected> items_;
  std::vector<Call> calls_;
  Lookahead ahead_;
};

}  // namespace swell
