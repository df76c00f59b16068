// A key such as `group_by` or `by`. Each of its texts is the name of a column as it stands, with
// any spaces or signs, or else an expression. Only the input can tell which.
#pragma once

#include <string>
#include <vector>

#include "expr/bind/bound_expression.hpp"
#include "operators/state/ordering.hpp"
#include "plan/settings/setting.hpp"

namespace swell {

// Each bind throws QueryError.
class KeyList {
 public:
  KeyList() = default;
  // One text, a list, or none.
  explicit KeyList(const Setting& setting) : key_(setting.key()), texts_(setting.texts()) {}
  // Columns by their exact names, and for bind_ordering() the order of each.
  explicit KeyList(std::vector<std::string> columns, std::vector<SortOrder> orders = {})
      : texts_(std::move(columns)), orders_(std::move(orders)) {}

  bool empty() const { return texts_.empty(); }

  struct Bound {
    expr::BoundExpression value;
    Field field;  // Named by AS, or else as in a `select`.
  };
  std::vector<Bound> bind(const Schema& input) const;
  expr::BoundExpressions bind_values(const Schema& input) const;
  // `usual` is for a key that has no ASC or DESC.
  Ordering bind_ordering(const Schema& input, SortOrder usual = {}) const;

 private:
  std::string key_;
  std::vector<std::string> texts_;
  std::vector<SortOrder> orders_;
};

}  // namespace swell
