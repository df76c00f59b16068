#include "expr/bind/scope.hpp"

#include "data/limits.hpp"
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

  std::vector<std::string> names = schema_.names();
  std::erase(names, "");  // The results of aggregates and window functions have no name.
  const std::string suggestion = suggest(column.name, names);
  std::string advice = suggestion;
  if (name == "nil" || name == "none") {
    advice = "to test for a missing value, write IS NULL or IS NOT NULL";
  } else if (column.text.starts_with('"')) {
    advice += " (a string goes in single quotes)";
  }
  const QueryError error =
      origin.error(column.text, "unknown column " + quote(column.name), advice);
  if (advice != suggestion || suggestion.starts_with("did you mean")) throw QueryError(error);
  throw UnknownColumn(error, column.name);
}

std::optional<size_t> Scope::resolve(const std::string& name, const std::string& key) const {
  const Expression column = column_named(name, key);
  return resolve(column.syntax, column.origin);
}

bool Scope::has_object(const std::string& name) const {
  const auto found = by_lower_name_.find(lower(name) + '.');
  return found != by_lower_name_.end() && schema_.fields[found->second[0]].is_marker();
}

size_t Scope::holder_length(const std::string& name) const {
  for (size_t dot = name.rfind('.'); dot != name.npos && dot > 0; dot = name.rfind('.', dot - 1)) {
    const auto found = by_lower_name_.find(lower(name.substr(0, dot)));
    if (found == by_lower_name_.end()) continue;
    const DataType type = schema_.fields[found->second[0]].type;
    if (is_struct(type) || type == TypeId::json || type == TypeId::null) return dot;
  }
  return 0;
}

bool Scope::knows(const std::string& name) const {
  return has_field(name) || has_object(name) || holder_length(name) > 0;
}

Syntax Scope::slot(size_t index, Text text) const {
  const Field& field = schema_.fields[index];
  return {Syntax::Kind::column, text, field.name, ColumnSlot{index, field.type}};
}

Syntax Scope::object(size_t marker, Text text) const {
  const std::string& prefix = schema_.fields[marker].name;
  Syntax node{
      .kind = Syntax::Kind::object, .text = text, .operands = {slot(marker, text)}, .names = {""}};
  for (size_t i = 0; i < schema_.fields.size(); ++i) {
    const Field& field = schema_.fields[i];
    if (i == marker || !field.name.starts_with(prefix)) continue;
    const std::string key = field.name.substr(
        prefix.size(), field.name.size() - prefix.size() - (field.is_marker() ? 1 : 0));
    bool is_deeper = false;
    for (size_t dot = key.find('.'); dot != key.npos && !is_deeper; dot = key.find('.', dot + 1))
      is_deeper = has_object(prefix + key.substr(0, dot));
    if (is_deeper) continue;
    node.operands.push_back(field.is_marker() ? object(i, text) : slot(i, text));
    node.names.push_back(key);
  }
  return node;
}

void Scope::bind(Syntax& column, const Origin& origin) const {
  if (const auto* role = std::get_if<HiddenColumn>(&column.value)) {
    column.value = ColumnSlot{*schema_.find(*role), TypeId::timestamp};
    return;
  }
  const std::string name = column.name;
  const Text text = column.text;
  if (!has_field(name) && has_object(name)) {
    column.name += '.';
    column = object(*resolve(column, origin), text);
    return;
  }
  if (const size_t holder = has_field(name) ? 0 : holder_length(name)) column.name.resize(holder);
  const size_t length = column.name.size();
  if (const auto index = resolve(column, origin)) column.value = slot(*index, text).value;
  for (size_t dot = length, depth = 0; dot < name.size(); ++depth) {
    if (depth == max_nesting)
      origin.refuse(text, "too much nesting",
                    "the limit is " + std::to_string(max_nesting) + " levels");
    const size_t end = std::min(name.find('.', dot + 1), name.size());
    column = member_of(std::move(column), name.substr(dot + 1, end - dot - 1), text);
    dot = end;
  }
}

}  // namespace swell::expr
