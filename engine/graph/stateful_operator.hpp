// What an operator may be besides an Operator. Each interface is one job, and the driver finds out
// which of them an operator has.
#pragma once

#include <functional>

#include "data/event_time.hpp"
#include "engine/graph/operator.hpp"
#include "engine/graph/saveable.hpp"

namespace swell {

enum class Progress {
  done,
  more,
  finished,  // It will never emit again, so its outputs end, and the rest of its input is dropped.
};

// An operator whose output for one batch may be of any size, or falls due with time. Its
// on_batch() only takes rows in, and advance() gives the results a piece at a time.
class AdvancingOperator : public Operator {
 public:
  // Emits a bounded piece of what is due. It is called after each batch and each watermark, and
  // then again, with no batch between, for as long as it has more. `now` never falls. It is
  // max_time once the input is over, unless the run has failed. May throw RowError.
  virtual Progress advance(EventTime now, Output& output) = 0;

  // Once advance() is done: the least time of any row that the operator may yet emit.
  virtual EventTime watermark(EventTime now) const { return now; }

  // A barrier has come. Whatever the operator holds only to save work falls due.
  virtual void flush() {}
};

// Holds memory that counts against `state_limit`.
class StateHolder {
 public:
  virtual ~StateHolder() = default;

  // What it has allocated, which is asked for after every batch.
  virtual size_t state_bytes() const = 0;
  // What the user could do to make the state smaller, as the end of a sentence.
  virtual const char* state_hint() const = 0;
  // An operator that can grow by much within one call calls `recount` as it goes. That throws
  // std::runtime_error past the limit.
  virtual void on_growth(const std::function<void()>& /*recount*/) {}
};

class StatefulOperator : public AdvancingOperator, public StateHolder {};

// An AdvancingOperator that merges the changes to its results, and gives them in waves.
class ChangeHolder {
 public:
  virtual ~ChangeHolder() = default;

  virtual bool holds_changes() const = 0;
  // What it holds falls due. It does so by itself when `now` is max_time.
  virtual void release() = 0;
};

// Drops the keys that `state_ttl` has passed.
class KeyExpirer {
 public:
  virtual ~KeyExpirer() = default;

  virtual uint64_t expired_keys() const = 0;
};

// Chooses which inputs it is given rows from, as a merge must.
class InputSelector {
 public:
  virtual ~InputSelector() = default;

  // While this is false, nothing is taken from that input.
  virtual bool wants(Port port) const = 0;
  virtual void on_input_watermark(Port port, EventTime time) = 0;
  // `whole` is false if the input ended before all of its rows had come.
  virtual void on_input_end(Port port, bool whole) = 0;
  // While an input waits at a barrier, nothing of the other inputs may wait for it.
  virtual void on_input_barrier(Port port, bool waits) = 0;
};

}  // namespace swell
