// What a checkpoint holds of a Matcher.

#include "operators/match/matcher.hpp"

namespace swell {

namespace {

const char* gone_mark(Port side) { return side == left_side ? "left gone" : "right gone"; }

}  // namespace

std::vector<Port> Matcher::sides_with_matches() const {
  std::vector<Port> sides;
  for (const Port side : {left_side, right_side}) {
    if (reach_ && options_.waits[side] && options_.probed[side]) sides.push_back(side);
  }
  return sides;
}

std::vector<StateTable> Matcher::state_tables() const {
  std::vector<StateTable> tables{rows_.table(left_side, "rows"), rows_.table(right_side, "rows")};
  for (const Port side : sides_with_matches())
    tables.push_back(rows_.table(side, "rows that have been met"));
  for (StateTable& table : tables) table.meaning = reach_ ? reach_->meaning() : "no bound on time";
  return tables;
}

void Matcher::restore(size_t table, const Batch& rows) {
  if (table < sides_.size()) return rows_.store(table).append(rows.columns, rows.rows);
  const Port side = sides_with_matches()[table - sides_.size()];
  KeyTable& matches = sides_[side].restored_matches;
  if (matches.size() == 0) matches = KeyTable(rows_.table(side, "").layouts());
  matches.insert(rows.columns, rows.rows, ids_);
}

void Matcher::resume(const Marks& marks) {
  for (const Port side : {left_side, right_side}) {
    file_from(side, 0);
    rows_.store(side).take_unsaved();
    sides_[side].gone = marks.get(gone_mark(side));
  }
  for (const Port port : sides_with_matches()) {
    Side& side = sides_[port];
    side.unsaved_matches.start();
    const KeyTable matches = std::exchange(side.restored_matches, KeyTable());
    if (matches.size() == 0) continue;
    for_each_piece(rows_of(port), 0, every_row, [&](Ids rows) {
      scratch_.clear();
      matches.find(rows_of(port).take(rows, scratch_), all_of(rows), ids_);
      for (size_t i = 0; i < rows.size(); ++i) side.matched[rows[i]] = ids_[i] != no_row;
    });
  }
}

void Matcher::save(StateWriter& out) {
  for (const Port port : {left_side, right_side}) {
    const Side& side = sides_[port];
    // The rows that wait to be forgotten here will not be there after a restore.
    out.mark(gone_mark(port),
             std::max(side.gone, std::min(side.newest, shifted(side.horizon, Duration(-1)))));
    out.expire(port, side.horizon);
    for_each_piece(
        rows_of(port), rows_.store(port).take_unsaved(),
        [&](uint32_t row) { return !reach_ || rows_.time_of(port, row) >= side.horizon; },
        [&](Ids rows) { put_rows(out, port, rows_of(port), rows); });
  }
  for (size_t table = sides_.size(); const Port side : sides_with_matches()) {
    out.expire(table, sides_[side].horizon);
    sides_[side].unsaved_matches.take([&](Ids rows) { put_rows(out, table, rows_of(side), rows); });
    ++table;
  }
}

}  // namespace swell
