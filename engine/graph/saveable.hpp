// What a source or an operator does so that checkpoints can hold its state. The state is some
// tables of rows, of which each checkpoint takes only the changes, and a few numbers.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/batch.hpp"
#include "data/event_time.hpp"

namespace swell {

struct StateColumn {
  std::string name;  // With its type, since a restore finds columns by their names.
  Layout layout;

  bool operator==(const StateColumn&) const = default;
};

struct StateTable {
  // The numbers are part of the format.
  enum class Kind : uint8_t {
    log = 0,  // Rows are only added.
    map = 1,  // A row replaces any other with the same first `identity` columns.
    bag = 2,  // The last column counts copies of the others. The counts of equal rows add up.
  };

  std::string name;
  Kind kind;
  std::vector<StateColumn> columns;
  // These columns say which copy of the operator a row belongs to.
  uint32_t first_key = 0;
  uint32_t keys = 0;
  uint32_t identity = 0;
  std::optional<uint32_t> time = {};  // The column for StateWriter::expire().
  std::string meaning = {};           // All else that must stay the same, such as a window.

  std::vector<Layout> layouts() const {
    std::vector<Layout> all;
    all.reserve(columns.size());
    for (const StateColumn& column : columns) all.push_back(column.layout);
    return all;
  }

  bool operator==(const StateTable&) const = default;
};

// Numbers that never fall. A part that takes over from several copies gets the greatest of each.
struct Marks : std::map<std::string, int64_t> {
  int64_t get(const std::string& name, int64_t otherwise = min_time) const {
    return contains(name) ? at(name) : otherwise;
  }
};

// The mark of the greatest event time that a part has seen. A source that takes over from several
// copies gets the least, since it may be given the rest of the slowest copy's input.
inline constexpr const char* latest_time_mark = "latest";

// What some rows do to their table. The numbers are part of the format.
enum class StateChange : uint8_t {
  put = 0,
  erase = 1,  // Only for a map. The rows hold only the identities to erase.
  add = 2,  // As `put`, of identities that the map does not have. That spares a restore much work.
};

// A table is named by its place among Saveable::state_tables().
class StateWriter {
 public:
  virtual ~StateWriter() = default;

  // All that was saved before is void. Called first, if at all.
  virtual void start_afresh() = 0;
  // One save puts each identity of a map at most once, and after any erasure of it.
  virtual void write(size_t table, StateChange change, std::span<const Column> columns,
                     Selection rows) = 0;
  void put(size_t table, std::span<const Column> columns, Selection rows) {
    write(table, StateChange::put, columns, rows);
  }
  void erase(size_t table, std::span<const Column> identities, Selection rows) {
    write(table, StateChange::erase, identities, rows);
  }
  // The rows whose time is earlier are gone.
  virtual void expire(size_t table, EventTime before) = 0;
  virtual void mark(const std::string& name, int64_t value) = 0;
  // Saves a source's position: the bytes for Scanner::start_from(), and the position in words if
  // the words have changed.
  virtual void position(std::string bytes, std::string words) = 0;
};

// None of these is called in a run without checkpoints.
class Saveable {
 public:
  virtual ~Saveable() = default;

  virtual std::vector<StateTable> state_tables() const { return {}; }
  // Takes the saved rows that are this copy's, in the order in which they were last put.
  virtual void restore(size_t /*table*/, const Batch& /*rows*/) {}
  // Called after those and before any input. There are no marks unless something was saved.
  virtual void resume(const Marks& /*marks*/) {}
  // Writes what has changed since resume() or the last save().
  virtual void save(StateWriter& /*out*/) {}
  // Whether the state is still of use once the operator has been told that time is over.
  virtual bool outlasts_end() const { return false; }
};

}  // namespace swell
