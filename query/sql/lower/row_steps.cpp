// The steps that keep no rows.
#include <algorithm>

#include <fmt/format.h>

#include "query/sql/lower/lowering.hpp"
#include "query/sql/lower/spelling.hpp"

namespace swell::sql {

namespace {

// A nested object is written as its marker and a field for each key.
void add_written(const expr::Origin& origin, const Syntax& value, std::vector<std::string> path,
                 std::vector<Selected>& items) {
  if (value.kind != Syntax::Kind::object) {
    const std::string name = fmt::format("{}", fmt::join(path, "."));
    return items.push_back(
        {origin, {value, name}, path.size() > 1 ? path : std::vector<std::string>()});
  }
  path.emplace_back();
  for (size_t i = 0; i < value.operands.size(); ++i) {
    path.back() = value.names[i];
    add_written(origin, value.operands[i], path, items);
  }
}

}  // namespace

Lowering::Lowered Lowering::lower(const Relation& relation, const Scan& scan) {
  Lowered lowered{{scan.source, scan.port}, {}, {}, {}, scan.has_changes};
  for (const auto& [id, name] : scan.fields) {
    lowered.fields.push_back(name);
    lowered.values[id] = field(name, relation.place.text);
  }
  return lowered;
}

// The input of a step, with whatever that reads as fields. Its other values may wait.
const Lowering::Lowered& Lowering::ready_for(const Relation& relation) {
  const Lowered& input = lowered_.at(relation.inputs[0]);
  const auto is_ready = [&](ColumnId id) { return is_field(input.values.at(id)); };
  return std::ranges::all_of(read_by(relation.step), is_ready) ? input
                                                               : settled(*relation.inputs[0]);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Filter& filter) {
  const Lowered& input = ready_for(relation);
  const Syntax condition = named(all_of(filter.conditions), input);
  return add_operator(relation, logical_filter({origin_, condition}), {"filter", spell(condition)},
                      input);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Compute& compute) {
  const Lowered& input = ready_for(relation);
  Lowered lowered = input;
  for (const auto& [id, value] : compute.definitions) lowered.values[id] = named(value, input);
  return lowered;
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Unnest& unnest) {
  const Lowered& input = settled(*relation.inputs[0]);
  Outputs outputs;
  const std::vector<Selected> passed = passed_on(relation, input, outputs);
  std::vector<Selected> lists;
  for (const auto& [id, list] : unnest.lists)
    lists.push_back(select(outputs, id, named(list, input)));
  const auto index = unnest.index ? std::optional(add_field(outputs, *unnest.index)) : std::nullopt;
  return add_operator(relation, logical_unnest(passed, lists, index, unnest.keeps_empty),
                      {"unnest", spell_items(lists)}, outputs.lowered);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const AssignWindows& windows) {
  const Lowered& input = settled(*relation.inputs[0]);
  Outputs outputs;
  const std::vector<Selected> passed = passed_on(relation, input, outputs);
  const BoundNames bounds{add_field(outputs, windows.start), add_field(outputs, windows.end)};
  const Syntax time = named(windows.time, input);
  return add_operator(relation,
                      logical_assign_windows(passed, {origin_, time}, windows.window, bounds),
                      {"windows", spell(windows.window) + ", by " + spell(time)}, outputs.lowered);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Retime& retime) {
  const Lowered& input = settled(*relation.inputs[0]);
  const Syntax time = named(retime.time, input);
  const std::string watermark =
      retime.lead ? "the watermark moves by " +
                        spell(std::chrono::round<std::chrono::microseconds>(*retime.lead))
                  : "no watermark before the end";
  return add_operator(relation, logical_retime({origin_, time}, retime.lead, retime.spread),
                      {"retime", spell(time) + ", and " + watermark}, input);
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Limit& limit) {
  const std::string rows = limit.rows == INT64_MAX ? "all" : std::to_string(limit.rows);
  return add_operator(
      relation, logical_limit(limit.offset, limit.rows),
      {"limit", limit.offset == 0 ? rows : fmt::format("{} after {}", rows, limit.offset)},
      lowered_.at(relation.inputs[0]));
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Union& united) {
  Outputs outputs;
  for (const ColumnId id : united.outputs) add_field(outputs, id);
  std::vector<StreamRef> streams;
  std::vector<std::string> names;
  for (const Relation* input : relation.inputs) {
    std::vector<Selected> items;
    for (const ColumnId id : united.sources[streams.size()])
      items.push_back(
          {origin_, {lowered_.at(input).values.at(id), outputs.lowered.fields[items.size()]}});
    streams.push_back(exactly(*input, items));
    names.push_back(plan_.output(streams.back()).name);
  }
  add_operator(relation, streams, logical_union(names, {origin_, null(relation.place.text)}),
               {"union", ""}, outputs.lowered);
  return outputs.lowered;
}

Lowering::Lowered Lowering::lower(const Relation& relation, const Write& write) {
  const Lowered& input = lowered_.at(relation.inputs[0]);
  std::vector<Selected> items;
  for (const auto& [name, value] : write.outputs)
    add_written(origin_, named(value, input), {name}, items);
  PlanNode& sink = sinks_.emplace_back(outline_.nodes[write.sink]);
  sink.inputs = {exactly(*relation.inputs[0], items)};
  auto& written = std::get<SinkNode>(sink.op);
  written.are_merged = input.is_merged && keeps_every_field(input, items);
  written.order = write.order.value_or(TableOrder());
  sink.detail = input.is_updating ? "updating, and given as its final table" : "append-only";
  return {};
}

}  // namespace swell::sql
