// The `generate` source: tuples of `seq`, `created`, `value` and `payload`, flat out or paced.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "data/limits.hpp"
#include "engine/graph/scanner.hpp"
#include "engine/run/wall_clock.hpp"

namespace swell {

inline constexpr size_t min_tuple_bytes = 3 * sizeof(int64_t);

struct RateStep {
  std::optional<double> rate = {};      // Tuples a second, or else flat out.
  std::optional<Duration> length = {};  // Without a length, the step lasts for ever.
};

struct GeneratorOptions {
  // It ends at whichever comes first of these two and the end of the last step.
  std::optional<uint64_t> tuples;
  std::optional<Duration> duration;
  std::vector<RateStep> steps = {RateStep()};
  size_t tuple_bytes = 128;
  uint32_t batch_rows = max_batch_rows;   // What its batches will be sliced to.
  size_t batch_bytes = size_t{64} << 10;  // Encoded. A batch that fits a frame is never copied.
  WallClock clock;
};

std::unique_ptr<Scanner> make_generator(const GeneratorOptions& options);

// The `value` of tuple `seq`: a hash in 0 to 999 that repeats every 2^18 tuples.
constexpr int64_t generated_value(uint64_t seq) {
  constexpr uint64_t multiplier = 0x9E3779B97F4A7C15;
  uint64_t hash = (seq & 0x3FFFF) * multiplier;
  hash = (hash ^ (hash >> 32)) * multiplier;
  return static_cast<int64_t>(((hash >> 32) * 1000) >> 32);
}

}  // namespace swell
