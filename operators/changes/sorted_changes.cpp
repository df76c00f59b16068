#include "operators/changes/sorted_changes.hpp"

namespace swell {
namespace {

expr::BoundExpressions fields_and_order(const Schema& input, const Ordering& by) {
  expr::BoundExpressions columns = all_fields(input);
  columns.insert(columns.end(), by.values.begin(), by.values.end());
  return columns;
}

size_t bytes_of(const SortedRow& row) {
  constexpr size_t links = 32;
  return block_cost(links + sizeof row) + heap_cost(row.bytes) + heap_cost(row.results);
}

}  // namespace

SortedChanges::SortedChanges(const KeyedInput& input, const Ordering& by, const MadeRows& made,
                             const std::string& meaning)
    : KeyedChanges(input, fields_and_order(input.schema, by), made),
      layouts_(input.schema.visible().layouts()),
      keys_(by.keys_from(layouts_.size())) {
  keep_journal(columns_of(input.schema.visible()) + number_columns({"serial"}),
               meaning + " in " + meaning_of(by, input.schema));
}

void SortedChanges::note(uint32_t slot, const SortedRow& row, int64_t copies) {
  if (!journal().is_on()) return;
  std::string serial;
  pack_row(serial, std::array{Layout::int64}, std::array{Column{Layout::int64, &row.serial}}, 0);
  journal().add(slot, row.packed(), copies, serial);
}

void SortedChanges::restore_rows(const Batch& saved) {
  RowJournal::for_each_copy(saved, input().saved_keys().size(), layouts_.size() + 1,
                            input().hidden(), [this](const Batch& rows) {
                              std::vector<Column> columns(rows.columns.begin(), rows.columns.end());
                              restored_serials_ = columns[layouts_.size()].as<int64_t>();
                              columns.erase(columns.begin() + std::ssize(layouts_));
                              take_input({columns, rows.rows, 0, {}});
                            });
  restored_serials_ = nullptr;
}

// A row's own time is not saved, so its TTL counts from the checkpoint.
void SortedChanges::resume(const Marks& marks) {
  last_serial_ = marks.get("serial", 0);
  for (const Rows& rows : groups_) {
    for (const SortedRow& row : rows) row.inserted = marks.get(latest_time_mark);
  }
  KeyedChanges::resume(marks);
}

void SortedChanges::save(StateWriter& out) {
  out.mark("serial", last_serial_);
  KeyedChanges::save(out);
}

void SortedChanges::clear(uint32_t slot) {
  for (const SortedRow& row : std::exchange(groups_[slot], {})) {
    row_bytes_ -= bytes_of(row);
    note(slot, row, -1);
  }
}

SortedChanges::Row SortedChanges::erase(uint32_t slot, Row row) {
  row_bytes_ -= bytes_of(*row);
  note(slot, *row, -1);
  return groups_[slot].erase(row);
}

void SortedChanges::withdraw(const SortedRow& row) {
  if (std::exchange(row.is_given, false)) changes().add(-1, row.packed(), row.results);
}

void SortedChanges::offer(const SortedRow& row, Text results) {
  row_bytes_ -= heap_cost(row.results);
  row_bytes_ += heap_cost(row.results = results);
  row.is_given = true;
  changes().add(1, row.packed(), results);
}

void SortedChanges::apply(const Batch& rows, Ids slots) {
  const std::span<const Column> values = input().values_of(rows);
  for (size_t i = 0; i < slots.size(); ++i) {
    const int64_t serial = restored_serials_       ? *restored_serials_++
                           : input().has_changes() ? 0
                                                   : ++last_serial_;
    append_sort_key(row_.erase(), keys_, values, rows.rows[i]);
    if (!admits(slots[i], row_)) continue;
    const size_t key_bytes = row_.size();
    pack_row(row_, layouts_, values, rows.rows[i]);
    const auto row = change(slots[i], key_bytes, input().sign_of(rows, i), serial);
    if (!row) continue;
    if (input().is_timed()) (*row)->inserted = times_of(rows)[rows.rows[i]];
    on_change(slots[i], *row);
  }
}

// Only the row next to the boundary between the equal rows that are there and those that are
// deleted crosses it, so the order holds.
std::optional<SortedChanges::Row> SortedChanges::change(uint32_t slot, size_t key_bytes,
                                                        int64_t sign, int64_t serial) {
  Rows& rows = groups_[slot];
  const size_t compared = input().has_changes() ? row_.size() : key_bytes;
  const auto boundary = rows.lower_bound(SortedRowOrder::Place({row_.data(), compared}, true));
  if (sign < 0) {
    if (boundary == rows.begin() || std::prev(boundary)->bytes != row_) return std::nullopt;
    std::prev(boundary)->is_deleted = true;
    return std::prev(boundary);
  }
  if (boundary != rows.end() && boundary->is_deleted && boundary->bytes == row_) {
    boundary->is_deleted = false;
    return boundary;
  }
  const auto row = rows.insert(
      boundary, {row_, static_cast<uint32_t>(key_bytes), static_cast<uint32_t>(compared), serial});
  note(slot, *row, 1);
  row_bytes_ += bytes_of(*row);
  return row;
}

}  // namespace swell
