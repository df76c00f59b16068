// An operator that keeps rows, or whose output for one batch may be of any size. Its on_batch()
// only takes rows in, and advance() gives the results a piece at a time.
#pragma once

#include <optional>

#include "data/event_time.hpp"
#include "engine/graph/operator.hpp"

namespace swell {

enum class Progress { done, more };

class StatefulOperator : public Operator {
 public:
  // Emits a bounded piece of what is due. It is called after each batch and each watermark, and
  // then again, with no batch between, for as long as it has more. `now` never falls, and is
  // max_time once the input is over, unless the run is not to succeed. May throw RowError.
  virtual Progress advance(EventTime now, Output& output) = 0;

  // When it is done: the least time of any row that it may yet emit.
  virtual EventTime watermark(EventTime now) const { return now; }

  // About how much memory it holds. This is asked often.
  virtual size_t state_bytes() const = 0;

  // What would make that less, as a command to the user.
  virtual const char* state_hint() const = 0;

  // For one that merges its inputs: while it does not want one, it is given nothing from there. It
  // is told each input's own watermark, and max_time when that has ended for any reason. If that
  // was before all of its rows had come, it is first told so.
  virtual bool wants(Port /*port*/) const { return true; }
  virtual void on_time(Port /*port*/, EventTime /*time*/) {}
  virtual void on_cut_short(Port /*port*/) {}

  // An input that must be read to its end before any other. Nothing else may read that stream.
  virtual std::optional<Port> first_input() const { return std::nullopt; }
};

}  // namespace swell
