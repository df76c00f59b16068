// Turns each row of a stream into a message of its own.
#pragma once

#include <functional>
#include <memory>

#include "format/core/format.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

class RecordEncoder {
 public:
  virtual ~RecordEncoder() = default;

  // Called before the first row. It may wait for a server, and for longer if an earlier run has
  // reached that.
  virtual void open(bool /*is_resuming*/) {}
  // False if the row makes no message by itself.
  virtual bool append(std::string& out, std::span<const Column> columns, size_t row) = 0;
};

// The event must outlive the result. Throws QueryError.
using MakeEncoder = std::function<std::unique_ptr<RecordEncoder>(const Schema&, const StopEvent&)>;

// A message is a line of the format, with no line end and no header.
MakeEncoder line_encoders(OutputFormatPtr format);

}  // namespace swell
