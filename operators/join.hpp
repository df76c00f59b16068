// Pairs the rows of two streams that meet a condition and are near in time. A pair leaves as soon
// as both its rows have come. The second output is for late rows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"
#include "transport/core/instant.hpp"

namespace swell {

struct JoinOptions {
  std::string on;
  Duration within = {};
  bool keeps_unmatched_left = false;
  std::vector<std::string> select = {};  // With none, every column.
};

// Throws QueryError.
std::unique_ptr<Operator> make_join(const JoinOptions& options);

}  // namespace swell
