// The names of a pair of rows' columns: `left.x` and `right.x`, or bare where that is unique.
#pragma once

#include <array>
#include <unordered_map>

#include "expr/bind/select_list.hpp"

namespace swell {

inline constexpr Port left_side = 0;
inline constexpr Port right_side = 1;

// Every call may throw QueryError.
class Sides {
 public:
  explicit Sides(std::span<const Schema> inputs);
  Sides(const Sides&) = delete;

  // With every name in full. `both` has the left's columns and then the right's.
  const Schema& of(Port side) const { return qualified_[side]; }
  const Schema& both() const { return both_; }
  // The same columns as `both`, as `*` names them.
  std::vector<Field> starred() const;

  // Writes each name in full, and notes that its column is needed. A bare one that both sides have
  // is `preferred`'s, or else is refused.
  void qualify(expr::Syntax& syntax, const expr::Origin& origin,
               std::optional<Port> preferred = {});
  void qualify_column(expr::Syntax& column, const expr::Origin& origin,
                      std::optional<Port> preferred);
  void need_all_of(Port side) { needed_[side].assign(needed_[side].size(), true); }
  bool is_needed(Port side, size_t column) const { return needed_[side][column]; }

  // Adds items, or else `*`, to a list that is to be run on `both`.
  void select(std::vector<expr::Selected>& items, expr::SelectList& list);

  // How well a side has this bare name: 2 exactly, 1 in another letter case, or else 0.
  int has(Port side, const std::string& name) const;

 private:
  std::array<Schema, 2> inputs_;
  std::array<expr::Scope, 2> scopes_;
  std::array<Schema, 2> qualified_;
  Schema both_;
  std::array<std::unordered_multimap<std::string, std::string>, 2> by_lower_name_;
  std::array<std::vector<bool>, 2> needed_;
};

// The side that a name starts with, if any.
std::optional<Port> side_named_in(const std::string& name);

// The items of a join's `select`, or else `*`. `left.*` is a `*` with that as its alias. Throws
// QueryError.
std::vector<expr::Selected> parse_pair_select(const std::vector<std::string>& select);

}  // namespace swell
