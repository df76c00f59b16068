// The columns that an expression may name.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "data/error.hpp"
#include "data/schema.hpp"
#include "expr/parse/origin.hpp"
#include "expr/parse/syntax.hpp"

namespace swell::expr {

// A name that is like no column's, and so may be one that the input has yet to show.
class UnknownColumn : public QueryError {
 public:
  UnknownColumn(const QueryError& error, std::string name)
      : QueryError(error), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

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

  // In any letter case.
  bool has_field(const std::string& name) const { return by_lower_name_.contains(lower(name)); }
  // Whether the name is a field's, a nested object's, or that of a member of some field.
  bool knows(const std::string& name) const;
  // Turns a column into the expression that gives it, with a slot for each field that it reads.
  // Throws QueryError.
  void bind(Syntax& column, const Origin& origin) const;

 private:
  bool has_object(const std::string& name) const;
  // The length of the longest part before a dot that names a field with members, or 0.
  size_t holder_length(const std::string& name) const;
  Syntax slot(size_t index, Text text) const;
  Syntax object(size_t marker, Text text) const;

  const Schema& schema_;
  std::unordered_map<std::string, std::vector<size_t>> by_lower_name_;
};

}  // namespace swell::expr
