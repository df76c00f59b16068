#include "plan/clauses/sides.hpp"

#include "data/suggestion.hpp"

namespace swell {
namespace {

constexpr std::array<std::string_view, 2> prefixes{"left.", "right."};

}  // namespace

std::optional<Port> side_named_in(const std::string& name) {
  for (const Port side : {left_side, right_side}) {
    if (expr::lower(name).starts_with(prefixes[side])) return side;
  }
  return std::nullopt;
}

std::vector<Selected> parse_pair_select(const std::vector<std::string>& select,
                                        const expr::Externals& externals) {
  std::vector<std::string> texts = select.empty() ? std::vector<std::string>{"*"} : select;
  const auto is_side_star = [](const std::string& text) {
    const auto side = side_named_in(text);
    return side && text.substr(prefixes[*side].size()) == "*";
  };
  std::ranges::replace_if(texts, is_side_star, "*");
  std::vector<Selected> items = parse_select(texts, externals);
  for (size_t i = 0; i < select.size(); ++i) {
    if (is_side_star(select[i])) items[i].item.alias = select[i];
  }
  check_functions(items);
  return items;
}

Sides::Sides(std::span<const Schema> inputs)
    : inputs_{inputs[0], inputs[1]}, scopes_{expr::Scope(inputs_[0]), expr::Scope(inputs_[1])} {
  for (const Port side : {left_side, right_side}) {
    for (const Field& field : inputs[side].fields) {
      qualified_[side].fields.push_back({std::string(prefixes[side]) + field.name, field.type});
      both_.fields.push_back(qualified_[side].fields.back());
    }
    both_.open |= qualified_[side].open = inputs[side].open;
    needed_[side].resize(inputs[side].fields.size());
  }
  both_.hidden = inputs[left_side].hidden;
}

bool Sides::has(Port side, const std::string& name) const { return scopes_[side].knows(name); }

bool Sides::has_same_members(const std::string& object) const {
  return std::ranges::all_of(std::array{left_side, right_side}, [&](Port side) {
    return std::ranges::all_of(inputs_[side].fields, [&](const Field& field) {
      return !expr::lower(field.name).starts_with(expr::lower(object)) ||
             scopes_[1 - side].has_field(field.name);
    });
  });
}

std::vector<Field> Sides::starred() const {
  std::vector<Field> fields;
  for (const Port side : {left_side, right_side}) {
    for (const Field& field : inputs_[side].fields) {
      const bool stands_alone =
          !scopes_[1 - side].has_field(field.name) && !side_named_in(field.name);
      fields.push_back(stands_alone ? field : both_.fields[fields.size()]);
      // Under one name it would lack the members that have the other, so it gets no name.
      if (field.is_marker() && !stands_alone && !has_same_members(field.name))
        fields.back().name += '.';
    }
  }
  return fields;
}

void Sides::qualify(expr::Syntax& syntax, const expr::Origin& origin,
                    std::optional<Port> preferred) {
  expr::for_each_column(syntax,
                        [&](expr::Syntax& column) { qualify_column(column, origin, preferred); });
}

void Sides::qualify_column(expr::Syntax& column, const expr::Origin& origin,
                           std::optional<Port> preferred) {
  std::optional<Port> side = side_named_in(column.name);
  if (side) {
    const std::string written = column.name;
    column.name.erase(0, prefixes[*side].size());
    for (const Port holder : {*side, 1 - *side}) {
      if (!has(*side, column.name) && has(holder, written)) {
        origin.refuse(column.text, "unknown column " + quote(column.name),
                      "for the column that an earlier join named " + quote(written) + ", write " +
                          quote(std::string(prefixes[holder]) + written));
      }
    }
  } else if (const bool left = has(left_side, column.name), right = has(right_side, column.name);
             left && right) {
    // A column comes before an object or a member of the same name.
    const bool is_left_column = scopes_[left_side].has_field(column.name);
    const bool one_is_a_column = is_left_column != scopes_[right_side].has_field(column.name);
    side = !one_is_a_column ? preferred : is_left_column ? left_side : right_side;
    if (!side) {
      origin.refuse(
          column.text, "both sides have a column " + quote(column.name),
          "write left." + std::string(column.text) + " or right." + std::string(column.text));
    }
  } else if (left || right) {
    side = left ? left_side : right_side;
  } else if (both_.open) {
    side = inputs_[left_side].open ? left_side : right_side;
  } else {
    origin.refuse(column.text, "unknown column " + quote(column.name),
                  suggest(column.name, Schema{starred()}.names()));
  }

  expr::Syntax bound = column;
  scopes_[*side].bind(bound, origin);
  expr::for_each_column(bound, [&](const expr::Syntax& part) {
    if (const auto* slot = std::get_if<expr::ColumnSlot>(&part.value))
      needed_[*side][slot->index] = true;
  });
  column.name = std::string(prefixes[*side]) +
                (bound.kind == expr::Syntax::Kind::column ? bound.name : column.name);
}

void Sides::select(std::vector<Selected> items, SelectList& list, JoinKind kind) {
  const bool only_left = !gives_pairs(kind);
  for (Selected& selected : items) {
    auto& [expression, alias] = selected.item;
    if (!expression && (alias || only_left)) {
      const Port side = alias ? *side_named_in(*alias) : left_side;
      need_all_of(side);
      for (size_t i = side == left_side ? 0 : inputs_[left_side].fields.size();
           const Field& field : inputs_[side].fields)
        list.pass(i++, field, selected.origin.key());
      continue;
    }
    if (!expression) {
      need_all_of(left_side);
      need_all_of(right_side);
      for (size_t i = 0; Field & field : starred())
        list.pass(i++, std::move(field), selected.origin.key());
      continue;
    }
    if (!alias && expression->kind == expr::Syntax::Kind::column) alias = expression->name;
    qualify(*expression, selected.origin, only_left ? std::optional(left_side) : std::nullopt);
    list.add(selected);
  }
  if (only_left && std::ranges::any_of(needed_[right_side], std::identity()))
    throw QueryError("select", "a semi or an anti join gives no column of the right side");
}

}  // namespace swell
