// Counts latencies in buckets under 1% wide, so that percentiles need constant memory and the
// histograms of several sinks can be added.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace swell {

class LatencyHistogram {
 public:
  // A negative latency, from clocks that disagree, counts as 0.
  void record(int64_t ns, uint64_t count);

  // The least latency that `fraction` of all are at or below; nothing if there are none.
  std::optional<int64_t> percentile_ns(double fraction) const;

  // The middle of each bucket that is in use, and its count. Recording these gives the same again.
  std::vector<std::pair<int64_t, uint64_t>> buckets() const;

 private:
  std::vector<uint64_t> counts_;
  uint64_t total_ = 0;
};

}  // namespace swell
