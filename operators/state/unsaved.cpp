#include "operators/state/unsaved.hpp"

#include "operators/state/state_tables.hpp"

namespace swell {

void Erasures::save(StateWriter& out, size_t table) {
  for_each_piece(keys_, 0, every_row, [&](Ids rows) {
    Arena arena;
    std::vector<Column> columns = keys_.columns_of(rows, arena);
    if (!numbers_.empty()) columns.push_back({Layout::int64, &numbers_[rows[0]]});
    out.erase(table, columns, all_of(rows));
  });
  clear();
}

void put_rows(StateWriter& out, size_t table, const RowStore& store, Ids rows) {
  Arena arena;
  out.put(table, store.take(rows, arena), all_of(rows));
}

}  // namespace swell
