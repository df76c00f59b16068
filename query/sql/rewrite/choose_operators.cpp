#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "query/sql/algebra/unique_names.hpp"
#include "query/sql/rewrite/chooser.hpp"

namespace swell::sql {

namespace {

// Past this, a sort of all the rows is quicker than a top.
constexpr uint64_t max_top_for_limit = 10'000;

// Each event time is a window of its own.
const Window one_instant{Window::Kind::time, 1, 1};

const Syntax& frame_of(const Definition& call) { return call.value.operands.back(); }

bool reads_to_the_end(const Definition& call) {
  const Syntax& frame = frame_of(call);
  return frame.names[1] == "following" && frame.operands[1].kind == Syntax::Kind::null;
}

bool has_range_offset(const Definition& call) {
  const Syntax& frame = frame_of(call);
  return frame.name == "range" && std::ranges::any_of(frame.operands, [](const Syntax& offset) {
           return offset.kind != Syntax::Kind::null;
         });
}

}  // namespace

void choose_operators(Algebra& algebra) { Chooser(algebra).choose_all(); }

// A bounded input of a live query does not stream, whatever is asked of the query's result.
void Chooser::choose_all() {
  const std::vector<Relation*> relations = algebra_.in_flow_order();
  std::unordered_set<const Relation*> reads_live;
  for (const Relation* relation : relations) {
    const auto is_live = [&](const Relation* input) { return reads_live.contains(input); };
    if (relation->live || std::ranges::any_of(relation->inputs, is_live))
      reads_live.insert(relation);
  }
  std::unordered_set<const Relation*> emitted;
  for (Relation* relation : std::views::reverse(relations)) {
    const Write* write = relation->as<Write>();
    if (write && write->emits_changes && !reads_live.contains(relation)) emitted.insert(relation);
    if (emitted.contains(relation))
      emitted.insert(relation->inputs.begin(), relation->inputs.end());
  }
  for (Relation* relation : relations) {
    is_emitted_ = emitted.contains(relation);
    visit(*relation);
  }
}

// A choice may change the step, and then visits the relation again.
void Chooser::visit(Relation& relation) {
  // A limit ends a live input, unless its rows may be deleted.
  const Limit* limit = relation.as<Limit>();
  for (const Relation* input : relation.inputs)
    relation.live |= input->live && (!limit || flows_.at(input).has_changes);
  relation.streams = relation.live || is_emitted_;
  if (!relation.as<Settle>()) settle_inputs(relation);

  Flow flow = flow_into(relation);
  std::visit([&](auto& step) { choose(relation, step, flow); }, relation.step);
  if (flow.has_changes) flow.forget_times();
  flow.is_shared |= readers_.of(&relation) > 1;
  flow.times.keep_only(relation.columns);
  flows_.try_emplace(&relation, std::move(flow));
}

// Changes pass only between relations that stream.
void Chooser::settle_inputs(Relation& relation) {
  for (Relation*& input : relation.inputs) {
    if (!flows_.at(input).has_changes || (relation.streams && input->streams)) continue;
    if (!settled_.contains(input)) settled_[input] = add(Settle(), {input}, input->place);
    input = settled_[input];
  }
}

void Chooser::keep_everything(Relation& relation, Flow& flow) {
  flow.forget_times();
  relation.updates = relation.streams;
  flow.has_changes = relation.updates;
}

Chooser::Flow Chooser::flow_into(const Relation& relation) {
  if (relation.inputs.empty()) return {};
  Flow flow = flows_.at(relation.inputs[0]);
  for (const Relation* input : std::span(relation.inputs).subspan(1)) {
    const Flow& other = flows_.at(input);
    flow.has_changes |= other.has_changes;
    flow.has_watermarks |= other.has_watermarks;
    flow.is_shared |= other.is_shared;
    flow.sources.insert(other.sources.begin(), other.sources.end());
    flow.stalled.insert(other.stalled.begin(), other.stalled.end());
  }
  return flow;
}

Relation* Chooser::add(Step step, std::vector<Relation*> inputs, Place place) {
  Relation* added = algebra_.add(std::move(step), std::move(inputs), place);
  visit(*added);
  return added;
}

void Chooser::go_by(Relation*& input, ColumnId time, Place place) {
  if (!flows_.at(input).times.of(time)->is_exact())
    input = add(Retime{column(time, place.text)}, {input}, place);
}

std::optional<Window> Chooser::window_for(Relation& relation, const KeyColumns& keys) {
  const TimeColumns& times = flows_.at(relation.inputs[0]).times;
  const auto key = times.best_of(keys);
  if (!key) return std::nullopt;
  if (const auto window = times.of(*key)->window) return window;
  go_by(relation.inputs[0], *key, relation.place);
  return one_instant;
}

bool Chooser::starts_with_time(const Relation& relation, const OrderKeys& order) {
  return !order.empty() && !order[0].order.descending &&
         flows_.at(relation.inputs[0]).times.of(order[0].column);
}

void Chooser::refuse_without_watermark(const Relation& input, const Syntax& time) {
  if (!input.live) return;
  algebra_.origin().refuse(
      time.text, "this time of a live input has no watermark",
      "in its CREATE TABLE, add such as WATERMARK FOR t AS t - INTERVAL '5' SECOND, or the column "
      "received AS arrival_time()");
}

void Chooser::choose(Relation& /*relation*/, Scan& scan, Flow& flow) {
  flow = {
      scan.is_timed, {},           scan.has_changes, scan.has_watermarks, scan.has_other_streams,
      {scan.source}, {scan.source}};
  if (scan.time) flow.times.set(*scan.time, TimeOffset());
}

void Chooser::choose(Relation& /*relation*/, Compute& compute, Flow& flow) {
  for (const auto& [id, value] : compute.definitions) flow.times.set(id, flow.times.of(value));
}

void Chooser::choose(Relation& relation, AssignWindows& windows, Flow& flow) {
  if (flow.has_changes) return;
  const auto time = flow.times.of(windows.time);
  if (!time) return refuse_without_watermark(relation, windows.time);
  flow.times.set(windows.start, bound_around(*time, windows.window, false));
  flow.times.set(windows.end, bound_around(*time, windows.window, true));
}

void Chooser::choose(Relation& relation, Retime& retime, Flow& flow) {
  const auto time = flow.times.of(retime.time);
  if (time && time->is_the_time()) return relation.make_idle();
  if (time) {
    retime.lead = Duration(time->least);
    retime.spread = Duration(time->most - time->least);
    flow.times = flow.times.moved(time->least, time->most);
    flow.times.set(*id_of(retime.time), TimeOffset());
    return;
  }
  // With no watermark to close them, the windows are groups of an updating aggregate.
  const bool slides = retime.fused && retime.fused->window.kind != Window::Kind::session;
  if (slides && (flow.has_changes || (relation.streams && !relation.live))) {
    relation.step = AssignWindows(*retime.fused);
    return flow.forget_times();
  }
  if (flow.has_changes) {
    algebra_.origin().lacks(relation.place.text, "SESSION over rows that may be deleted",
                            "find the sessions first, and update their results after");
  }
  refuse_without_watermark(relation, retime.time);
  flow.times = {};
  flow.is_timed = true;
  if (retime.keeps_nulls) return;
  relation.inputs[0] = add(Filter{{is_not_null(retime.time)}}, relation.inputs, relation.place);
}

void Chooser::choose(Relation& relation, Aggregate& aggregate, Flow& flow) {
  if (aggregate.window.goes_by_time() && !flow.is_timed) {
    aggregate.window = {};
    for (Columns* bounds : {&aggregate.starts, &aggregate.ends}) {
      std::ranges::set_intersection(std::exchange(*bounds, {}), relation.inputs[0]->columns,
                                    std::back_inserter(aggregate.keys));
    }
  }
  if (!aggregate.window.goes_by_time())
    aggregate.window = window_for(relation, aggregate.keys).value_or(Window());
  const Window& window = aggregate.window;
  if (!window.goes_by_time()) {
    // A row with no aggregates is final as soon as it is seen.
    if (!relation.streams || flow.has_changes || !aggregate.calls.empty() || aggregate.keys.empty())
      return keep_everything(relation, flow);
    relation.step = Dedup{aggregate.keys};
    return flow.forget_times();
  }

  const TimeColumns& before = flows_.at(relation.inputs[0]).times;
  std::erase_if(aggregate.keys, [&](ColumnId key) {
    const auto offset = before.of(key);
    if (!offset || offset->window != window) return false;
    (offset->is_end ? aggregate.ends : aggregate.starts).insert(key);
    return true;
  });
  flow.times = window == one_instant ? before : TimeColumns();
  for (const ColumnId start : aggregate.starts)
    flow.times.set(start, bound_of_result(window, false));
  for (const ColumnId end : aggregate.ends) flow.times.set(end, bound_of_result(window, true));
}

void Chooser::choose(Relation& relation, Over& over, Flow& flow) {
  const bool has_offsets = std::ranges::any_of(over.calls, has_range_offset);
  const auto time_key = flow.times.best_of(over.keys);
  if (relation.streams && std::ranges::any_of(over.calls, reads_to_the_end))
    return keep_everything(relation, flow);
  // A RANGE with an offset goes by the first key of the order, which must then be the only one.
  if (starts_with_time(relation, over.order) && (!has_offsets || over.order.size() == 1)) {
    go_by(relation.inputs[0], over.order[0].column, relation.place);
    over.order.erase(over.order.begin());
  } else if (time_key && relation.streams && !has_offsets) {
    go_by(relation.inputs[0], *time_key, relation.place);
  } else {
    return keep_everything(relation, flow);
  }
  over.by_time = true;
  over.has_time_key = time_key.has_value();
  flow.times = flows_.at(relation.inputs[0]).times;
}

void Chooser::choose(Relation& relation, Top& top, Flow& flow) {
  if (const auto window = window_for(relation, top.keys)) {
    const TimeColumns& before = flows_.at(relation.inputs[0]).times;
    top.window = *window;
    std::erase_if(top.keys, [&](ColumnId key) {
      const auto offset = before.of(key);
      return offset && (*window == one_instant ? offset->is_exact() : offset->window == window);
    });
    flow.times = before.at_end_of(*window);
  } else if ((relation.streams && starts_with_time(relation, top.order)) ||
             (top.order.empty() && top.limit == 1 && !flow.has_changes)) {
    take_first_rows(relation, Top(top));
  } else {
    keep_everything(relation, flow);
  }
}

// In an order of time, no later row can take a row's place, so none need be kept.
void Chooser::take_first_rows(Relation& relation, const Top& top) {
  const Place place = relation.place;
  Relation*& rows = relation.inputs[0];
  if (top.limit == 1 && !top.keeps_ties && top.order.size() <= 1) {
    if (!top.order.empty()) rows = add(Sort{top.order}, {rows}, place);
    rows = top.keys.empty() ? add(Limit{0, 1}, {rows}, place) : add(Dedup{top.keys}, {rows}, place);
    relation.step = Compute{{{*top.rank, integer(1, place.text)}}};
  } else {
    const Syntax rank = running(call(top.keeps_ties ? "rank" : "row_number", place.text, {}));
    rows = add(Over{top.keys, top.order, {{*top.rank, rank}}}, {rows}, place);
    relation.step = Filter{{compare(column(*top.rank, place.text),
                                    "<=", integer(static_cast<int64_t>(top.limit), place.text))}};
  }
  visit(relation);
}

void Chooser::choose(Relation& relation, Sort& sort, Flow& flow) {
  if (starts_with_time(relation, sort.order)) {
    go_by(relation.inputs[0], sort.order[0].column, relation.place);
    flow.times = flows_.at(relation.inputs[0]).times;
    sort.order.erase(sort.order.begin());
    if (!sort.order.empty())
      relation.step = Top{{}, sort.order, UINT32_MAX, false, {}, one_instant};
    return;
  }
  keep_everything(relation, flow);
  if (relation.updates && !sort.limit) {
    algebra_.origin().refuse(
        relation.place.text, "this ORDER BY would wait for the end of the input",
        relation.live ? "put a time with a WATERMARK first, or add a LIMIT; to sort all of a pipe "
                        "that ends, read FROM '/dev/stdin'"
                      : "put a time with a WATERMARK first, add a LIMIT, or ask for no changes, by "
                        "EMIT CHANGES or a table's `changes`");
  }
  const uint64_t last = sort.limit ? sort.limit->offset + sort.limit->rows : UINT64_MAX;
  if (relation.updates) {
    relation.step =
        Top{.keys = {}, .order = sort.order, .limit = last, .skipped = sort.limit->offset};
    flow.is_limited = true;
  } else if (last <= max_top_for_limit) {
    relation.step = Top{{}, sort.order, std::max<uint64_t>(last, 1)};
  }
}

void Chooser::choose(Relation& relation, Limit& limit, Flow& flow) {
  if (std::exchange(flow.is_limited, false)) return relation.make_idle();
  if (!flow.has_changes) return;
  relation.step =
      Top{.keys = {}, .order = {}, .limit = limit.offset + limit.rows, .skipped = limit.offset};
  keep_everything(relation, flow);
}

void Chooser::choose(Relation& relation, Settle& /*settle*/, Flow& flow) {
  relation.streams = false;
  flow.has_changes = false;
  flow.has_watermarks = false;
}

// A table that is shown as it changes goes by the order of the top that gives it.
void Chooser::choose(Relation& relation, Write& write, Flow& flow) {
  std::vector<Relation*> way{relation.inputs[0]};
  while (way.back()->as<Compute>()) way.push_back(way.back()->inputs[0]);
  const Top* top = way.back()->as<Top>();
  if (!write.order || !flow.has_changes || !top || !top->keys.empty()) return;
  UniqueNames names;
  for (const Write::Output& output : write.outputs) names.take(output.name);
  for (const OrderKey& key : top->order) {
    auto output = std::ranges::find_if(
        write.outputs, [&](const Write::Output& each) { return id_of(each.value) == key.column; });
    if (output == write.outputs.end()) {
      for (Relation* each : way) each->columns.insert(key.column);
      output = write.outputs.insert(output,
                                    {names.take("order"), column(key.column, relation.place.text)});
      ++write.order->unshown;
    }
    write.order->keys.emplace_back(output->name, key.order);
  }
}

void Chooser::choose(Relation& relation, Union& united, Flow& flow) {
  flow.times = {};
  for (size_t i = 0; i < united.outputs.size(); ++i) {
    std::optional<TimeOffset> all = flows_.at(relation.inputs[0]).times.of(united.sources[0][i]);
    for (size_t port = 1; all && port < relation.inputs.size(); ++port) {
      const auto own = flows_.at(relation.inputs[port]).times.of(united.sources[port][i]);
      if (own && (own->window != all->window || own->is_end != all->is_end)) all->window.reset();
      if (own)
        all = {std::min(all->least, own->least), std::max(all->most, own->most), all->window,
               all->is_end};
      if (!own) all.reset();
    }
    flow.times.set(united.outputs[i], all);
  }
  flow.is_timed = std::ranges::all_of(
      relation.inputs, [this](const Relation* input) { return flows_.at(input).is_timed; });
}

}  // namespace swell::sql
