#include "operators/analytic/saved_over.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/ascii.hpp"
#include "data/column_draft.hpp"

namespace swell {

namespace {

constexpr size_t waiting_table = 0;
constexpr size_t frames_table = 1;
constexpr size_t partitions_table = 2;
constexpr size_t numbers_of_a_partition = 4;

std::string signature_of(const WindowCall& call) {
  constexpr std::array functions{"row_number",  "rank",       "dense_rank",
                                 "first_value", "last_value", ""};
  constexpr std::array bounds{"unbounded", "rows", "peers", "time", "value"};
  std::string text = functions.at(static_cast<size_t>(call.kind));
  if (call.value) text += "(" + normalized_expression(call.value->text()) + ")";
  if (call.aggregate) text += call.aggregate->signature();
  for (const FrameBound& bound : call.frame) {
    text += fmt::format(" {} {} {}", &bound == call.frame.data() ? "from" : "to",
                        bounds.at(static_cast<size_t>(bound.kind)), bound.offset);
    if (!bound.limit.empty()) text += " " + normalized_expression(bound.limit.back().text());
  }
  return text;
}

}  // namespace

std::vector<StateTable> SavedOver::state_tables() const {
  using enum StateTable::Kind;
  const auto& [input, key_values, by_time, by] = over_.clause;
  const StateColumns keys = key_columns(key_values, input);
  if (over_.ahead.needs_the_end) return {keyed_table("all its rows", log, keys, columns_of(input))};
  StateColumns standing = number_columns({"rows", "current", "held from", "ripe"});
  for (const WindowCall& call : over_.calls) standing.push_back({signature_of(call), Layout::text});
  std::vector tables{
      keyed_table("rows that wait", log, keys, columns_of(input)),
      keyed_table("frames", map, keys, number_columns({"position"}) + columns_of(input),
                  meaning_of(by, input), 1),
      keyed_table("partitions", map, keys, standing)};
  tables[waiting_table].time = tables[waiting_table].columns.size() - 1;
  return tables;
}

void SavedOver::restore(size_t table, const Batch& rows) {
  const size_t keys = over_.clause.keys.size();
  if (table == partitions_table) {
    std::vector<uint32_t> ids;
    store_.keys().insert(rows.columns, rows.rows, ids);
    restored_ids_.insert(restored_ids_.end(), ids.begin(), ids.end());
    if (restored_.size() == 0) {
      const std::vector<Layout> layouts = state_tables()[table].layouts();
      restored_ = RowStore(std::span(layouts).subspan(keys));
    }
    return restored_.append(rows.columns.subspan(keys), rows.rows);
  }
  const uint32_t first = store_.size();
  store_.add({rows.columns.last(store_.input_width()), rows.rows, 0, {}});
  if (table == waiting_table) return order_.hold(first);
  order_.runs_.resize(store_.partitions());
  for (uint32_t i = 0; i < rows.size(); ++i)
    order_.runs_[store_.partition_of(first + i)].partition.restore(number_at(rows, keys, i),
                                                                   first + i);
}

void SavedOver::resume(const Marks& marks) {
  order_.runs_.resize(store_.partitions());
  for (const auto& function : calls_) function->resize(store_.partitions());
  for (uint32_t saved = 0; saved < restored_.size(); ++saved)
    resume_partition(restored_ids_[saved], saved);
  std::ranges::sort(order_.unripe_);
  restored_ = RowStore();
  restored_ids_ = {};
  order_.filed_time_ = marks.get("filed");
  order_.unsaved_.start();
  store_.take_unsaved();
}

void SavedOver::resume_partition(uint32_t id, uint32_t saved) {
  auto& [partition, ripe, saved_from, saved_to] = order_.runs_[id];
  saved_to = restored_.word(0, saved);
  saved_from = restored_.word(2, saved);
  ripe = restored_.word(3, saved);
  partition.resume(saved_to, restored_.word(1, saved), saved_from);
  order_.run_bytes_ += partition.heap_bytes();
  for (int64_t at = partition.current(); at < partition.size(); ++at) {
    const EventTime time = store_.time_of(partition[at]);
    if (at >= ripe) order_.unripe_.push_back({time, id});
    if (at < ripe && over_.ahead.rows > 0) order_.unready_.insert(time);
  }
  for (size_t i = 0; i < calls_.size(); ++i) {
    ByteReader in(restored_.text(numbers_of_a_partition + i, saved));
    calls_[i]->restore(id, in, partition);
  }
}

void SavedOver::save(StateWriter& out) {
  const EventTime filed = order_.filed_time_;
  out.mark("filed", filed);
  out.expire(waiting_table, shifted(filed, Duration(1)));
  for_each_piece(
      store_.values(), store_.take_unsaved(),
      [&](uint32_t row) { return over_.ahead.needs_the_end || store_.time_of(row) > filed; },
      [&](Ids rows) { save_rows(waiting_table, rows, {}, out); });
  order_.unsaved_.take([&](Ids partitions) {
    save_frames(partitions, out);
    save_partitions(partitions, out);
  });
}

void SavedOver::save_frames(Ids partitions, StateWriter& out) {
  Erasures dropped(layouts_of(over_.clause.keys));
  std::vector<uint32_t> rows;
  std::vector<int64_t> positions;
  const auto add = [&](const Partition& partition, int64_t at) {
    rows.push_back(partition[at]);
    positions.push_back(at);
    if (rows.size() == rows_per_piece)
      save_rows(frames_table, std::exchange(rows, {}), std::exchange(positions, {}), out);
  };
  const int64_t first_to_drop = order_.keeps_first_ ? 1 : 0;
  for (const uint32_t id : partitions) {
    auto& [partition, ripe, saved_from, saved_to] = order_.runs_[id];
    const int64_t held_from = partition.held_from();
    for (int64_t at = std::max(saved_from, first_to_drop); at < std::min(held_from, saved_to); ++at)
      dropped.add(store_.keys().keys(), id, at);
    if (order_.keeps_first_ && saved_to == 0 && held_from > 0) add(partition, 0);
    for (int64_t at = std::max(saved_to, held_from); at < partition.size(); ++at)
      add(partition, at);
    saved_from = held_from;
    saved_to = partition.size();
  }
  save_rows(frames_table, rows, positions, out);
  dropped.save(out, frames_table);
}

void SavedOver::save_partitions(Ids partitions, StateWriter& out) {
  Arena arena;
  std::vector<Column> columns = store_.keys().keys().columns_of(partitions, arena);
  const auto add = [&](auto number_of) {
    columns.push_back(
        number_column(partitions, arena, [&](uint32_t id) { return number_of(order_.runs_[id]); }));
  };
  add([](const auto& run) { return run.partition.size(); });
  add([](const auto& run) { return run.partition.current(); });
  add([](const auto& run) { return run.partition.held_from(); });
  add([](const auto& run) { return run.ripe; });
  for (const auto& function : calls_) {
    ColumnDraft draft(Layout::text);
    for (const uint32_t id : partitions) {
      ByteWriter bytes;
      function->save(id, bytes);
      draft.append(Text(bytes.text()));
    }
    columns.push_back(draft.copy_to(arena));
  }
  out.put(partitions_table, columns, all_of(partitions));
}

void SavedOver::save_rows(size_t table, Ids rows, std::span<const int64_t> positions,
                          StateWriter& out) {
  Arena arena;
  std::vector<uint32_t> partitions;
  for (const uint32_t row : rows) partitions.push_back(store_.partition_of(row));
  std::vector<Column> columns = store_.keys().keys().columns_of(partitions, arena);
  if (table == frames_table) columns.push_back({Layout::int64, positions.data()});
  for (size_t i = 0; i < store_.input_width(); ++i)
    columns.push_back(store_.values().take(i, rows, arena));
  out.write(table, StateChange::add, columns, all_of(rows));
}

}  // namespace swell
