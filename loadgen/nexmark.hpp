// The `nexmark` source: the people, auctions or bids of an auction site, from the benchmark of
// Tucker and others. Each event follows from its number and the seed, so sources need share
// nothing.
#pragma once

#include <memory>
#include <optional>

#include "engine/graph/scanner.hpp"

namespace swell {

struct NexmarkOptions {
  enum class Stream { person, auction, bid };

  Stream stream = Stream::bid;
  std::optional<uint64_t> events = {};  // The events of all three streams together.
  std::optional<double> rate = {};      // Such events a second. It does not change their times.
  uint64_t seed = 0;
};

// It never falls.
inline constexpr const char* nexmark_time_column = "date_time";

std::unique_ptr<Scanner> make_nexmark(const NexmarkOptions& options);

}  // namespace swell
