#include "query/sql/lower/lowering.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "query/sql/lower/spelling.hpp"

namespace swell::sql {

namespace {

// A column that is named by its text may have a long one.
constexpr size_t max_field_characters = 60;

}  // namespace

LogicalPlan lower(const Algebra& algebra, const LogicalPlan& outline, const Setting& root) {
  Lowering lowering(algebra, outline, root);
  for (const Relation* relation : algebra.in_flow_order()) lowering.visit(*relation);
  return std::move(lowering).finish();
}

Lowering::Lowering(const Algebra& algebra, const LogicalPlan& outline, const Setting& root)
    : algebra_(algebra),
      origin_(algebra.origin()),
      outline_(outline),
      root_(root),
      readers_(algebra),
      ttl_(outline.runtime.state_ttl),
      plan_(outline) {
  plan_.complete = nullptr;
  for (const PlanNode& node : plan_.nodes) node_names_.take(node.name);
  std::erase_if(plan_.nodes, [](const PlanNode& node) { return node.sink(); });
}

LogicalPlan Lowering::finish() && {
  std::ranges::move(sinks_, std::back_inserter(plan_.nodes));
  return std::move(plan_);
}

void Lowering::visit(const Relation& relation) {
  for (const Relation* input : relation.inputs) {
    const bool is_write = std::holds_alternative<Write>(relation.step);
    if (readers_.of(input) > 1 || (input->nodes() != relation.nodes() && !is_write))
      settled(*input);
  }
  Lowered lowered =
      std::visit([&](const auto& step) { return lower(relation, step); }, relation.step);
  std::erase_if(lowered.values,
                [&](const auto& entry) { return !relation.columns.contains(entry.first); });
  for (const Relation* input : relation.inputs)
    lowered.is_updating |= lowered_.at(input).is_updating;
  lowered_.emplace(&relation, std::move(lowered));
}

const Lowering::Lowered& Lowering::settled(const Relation& relation) {
  const Lowered& lowered = lowered_.at(&relation);
  const bool is_elsewhere = !relation.nodes().empty() && lowered.nodes != relation.nodes();
  if (is_elsewhere || !std::ranges::all_of(std::views::values(lowered.values), is_field))
    add_map(relation);
  return lowered;
}

// For an operator that keeps every field that it is given.
const Lowering::Lowered& Lowering::narrowed(const Relation& relation) {
  const Lowered& lowered = settled(relation);
  if (lowered.fields.size() > lowered.values.size()) add_map(relation);
  return lowered;
}

void Lowering::add_map(const Relation& relation) {
  Lowered& lowered = lowered_.at(&relation);
  Outputs outputs;
  std::vector<Selected> items;
  items.reserve(lowered.values.size());
  for (const auto& [id, value] : lowered.values) items.push_back(select(outputs, id, value));
  outputs.lowered.is_updating = lowered.is_updating;
  outputs.lowered.is_merged = lowered.is_merged && keeps_every_field(lowered, items);
  outputs.lowered.nodes = lowered.nodes;
  add_operator(relation, {lowered.stream}, logical_map(items), {"map", spell_items(items)},
               outputs.lowered);
  for (const Selected& selected : items) {
    const auto& [value, alias] = selected.item;
    if (!is_field(*value)) plan_.nodes.back().computes[*alias] = spell(*value);
  }
  lowered = std::move(outputs.lowered);
}

// A field with a dot in its name may also have a path, which only a map can be sure to set.
StreamRef Lowering::exactly(const Relation& relation, const std::vector<Selected>& items) {
  Lowered lowered = lowered_.at(&relation);
  const auto is_there = [](const Selected& selected, const std::string& name) {
    const auto& [value, alias] = selected.item;
    return alias == name && is_field(*value) && value->name == name && name.find('.') == name.npos;
  };
  const bool is_elsewhere = !relation.nodes().empty() && lowered.nodes != relation.nodes();
  if (is_elsewhere || !std::ranges::equal(items, lowered.fields, is_there))
    add_operator(relation, {lowered.stream}, logical_map(items), {"map", spell_items(items)},
                 lowered);
  return lowered.stream;
}

void Lowering::add_operator(const Relation& relation, std::vector<StreamRef> inputs,
                            LogicalOperatorPtr logical, const Description& description,
                            Lowered& result) {
  const auto [text, home] = relation.place;
  if (plan_.nodes.size() >= outline_.nodes.size() + max_operators)
    origin_.refuse(text, "the script is too large",
                   fmt::format("the limit is {} operators", max_operators));
  const std::string name = node_names_.take(expr::on_one_line(home->name) + "_" + description.type);
  const OperatorTraits traits = logical->traits();
  PlanNode node{"operators." + name,
                name,
                description.type,
                root_[fmt::format("line {}", origin_.line_of(text))],
                OperatorNode{std::move(logical), traits},
                std::move(inputs),
                {{name}},
                home->nodes};
  if (traits.has_late_output) node.outputs.push_back({name + ".late"});
  if (traits.partitioning == Partitioning::single && node.placement.size() > 1)
    node.placement.resize(1);
  node.detail = description.detail;
  node.keeps = description.keeps;
  if (traits.expires_keys) {
    node.keeps += ", with a TTL of " + spell(*ttl_);
  } else if (relation.live && !description.hint.empty()) {
    const bool ttl_would_help = traits.partitioning == Partitioning::by_key &&
                                (relation.updates || description.type == "dedup");
    plan_.warnings.emplace_back(
        origin_
            .error(
                text,
                "this keeps " + description.keeps + ", so on a live input its state can only grow",
                description.hint + (ttl_would_help ? "; or SET runtime.state_ttl" : ""))
            .what());
  }
  result.stream = {plan_.nodes.size()};
  result.is_updating |= description.is_updating;
  result.is_merged |= traits.holds_changes;
  if (!home->nodes.empty()) result.nodes = home->nodes;
  plan_.nodes.push_back(std::move(node));
}

Lowering::Lowered Lowering::add_operator(const Relation& relation, LogicalOperatorPtr logical,
                                         const Description& description, Lowered result) {
  std::vector<StreamRef> inputs;
  inputs.reserve(relation.inputs.size());
  for (const Relation* input : relation.inputs) inputs.push_back(lowered_.at(input).stream);
  add_operator(relation, std::move(inputs), std::move(logical), description, result);
  return result;
}

std::string Lowering::add_field(Outputs& outputs, ColumnId id) const {
  const std::string& wanted = algebra_.name_of(id);
  const std::string name = outputs.names.take(
      wanted.empty() ? "column"
                     : wanted.substr(0, expr::prefix_bytes(wanted, max_field_characters)));
  outputs.lowered.fields.push_back(name);
  outputs.lowered.values[id] = field(name, origin_.text().substr(0, 0));
  return name;
}

Selected Lowering::select(Outputs& outputs, ColumnId id, Syntax value) const {
  return {origin_, {std::move(value), add_field(outputs, id)}};
}

std::vector<Selected> Lowering::passed_on(const Relation& relation, const Lowered& input,
                                          Outputs& outputs) const {
  std::vector<Selected> items;
  for (const auto& [id, value] : input.values) {
    if (relation.columns.contains(id)) items.push_back(select(outputs, id, value));
  }
  return items;
}

bool Lowering::keeps_every_field(const Lowered& input, const std::vector<Selected>& items) {
  std::set<Text> kept;
  for (const Selected& selected : items) {
    if (is_field(*selected.item.expression)) kept.insert(selected.item.expression->name);
  }
  return kept.size() == input.fields.size();
}

// A field keeps the text of the column that it stands for, so that an error points there.
Syntax Lowering::named(Syntax value, const Lowered& input) {
  if (const auto id = id_of(value)) {
    const Syntax& known = input.values.at(*id);
    return is_field(known) ? field(known.name, value.text) : known;
  }
  for (Syntax& operand : value.operands) operand = named(std::move(operand), input);
  return value;
}

std::string Lowering::spell_items(const std::vector<Selected>& items) {
  std::string text;
  for (const Selected& selected : items) {
    const auto& [value, alias] = selected.item;
    const std::string spelt = spell(*value);
    const bool is_named =
        spelt == alias ||
        (is_field(*value) && (value->name == alias || value->name.ends_with("t." + *alias)));
    text += (text.empty() ? "" : ", ") + spelt + (is_named ? "" : " AS " + spell_name(*alias));
  }
  return items.empty() ? "no columns" : text;
}

}  // namespace swell::sql
