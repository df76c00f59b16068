// Copies a node's rows to standard output, on a thread of its own since that may block. Rows of
// several nodes never mix.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <thread>

#include "engine/graph/failure.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

class RowRelay {
 public:
  // Called on that thread, unless this has been destroyed.
  using Ended = std::function<void(const std::optional<Failure>&)>;

  // A line of `csv` may end inside quotes, in the middle of a row.
  RowRelay(Descriptor from, bool csv, Ended ended);
  // It does not wait for a thread that is stuck.
  ~RowRelay();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace swell
