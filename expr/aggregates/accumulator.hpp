// The running state of one aggregate function, for many groups at once. A group's state can take
// rows, give them back, be merged into another's, and be saved as bytes.
#pragma once

#include <memory>
#include <span>

#include "data/arena.hpp"
#include "data/event_time.hpp"
#include "transport/core/invariant.hpp"

namespace swell {

// The rows that an accumulator is given. Each goes to the group at its own place in `groups`.
struct AggregateInput {
  Ids groups;
  std::span<const Column> columns;  // The arguments, and then any keys of ORDER BY.
  Selection rows;
  const EventTime* times = nullptr;  // Indexed as the columns are. Null if there are none.

  EventTime time_of(size_t row) const { return times ? times[row] : 0; }
};

class Accumulator {
 public:
  virtual ~Accumulator() = default;

  virtual std::unique_ptr<Accumulator> clone() const = 0;
  virtual DataType result_type() const = 0;
  virtual size_t bytes() const = 0;
  // A group's state is about the size of one value, however many rows it has taken. Such an
  // accumulator also merges its groups strictly in the order that they are given.
  virtual bool has_small_states() const { return false; }

  // New groups have seen no row.
  virtual void resize(size_t groups) = 0;
  virtual void clear(uint32_t group) = 0;

  virtual void add(const AggregateInput& input) = 0;
  // Takes back rows that were added to the same groups. See Upkeep.
  virtual bool can_retract() const { return false; }
  virtual void retract(const AggregateInput& /*input*/) {
    ensure(false, "only an accumulator that can retract is asked to");
  }
  // `other` is a clone, or this. Its rows count as having come later.
  virtual void merge(Ids groups, const Accumulator& other, Ids from) = 0;

  // Throws expr::Fault for a result that its type cannot hold.
  virtual Column results(Ids groups, Arena& arena) const = 0;
  // A text column, which absorb() merges into other groups. That throws Malformed.
  virtual Column save(Ids groups, Arena& arena) const = 0;
  virtual void absorb(Ids groups, const Column& saved, Selection rows) = 0;
};

using AccumulatorPtr = std::unique_ptr<Accumulator>;

// An aggregate may be split in two, with an exchange between.
enum class Phase {
  whole,
  partial,  // Takes rows, and gives saved states.
  final,    // Takes saved states, and gives results.
};

}  // namespace swell
