#include "sink/measure/latency_histogram.hpp"

#include <algorithm>
#include <bit>

namespace swell {
namespace {

// Each power of two is cut into 2^precision buckets.
constexpr size_t precision = 7;

size_t bucket_of(uint64_t ns) {
  const auto shift = static_cast<size_t>(std::bit_width(ns >> (precision + 1)));
  return (shift << precision) + (ns >> shift);
}

int64_t middle_of(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> precision, 1) - 1;
  const uint64_t low = (bucket - (shift << precision)) << shift;
  return static_cast<int64_t>(low + (uint64_t{1} << shift) / 2);
}

}  // namespace

void LatencyHistogram::record(int64_t ns, uint64_t count) {
  const size_t bucket = bucket_of(static_cast<uint64_t>(std::max<int64_t>(ns, 0)));
  if (bucket >= counts_.size()) counts_.resize(bucket + 1);
  counts_[bucket] += count;
  total_ += count;
}

std::optional<int64_t> LatencyHistogram::percentile_ns(double fraction) const {
  uint64_t seen = 0;
  for (const auto& [ns, count] : buckets()) {
    seen += count;
    if (static_cast<double>(seen) >= fraction * static_cast<double>(total_)) return ns;
  }
  return std::nullopt;
}

std::vector<std::pair<int64_t, uint64_t>> LatencyHistogram::buckets() const {
  std::vector<std::pair<int64_t, uint64_t>> buckets;
  for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    if (counts_[bucket] > 0) buckets.emplace_back(middle_of(bucket), counts_[bucket]);
  }
  return buckets;
}

}  // namespace swell
