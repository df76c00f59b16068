#include "engine/checkpoint/resumption.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/keys.hpp"
#include "data/shell_word.hpp"
#include "engine/checkpoint/live_rows.hpp"

namespace swell {

namespace {

// A column that nothing reads needs no saved one.
bool is_needed(const StateColumn& column) { return column.layout != Layout::none; }

std::string keys_of(const StateTable& table) {
  std::vector<std::string> names;
  for (const StateColumn& key : std::span(table.columns).subspan(table.first_key, table.keys))
    names.push_back(key.name);
  return names.empty() ? "no key" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

SavedPart Resumption::merged() const {
  SavedPart all = identity;
  all.has_ended = !saved.empty() && std::ranges::all_of(saved, &SavedPart::has_ended);
  for (const SavedPart& copy : saved) {
    for (const auto& [name, value] : copy.marks)
      all.marks[name] = std::max(all.marks.get(name), value);
    all.bad_rows += takes_counts ? copy.bad_rows : 0;
    all.late_rows += takes_counts ? copy.late_rows : 0;
    if (all.note.find(copy.note) == std::string::npos) all.note += copy.note;
    if (identity.place.empty()) all.place = copy.place;
  }
  for (const SavedPart& copy : saved) {
    if (all.role == SavedPart::Role::source && !copy.has_ended &&
        all.marks.contains(latest_time_mark))
      all.marks[latest_time_mark] =
          std::min(all.marks[latest_time_mark], copy.marks.get(latest_time_mark));
  }
  return all;
}

void Resumption::restore(const Storage& storage, Saveable& part, StateFileWriter* base) const {
  const std::vector<StateTable> tables = part.state_tables();
  std::vector<Column> columns;
  std::vector<uint64_t> hashes;
  std::vector<uint32_t> owned;
  for (const SavedPart& copy : saved) {
    if (copy.files.empty()) continue;
    if (const auto why = misfit(copy.tables, tables)) throw misfit_error(identity.name, *why);
    read_live_rows(storage, copy, 0, [&](size_t index, StateChange /*change*/, const Batch& found) {
      const StateTable& from = copy.tables[index];
      const auto table = std::ranges::find(tables, from.name, &StateTable::name);
      if (table == tables.end()) return;
      columns.clear();
      for (const StateColumn& column : table->columns) {
        const auto place = std::ranges::find(from.columns, column) - from.columns.begin();
        columns.push_back(is_needed(column) ? found.columns[static_cast<size_t>(place)] : Column());
      }
      Batch rows{columns, found.rows, 0, {}};
      if (owns) {
        hash_rows(rows.columns.subspan(table->first_key, keys), rows.rows, hashes);
        owned.clear();
        for (size_t i = 0; i < hashes.size(); ++i) {
          if (owns(hashes[i])) owned.push_back(found.rows[i]);
        }
        if (owned.empty()) return;
        rows.rows = Selection::of(owned);
      }
      const auto place = static_cast<size_t>(table - tables.begin());
      part.restore(place, rows);
      if (base) base->add({place, StateChange::put, rows.columns, rows.rows});
    });
  }
}

std::optional<std::string> misfit(std::span<const StateTable> saved,
                                  std::span<const StateTable> wanted) {
  for (const StateTable& table : wanted) {
    const auto found = std::ranges::find(saved, table.name, &StateTable::name);
    if (found == saved.end() || found->kind != table.kind)
      return "it now keeps " + table.name + ", which it did not before";
    if (found->meaning != table.meaning)
      return fmt::format("it had {}, and now has {}", found->meaning, table.meaning);
    if (keys_of(*found) != keys_of(table))
      return fmt::format("it had {}, and now has {}", keys_of(*found), keys_of(table));
    for (const StateColumn& column : table.columns) {
      if (is_needed(column) && std::ranges::count(found->columns, column) == 0)
        return "it now needs " + column.name + ", which it did not keep";
    }
  }
  return std::nullopt;
}

QueryError misfit_error(const std::string& name, const std::string& why) {
  return {"", fmt::format("the checkpoint no longer fits '{0}': {1}; undo the change, or accept "
                          "the loss of its state with --drop-state {2}",
                          name, why, shell_word(name))};
}

}  // namespace swell
