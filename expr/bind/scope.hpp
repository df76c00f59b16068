// The columns that an expression may name.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "data/schema.hpp"
#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"

namespace swell::expr {

class Scope {
 public:
  // `schema` must outlive this.
  explicit Scope(const Schema& schema);

  const Schema& schema() const { return schema_; }

  // The index of the field that `column` names: exactly, or else in another letter case. Nothing if
  // the schema is open and has no such field. Throws QueryError.
  std::optional<size_t> resolve(const Syntax& column, const Origin& origin) const;

  // The same, for a column that the setting `key` names.
  std::optional<size_t> resolve(const std::string& name, const std::string& key) const;
  // The indexes of those columns that the schema has: all of them, unless it is open.
  std::vector<size_t> resolve_all(const std::vector<Expression>& columns) const;

 private:
  const Schema& schema_;
  std::unordered_map<std::string, std::vector<size_t>> by_lower_name_;
};

}  // namespace swell::expr
