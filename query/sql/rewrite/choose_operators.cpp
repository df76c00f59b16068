#include <algorithm>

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

void choose_operators(Algebra& algebra) {
  Chooser chooser(algebra);
  for (Relation* relation : algebra.in_flow_order()) chooser.visit(*relation);
}

// A choice may change the step, and then visits the relation again.
void Chooser::visit(Relation& relation) {
  Flow flow = flow_into(relation);
  std::visit([&](auto& step) { choose(relation, step, flow); }, relation.step);
  flow.is_endless &= relation.live;
  flow.is_shared |= readers_.of(&relation) > 1;
  flow.times.keep_only(relation.columns);
  flows_.try_emplace(&relation, std::move(flow));
}

Chooser::Flow Chooser::flow_into(const Relation& relation) {
  if (relation.inputs.empty()) return {};
  Flow flow = flows_.at(relation.inputs[0]);
  for (const Relation* input : std::span(relation.inputs).subspan(1)) {
    const Flow& other = flows_.at(input);
    flow.is_endless |= other.is_endless;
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

void Chooser::refuse_if_endless(const Relation& relation, const std::string& what,
                                const std::string& cure) {
  if (flow_into(relation).is_endless)
    algebra_.origin().refuse(relation.place.text, what + " would wait for the end of a live input",
                             cure);
}

void Chooser::choose(Relation& relation, Scan& scan, Flow& flow) {
  flow = {scan.is_timed,
          {},
          relation.live && !scan.is_stdin,
          scan.has_watermarks,
          scan.has_other_streams,
          {scan.source},
          {scan.source}};
  if (scan.time) flow.times.set(*scan.time, TimeOffset());
}

void Chooser::choose(Relation& /*relation*/, Compute& compute, Flow& flow) {
  for (const auto& [id, value] : compute.definitions) flow.times.set(id, flow.times.of(value));
}

void Chooser::choose(Relation& relation, AssignWindows& windows, Flow& flow) {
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
    flow.times = flow.times.moved(time->least, time->most);
    flow.times.set(*id_of(retime.time), TimeOffset());
    return;
  }
  refuse_without_watermark(relation, retime.time);
  flow.times = {};
  flow.is_timed = true;
  if (retime.keeps_nulls) return;
  relation.inputs[0] = add(Filter{{is_not_null(retime.time)}}, relation.inputs, relation.place);
}

void Chooser::choose(Relation& relation, Aggregate& aggregate, Flow& flow) {
  if (!aggregate.window.goes_by_time())
    aggregate.window = window_for(relation, aggregate.keys).value_or(Window());
  const Window& window = aggregate.window;
  if (!window.goes_by_time()) {
    flow.forget_times();
    // A row with no aggregates is final as soon as it is seen.
    if (relation.live && aggregate.calls.empty() && !aggregate.keys.empty())
      relation.step = Dedup{aggregate.keys};
    return;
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
  // A RANGE with an offset goes by the first key of the order, which must then be the only one.
  if (starts_with_time(relation, over.order) && (!has_offsets || over.order.size() == 1)) {
    go_by(relation.inputs[0], over.order[0].column, relation.place);
    over.order.erase(over.order.begin());
  } else if (time_key && relation.live && !has_offsets) {
    go_by(relation.inputs[0], *time_key, relation.place);
  } else {
    refuse_if_endless(relation, "this OVER",
                      "ORDER BY a time with a WATERMARK first, or PARTITION BY a window");
    return flow.forget_times();
  }
  over.by_time = true;
  over.has_time_key = time_key.has_value();
  flow.times = flows_.at(relation.inputs[0]).times;
  if (std::ranges::any_of(over.calls, reads_to_the_end))
    refuse_if_endless(relation, "UNBOUNDED FOLLOWING", "end the frame sooner");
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
  } else if ((relation.live && starts_with_time(relation, top.order)) ||
             (top.order.empty() && top.limit == 1)) {
    take_first_rows(relation, Top(top));
  } else {
    flow.forget_times();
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
  const bool is_short =
      sort.rows_wanted.value_or(UINT64_MAX) <= (relation.live ? UINT32_MAX : max_top_for_limit);
  if (starts_with_time(relation, sort.order)) {
    go_by(relation.inputs[0], sort.order[0].column, relation.place);
    flow.times = flows_.at(relation.inputs[0]).times;
    sort.order.erase(sort.order.begin());
    if (!sort.order.empty())
      relation.step = Top{{}, sort.order, UINT32_MAX, false, {}, one_instant};
    return;
  }
  flow.forget_times();
  if (is_short) {
    relation.step = Top{{}, sort.order, std::max<uint64_t>(*sort.rows_wanted, 1)};
  } else {
    refuse_if_endless(relation, "this ORDER BY",
                      "put a time with a WATERMARK first, or add a LIMIT");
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
