#include "expr/bind/scope.hpp"

#include "data/suggestion.hpp"

namespace swell::expr {

Scope::Scope(const Schema& schema) : schema_(schema) {
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    by_lower_name_[lower(schema.fields[i].name)].push_back(i);
  }
}

std::optional<size_t> Scope::resolve(const Syntax& column, const Origin& origin) const {
  const std::string name = lower(column.name);
  if (const auto found = by_lower_name_.find(name); found != by_lower_name_.end()) {
    const std::vector<size_t>& matches = found->second;
    for (const size_t index : matches) {
      if (matches.size() == 1 || schema_.fields[index].name == column.name) return index;
    }
    origin.refuse(column.text, "ambiguous column " + quote(column.name),
                  "write it exactly as " + quote(schema_.fields[matches[0]].name) + " or " +
                      quote(schema_.fields[matches[1]].name));
  }
  if (schema_.open) return std::nullopt;

  std::string advice = suggest(column.name, schema_.names());
  if (name == "nil" || name == "none") {
    advice = "to test for a missing value, write IS NULL or IS NOT NULL";
  } else if (column.text.starts_with('"')) {
    advice += " (a string goes in single quotes)";
  }
  origin.refuse(column.text, "unknown column " + quote(column.name), advice);
}

std::optional<size_t> Scope::resolve(const std::string& name, const std::string& key) const {
  const Expression column = column_named(name, key);
  return resolve(column.syntax, column.origin);
}

std::vector<size_t> Scope::resolve_all(const std::vector<Expression>& columns) const {
  std::vector<size_t> indexes;
  for (const auto& [origin, column] : columns) {
    if (const auto index = resolve(column, origin)) indexes.push_back(*index);
  }
  return indexes;
}

}  // namespace swell::expr
