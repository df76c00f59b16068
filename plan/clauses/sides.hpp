// The names of a pair of rows' columns: `left.x` and `right.x`, or bare where that is unique.
#pragma once

#include <array>

#include "operators/match/pairing.hpp"
#include "plan/clauses/select_list.hpp"

namespace swell {

// Every call may throw QueryError.
class Sides {
 public:
  explicit Sides(std::span<const Schema> inputs);
  Sides(const Sides&) = delete;

  // With every name in full. `both` is the schema of a batch of pairs.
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
  // For each field of each side, whether some expression on pairs names it.
  using Needed = std::array<std::vector<bool>, 2>;
  const Needed& needed() const { return needed_; }

  // Adds the items to a list whose input is `both`. A semi or an anti join has only left columns.
  void select(std::vector<Selected> items, SelectList& list, JoinKind kind);

 private:
  // True if the side has a column, an object or a member of that name, in any letter case.
  bool has(Port side, const std::string& name) const;
  // True if the nested object, named by its marker, has the same members on both sides.
  bool has_same_members(const std::string& object) const;

  std::array<Schema, 2> inputs_;
  std::array<expr::Scope, 2> scopes_;
  std::array<Schema, 2> qualified_;
  Schema both_;
  Needed needed_;
};

// The side that a name starts with, if any.
std::optional<Port> side_named_in(const std::string& name);

// The items of a join's `select`, or else `*`. `left.*` is a `*` with that as its alias. Throws
// QueryError.
std::vector<Selected> parse_pair_select(const std::vector<std::string>& select,
                                        const expr::Externals& externals);

}  // namespace swell
