#include "query/sql/resolve/scope.hpp"

#include <ranges>

#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"

namespace swell::sql {

namespace {

using NameParts = std::span<const std::string>;

bool is_same_name(const std::string& a, const std::string& b) {
  const bool is_ascii = std::ranges::none_of(a, [](char c) { return (c & 0x80) != 0; });
  return is_ascii ? equal_in_any_case(a, b) : expr::lower(a) == expr::lower(b);
}

std::string dotted(NameParts parts) { return fmt::format("{}", fmt::join(parts, ".")); }

// A nested object is a column for each key, so its members are known. A key may hold dots.
std::optional<Syntax> member_within(Syntax value, NameParts path, Text text) {
  while (!path.empty() && value.kind == Syntax::Kind::object) {
    auto key = std::ranges::find(value.names, path[0]);
    size_t length = 1;
    for (size_t parts = 1; key == value.names.end() && parts <= path.size(); length = parts++) {
      const std::string wanted = dotted(path.first(parts));
      key = std::ranges::find_if(
          value.names, [&](const std::string& name) { return is_same_name(name, wanted); });
    }
    if (key == value.names.end() || key == value.names.begin()) return std::nullopt;
    value = Syntax(value.operands[static_cast<size_t>(key - value.names.begin())]);
    path = path.subspan(length);
  }
  value.text = text;
  for (const std::string& member : path) value = expr::member_of(std::move(value), member, text);
  return value;
}

// `a.b.c` is a column of the table `a`, or else a member of the column `a`. A column's own name may
// hold dots too, and the longest such name comes first.
std::optional<Syntax> find_among(const std::vector<Visible>& columns, NameParts parts, Text text,
                                 const expr::Origin& origin) {
  for (size_t first = parts.size() > 1 ? 2 : 1; first-- > 0;) {
    const std::string table = first == 1 ? expr::lower(parts[0]) : "";
    for (size_t end = parts.size(); end > first; --end) {
      const Name name{dotted(parts.subspan(first, end - first)), text};
      const Visible* found = find_column(columns, table, name, origin);
      if (!found) continue;
      if (auto member = member_within(found->value, parts.subspan(end), text)) return member;
    }
  }
  return std::nullopt;
}

std::optional<Syntax> find_here(const Scope& scope, NameParts parts, Text text,
                                const expr::Origin& origin) {
  const auto among_aliases = [&] {
    return scope.aliases ? find_among(*scope.aliases, parts, text, origin) : std::nullopt;
  };
  std::optional<Syntax> column = find_among(scope.rows.columns, parts, text, origin);
  if (!column) return among_aliases();
  const auto is_it = [&](const Syntax& key) { return is_same(key, *column); };
  if (!scope.keys || std::ranges::any_of(*scope.keys, is_it)) return column;
  const std::optional<Syntax> alias = among_aliases();
  return alias ? alias : column;
}

void add_names(const std::string& name, const Syntax& value, std::vector<std::string>& names) {
  names.push_back(name);
  for (size_t i = 1; value.kind == Syntax::Kind::object && i < value.names.size(); ++i)
    add_names(name + "." + value.names[i], value.operands[i], names);
}

[[noreturn]] void refuse_unknown(const Scope& scope, const Syntax& column,
                                 const expr::Origin& origin) {
  const std::string table = column.names.size() > 1 ? expr::lower(column.names[0]) : "";
  std::vector<std::string> names;
  const OpenSource* open = nullptr;
  bool has_table = false;
  bool has_list = false;
  for (const Scope* each = &scope; each; each = each->outer) {
    has_table |=
        !table.empty() && (std::ranges::count(each->rows.columns, table, &Visible::table) +
                               std::ranges::count(each->rows.open, table, &OpenSource::table) >
                           0);
  }
  for (const Scope* each = &scope; each; each = each->outer) {
    for (const Visible& known : each->rows.columns) {
      if (has_table && known.table != table) continue;
      add_names(known.name, known.value, names);
      has_list |= known.is_listed;
    }
    for (const OpenSource& source : each->rows.open) {
      if (!open && (!has_table || source.table == table)) open = &source;
    }
  }
  const std::string name = dotted(NameParts(column.names).subspan(has_table ? 1 : 0));
  const std::string suggestion = suggest(name, names);
  const bool is_misspelt = suggestion.starts_with("did you mean");
  std::string hint;
  if (column.text.starts_with('"') && !has_table) {
    hint = " (a string goes in single quotes)";
  } else if (has_list && !is_misspelt) {
    hint = " (a table has only the columns that it lists, unless it has infer = true)";
  }
  const QueryError error =
      origin.error(column.text, "unknown column " + quote(column.name), suggestion + hint);
  if (open && (open->is_empty || !is_misspelt)) throw NeedsColumn(error, open->source, name);
  throw QueryError(error);
}

}  // namespace

const Visible* find_column(const std::vector<Visible>& columns, const std::string& table,
                           const Name& name, const expr::Origin& origin) {
  std::vector<const Visible*> found;
  for (const Visible& column : columns) {
    if ((table.empty() ? !column.needs_table : column.table == table) &&
        is_same_name(column.name, name.name))
      found.push_back(&column);
  }
  if (found.size() < 2) return found.empty() ? nullptr : found[0];
  // Within one table, two names can differ only in their letter case.
  const auto other = std::ranges::find_if(
      found, [&](const Visible* column) { return column->table != found[0]->table; });
  const auto is_exact = [&](const Visible* column) { return column->name == name.name; };
  if (other == found.end() && std::ranges::count_if(found, is_exact) == 1)
    return *std::ranges::find_if(found, is_exact);
  const auto in_full = [](const Visible* column) {
    return quote(column->table.empty() ? column->name : column->table + "." + column->name);
  };
  const std::string first = in_full(found[0]);
  const std::string second = in_full(other == found.end() ? found[1] : *other);
  origin.refuse(name.text, "ambiguous column " + quote(name.name),
                first == second ? "give the two different names, or their tables different aliases"
                                : "write " + first + " or " + second);
}

Syntax Scope::find(const Syntax& column, const expr::Origin& origin) const {
  // A name in quotes may be the dotted name of a nested column.
  std::vector<std::string> split;
  for (const auto part : std::views::split(column.name, '.'))
    split.emplace_back(part.begin(), part.end());
  if (split.size() > max_nesting) {
    origin.refuse(column.text, "too much nesting",
                  "the limit is " + std::to_string(max_nesting) + " levels");
  }
  int level = 0;
  for (const Scope* scope = this; scope; scope = scope->outer, ++level) {
    std::optional<Syntax> found = find_here(*scope, column.names, column.text, origin);
    if (!found && split.size() > column.names.size())
      found = find_here(*scope, split, column.text, origin);
    if (!found) continue;
    shift_levels(*found, level);
    return *found;
  }
  const std::string word = expr::lower(column.text);
  if (word == "current_timestamp" || word == "localtimestamp") return call("now", column.text, {});
  if (word == "current_date") {
    return {Syntax::Kind::cast,
            column.text,
            "date",
            DataType(TypeId::date),
            {call("now", column.text, {})}};
  }
  if (word == "window_time")
    origin.lacks(column.text, "window_time", "use window_end, which follows the watermark");
  refuse_unknown(*this, column, origin);
}

void shift_levels(Syntax& value, int by) {
  expr::for_each_column(value, [by](Syntax& column) {
    if (auto* reference = std::get_if<expr::ColumnRef>(&column.value)) reference->level += by;
  });
}

bool reads_outer_query(const Syntax& value) {
  return has_node(value, [](const Syntax& node) {
    const auto* reference = std::get_if<expr::ColumnRef>(&node.value);
    return reference && reference->level > 0;
  });
}

}  // namespace swell::sql
