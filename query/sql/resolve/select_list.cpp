// The select list, and the clauses that may name its items: GROUP BY and ORDER BY.
#include <algorithm>

#include "data/limits.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "query/sql/resolve/select.hpp"

namespace swell::sql {

void SelectResolver::resolve_items() {
  for (const SelectItem& item : select_.items) {
    if (item.is_star) {
      add_star(item);
    } else {
      const Syntax& written = item.value;
      Visible named{"", std::string(written.text), resolver_.value(written, scope_)};
      if (written.kind == Syntax::Kind::call && written.name == ".")
        named.name = written.operands[1].name;
      if (written.kind == Syntax::Kind::column) {
        // A column keeps the letter case of its own name.
        const auto id = id_of(named.value);
        named.name = written.names.back();
        for (const Visible& known : from_.columns) {
          if (id && id == id_of(known.value) && expr::lower(known.name) == expr::lower(named.name))
            named.name = known.name;
        }
      }
      if (item.alias) {
        named.name = item.alias->name;
        std::erase_if(aliases_, [&](const Visible& alias) { return alias.name == named.name; });
        aliases_.push_back(named);
      }
      items_.push_back(std::move(named));
    }
    if (items_.size() > max_columns)
      origin_.refuse(item.value.text, "too many columns",
                     "the limit is " + std::to_string(max_columns));
  }
}

void SelectResolver::add_star(const SelectItem& star) {
  const Text text = star.value.text;
  const std::vector<std::string>& owner = star.value.names;
  const std::string table = owner.size() == 1 ? expr::lower(owner[0]) : "";
  Rows starred{rows_};
  for (const Visible& column : from_.columns) {
    if (owner.empty() ? !column.needs_table : !table.empty() && column.table == table)
      starred.columns.push_back(column);
  }
  for (const OpenSource& source : from_.open) {
    if (owner.empty() || source.table == table)
      starred.open.push_back({"", source.source, source.is_empty});
  }
  open_.insert(open_.end(), starred.open.begin(), starred.open.end());
  if (starred.columns.empty() && starred.open.empty()) {
    if (owner.empty()) origin_.refuse(text, "* stands for no column", "add FROM and a table");
    const std::string name = fmt::format("{}", fmt::join(owner, "."));
    const Syntax object = scope_.find({Syntax::Kind::column, text, name, {}, {}, owner}, origin_);
    if (object.kind != Syntax::Kind::object)
      origin_.lacks(text, "* of a struct or of JSON", "name each member, as in item.sku");
    for (size_t i = 1; i < object.names.size(); ++i)
      starred.columns.push_back({"", object.names[i], object.operands[i]});
  }

  // A bare name stands for that column of every table.
  const auto for_each_named = [&](const Syntax& written, const auto& change) {
    const std::string own_table = written.names.size() > 1 ? expr::lower(written.names[0]) : "";
    bool is_found = false;
    for (Visible& column : starred.columns) {
      if (expr::lower(column.name) != expr::lower(written.names.back()) ||
          (!own_table.empty() && column.table != own_table))
        continue;
      is_found = true;
      change(column);
    }
    if (is_found) return;
    Scope{starred}.find(written, origin_);
    origin_.refuse(written.text, quote(written.name) + " is not a column of *", "name a whole one");
  };
  for (Visible& column : starred.columns) {
    column.needs_table = false;
    column.value.text = text;
  }
  for (const auto& [value, name, is_star, excluded, replaced] : star.replaced) {
    for_each_named(
        {Syntax::Kind::column, name->text, name->name, {}, {}, {name->name}},
        [&, &value = value](Visible& column) { column.value = resolver_.value(value, scope_); });
  }
  for (const Syntax& name : star.excluded)
    for_each_named(name, [](Visible& column) { column.needs_table = true; });
  const size_t before = items_.size();
  for (const Visible& column : starred.columns) {
    if (!column.needs_table) items_.push_back({"", column.name, column.value});
  }
  if (items_.size() == before && select_.items.size() == 1 && open_.empty())
    origin_.refuse(text, "no column is left", "exclude fewer");
}

// A number is the item at that place.
Syntax SelectResolver::item_or_value(const Syntax& written, bool prefers_alias,
                                     const char* clause) {
  const Visible* item = nullptr;
  if (written.kind == Syntax::Kind::integer && !is_parameter(written)) {
    const int64_t place = std::get<int64_t>(written.value);
    if (place > std::ssize(items_) && !open_.empty() && open_[0].is_empty)
      return null(written.text);
    if (place < 1 || place > std::ssize(items_)) {
      origin_.refuse(written.text, fmt::format("{} {} names no item", clause, place),
                     fmt::format("the select list has {}", items_.size()));
    }
    item = &items_[static_cast<size_t>(place - 1)];
  } else if (prefers_alias && written.kind == Syntax::Kind::column && written.names.size() == 1) {
    const auto has_name = [&](const Visible& each) {
      return expr::lower(each.name) == expr::lower(written.name);
    };
    item = find_column(aliases_, "", {written.name, written.text}, origin_);
    if (!item && std::ranges::count_if(items_, has_name) == 1)
      item = &*std::ranges::find_if(items_, has_name);
  }
  return item ? item->value : resolver_.value(written, scope_);
}

void SelectResolver::resolve_keys() {
  for (const Syntax& written : select_.group_by.value_or(Syntaxes()))
    keys_.push_back(item_or_value(written, false, "GROUP BY"));
  if (!select_.groups_by_all) return;
  const bool has_aggregate = std::ranges::any_of(
      items_, [](const Visible& item) { return has_node(item.value, is_aggregate_call); });
  for (const Visible& item : items_) {
    if (has_node(item.value, is_aggregate_call) || has_node(item.value, is_window_call)) continue;
    if (!has_aggregate || reads_any(item.value, from_.relation->columns))
      keys_.push_back(item.value);
  }
}

void SelectResolver::resolve_order() {
  for (const Syntax& written : select_.distinct_on)
    distinct_on_.push_back(item_or_value(written, true, "DISTINCT ON"));
  for (Syntax ordering : query_.order_by) {
    ordering.operands[0] = item_or_value(ordering.operands[0], true, "ORDER BY");
    order_.push_back(std::move(ordering));
  }
  for (const Visible& item : query_.order_by_all ? items_ : std::vector<Visible>())
    order_.push_back(
        {Syntax::Kind::ordering, item.value.text, "", *query_.order_by_all, {item.value}});

  const auto count_of = [this](const std::optional<Syntax>& written, uint64_t otherwise) {
    const auto count =
        written ? resolver_.constant(*written, TypeId::int64, "a number of rows") : std::nullopt;
    if (count && std::get<int64_t>(*count) < 0)
      origin_.refuse(written->text, "a negative number of rows", "expected 0 or more");
    return count ? static_cast<uint64_t>(std::get<int64_t>(*count)) : otherwise;
  };
  limit_ = count_of(query_.limit, limit_);
  offset_ = count_of(query_.offset, 0);
}

}  // namespace swell::sql
