// Checks a run's count, sum and order. Results never depend on placement or on `runtime`, so the
// right ones are those of the same query in one process, flat out, with the defaults.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "plan/settings/document.hpp"
#include "transport/core/instant.hpp"

namespace swell {

class Checker {
 public:
  Checker(std::filesystem::path query, Duration timeout)
      : query_(std::move(query)), timeout_(timeout) {}

  // What is wrong with the stats of a run that had these overrides. Throws Interrupted.
  std::optional<std::string> fault_in(const Json& stats, std::vector<std::string> overrides);

 private:
  std::filesystem::path query_;
  Duration timeout_;
  std::map<std::string, Json> expected_sinks_;  // By the text of their query.
};

// The first figure of the `expected` sinks that is not as it was `found`.
std::optional<std::string> compare_sinks(const Json& found, const Json& expected);

}  // namespace swell
