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
  // Called on the relay's thread, unless the relay has been destroyed.
  using Ended = std::function<void(const std::optional<Failure>&)>;

  // With `csv`, a line break inside quotes does not end a row.
  RowRelay(Descriptor from, bool csv, Ended ended);
  // Detaches the thread if it is still blocked.
  ~RowRelay();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace swell
