// The `discard` sink: drops its rows.
#pragma once

#include "engine/graph/sink.hpp"

namespace swell {

class DiscardSink final : public Sink {
 public:
  void bind(const Schema& /*schema*/) override {}
  void write(const Batch& /*batch*/, Instant /*now*/) override {}
};

}  // namespace swell
