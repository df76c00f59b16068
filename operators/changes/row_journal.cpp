#include "operators/changes/row_journal.hpp"

#include "data/gather.hpp"
#include "data/packed_rows.hpp"

namespace swell {

RowJournal::RowJournal(const KeyRoster* roster, const char* name, const StateColumns& keys,
                       const StateColumns& columns, std::string meaning)
    : roster_(roster),
      table_(keyed_table(name, StateTable::Kind::bag, keys, columns + number_columns({"copies"}),
                         std::move(meaning))),
      layouts_(table_.layouts()) {
  layouts_.pop_back();
  changes_.resize(1);
}

void RowJournal::note(uint32_t slot, Text row, int64_t copies, Text more) {
  row_.clear();
  arena_.clear();
  if (roster_)
    pack_row(row_, std::span(layouts_).first(table_.keys), roster_->keys_of({&slot, 1}, arena_), 0);
  changes_.add(0, row_.append(row).append(more), copies);
  changes_.tidy(0);
}

void RowJournal::remove_all(uint32_t slot, RowBags& bags) {
  for (RowBags::Place place = 0; is_on_ && place < bags.end(slot);
       place += bags.at(slot, place).length()) {
    const RowBags::Entry& entry = bags.at(slot, place);
    if (entry.copies != 0) note(slot, entry.row(), -entry.copies, {});
  }
}

void RowJournal::save(StateWriter& out, size_t table) {
  std::vector<Column> columns(table_.columns.size());
  for (RowBags::Place place = 0; place < changes_.end(0);) {
    std::vector<const char*> rows;
    std::vector<int64_t> copies;
    for (size_t bytes = 0;
         place < changes_.end(0) && rows.size() < rows_per_piece && bytes < bytes_per_piece;) {
      const RowBags::Entry& entry = changes_.at(0, place);
      place += entry.length();
      if (entry.copies == 0) continue;
      rows.push_back(entry.row().data());
      copies.push_back(entry.copies);
      bytes += entry.bytes;
    }
    arena_.clear();
    unpack_rows(layouts_, rows, columns, arena_);
    columns.back() = {Layout::int64, copies.data()};
    out.put(table, columns, Selection::all(static_cast<uint32_t>(rows.size())));
  }
  changes_.clear(0);
}

void RowJournal::for_each_copy(const Batch& saved, size_t first, size_t width,
                               std::span<const HiddenColumn> hidden,
                               const std::function<void(const Batch&)>& take) {
  std::vector<uint32_t> rows;
  const auto give = [&] {
    Arena arena;
    std::vector<Column> columns;
    for (const Column& column : saved.columns.subspan(first, width))
      columns.push_back(gather(column, Selection::of(rows), arena));
    for (const HiddenColumn role : hidden)
      columns.push_back(number_column(
          rows, arena, [role](uint32_t) { return role == HiddenColumn::sign ? 1 : min_time; }));
    take({columns, all_of(rows), 0, {}});
    rows.clear();
  };
  for (uint32_t i = 0; i < saved.size(); ++i) {
    for (int64_t copies = number_at(saved, saved.columns.size() - 1, i); copies > 0; --copies) {
      rows.push_back(saved.rows[i]);
      if (rows.size() == rows_per_piece) give();
    }
  }
  if (!rows.empty()) give();
}

}  // namespace swell
