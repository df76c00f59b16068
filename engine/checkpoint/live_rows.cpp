#include "engine/checkpoint/live_rows.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "data/column_builder.hpp"
#include "data/packed_rows.hpp"
#include "data/scramble.hpp"
#include "engine/checkpoint/last_changes.hpp"

namespace swell {

namespace {

using Kind = StateTable::Kind;

bool has_bags(const SavedPart& part) {
  return std::ranges::count(part.tables, Kind::bag, &StateTable::kind) > 0;
}

// Each half of a fingerprint is a hash of its own, of whether a value is null and of its bits.
void mix_in(const Column& column, std::span<Fingerprint> rows) {
  const size_t width = width_of(column.layout);
  for (size_t row = 0; row < rows.size(); ++row) {
    const bool has_value = column.has_value(row);
    Fingerprint value{};
    if (has_value && width > 0 && width <= sizeof(int64_t)) {
      value.high = value.low = static_cast<uint64_t>(word_at(column, row));
    } else if (has_value) {
      const Digest digest(width == 0 ? column.text(row)
                                     : Text(column.as<char>() + row * width, width));
      value = {digest.high, digest.low};
    }
    rows[row] = {scramble(rows[row].high + value.high),
                 scramble(rows[row].low ^ value.low) + (has_value ? 1 : 0)};
  }
}

// Both passes number the rows of bags and maps alike. The maps' rows in the oldest file replace
// none, so they have the number 0, and the first pass may leave that file out.
class LiveRows {
 public:
  LiveRows(const SavedPart& part, bool has_all_files)
      : part_(part), has_all_files_(has_all_files), last_(has_bags(part)) {}

  void note(size_t table, StateChange change, const Batch& rows, bool is_oldest) {
    const uint32_t first = number(table, rows, is_oldest);
    if (first == 0 || change == StateChange::add) return;
    const bool is_bag = part_.tables[table].kind == Kind::bag;
    last_.note(digests_of(table, rows), first,
               is_bag ? rows.columns.back().as<int64_t>() : nullptr);
  }

  void start_again() { next_row_ = 1; }

  void give(size_t table, StateChange change, const Batch& rows, bool is_oldest,
            const TakeStateRows& take) {
    const StateTable& own = part_.tables[table];
    const uint32_t first = number(table, rows, is_oldest);
    if (change == StateChange::erase && has_all_files_) return;
    const EventTime* times = own.time && change != StateChange::erase
                                 ? rows.columns[*own.time].as<EventTime>()
                                 : nullptr;
    live_.clear();
    copies_.resize(rows.size());
    const auto judge = [&](size_t row, uint32_t last_row, int64_t copies) {
      copies_[row] = copies;
      const bool is_last =
          last_row <= (first == 0 ? 0 : first + row) && (own.kind != Kind::bag || copies != 0);
      if (is_last && (!times || times[row] >= part_.horizons[table]))
        live_.push_back(static_cast<uint32_t>(row));
    };
    if (own.kind != Kind::log && !last_.empty()) {
      last_.find(digests_of(table, rows), judge);
    } else {
      for (size_t row = 0; row < rows.size(); ++row) judge(row, 0, 0);
    }
    if (live_.empty()) return;
    columns_.assign(rows.columns.begin(), rows.columns.end());
    if (own.kind == Kind::bag) columns_.back().values = copies_.data();
    take(table, change,
         {columns_, live_.size() == rows.size() ? rows.rows : Selection::of(live_), 0, {}});
  }

 private:
  // Gives the number of the first row.
  uint32_t number(size_t table, const Batch& rows, bool is_oldest) {
    const Kind kind = part_.tables[table].kind;
    if (kind == Kind::log || (kind == Kind::map && is_oldest)) return 0;
    if (rows.size() > UINT32_MAX - next_row_)
      throw std::length_error("its checkpoint is past the limit of 4 billion rows");
    return std::exchange(next_row_, next_row_ + rows.size());
  }

  std::span<const Fingerprint> digests_of(size_t table, const Batch& rows) {
    const StateTable& own = part_.tables[table];
    digests_.assign(rows.size(), {table, scramble(table + 1)});
    for (const Column& column :
         rows.columns.first(own.kind == Kind::bag ? own.columns.size() - 1 : own.identity))
      mix_in(column, digests_);
    return digests_;
  }

  const SavedPart& part_;
  bool has_all_files_;

  LastChanges last_;
  uint32_t next_row_ = 1;

  // Kept only for their capacity.
  std::vector<Fingerprint> digests_;
  std::vector<uint32_t> live_;
  std::vector<int64_t> copies_;
  std::vector<Column> columns_;
};

}  // namespace

void read_live_rows(const Storage& storage, const SavedPart& part, size_t first,
                    const TakeStateRows& take) {
  LiveRows live(part, first == 0);
  for (size_t i = first == 0 && !has_bags(part) ? 1 : first; i < part.files.size(); ++i) {
    read_state_file(storage, part.files[i], part.tables,
                    [&](size_t table, StateChange change, const Batch& rows) {
                      live.note(table, change, rows, i == 0);
                    });
  }
  live.start_again();
  for (size_t i = first; i < part.files.size(); ++i) {
    read_state_file(storage, part.files[i], part.tables,
                    [&](size_t table, StateChange change, const Batch& rows) {
                      live.give(table, change, rows, i == 0, take);
                    });
  }
}

std::optional<size_t> first_to_merge(std::span<const StateFile> files) {
  constexpr size_t least_files = 4;
  std::optional<size_t> first;
  uint64_t later = 0;
  for (size_t i = files.size(); i-- > 0; later += files[i].bytes) {
    // What follows the oldest file is the slowest part of a restore, so less of that is allowed.
    const uint64_t enough = i == 0 ? files[i].bytes / 2 : files[i].bytes;
    if (later >= enough && files.size() - i >= least_files) first = i;
  }
  return first;
}

}  // namespace swell
