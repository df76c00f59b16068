// An experiment file: a query, and a grid of settings to run it with.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "plan/settings/document.hpp"
#include "plan/settings/keys.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// A --set path, or `instances`, and the values that it takes.
struct Axis {
  std::string path;
  std::vector<Json> values;
};

// A search for the highest rate at which the 99th percentile of latency holds.
struct RateSearch {
  Duration p99;
  double from = 1000;
  double to = 1e9;
  Duration length = std::chrono::seconds(2);  // How long each try lasts.
};

// One point of the grid.
struct GridCell {
  Json settings;  // Each axis's value.
  std::vector<std::string> overrides;
  size_t instances;

  // "runtime.wait=poll runtime.batch=8"
  std::string label() const;
};

struct Experiment {
  std::string name;
  Json source;  // The file, as it was read.
  std::filesystem::path query;
  std::vector<Axis> axes;
  std::vector<GridCell> cells;  // The last axis varies the fastest.
  size_t repeats = 3;
  Duration warm_up = {};
  Duration timeout = std::chrono::minutes(10);
  bool check = true;
  std::optional<RateSearch> search;
};

// `overrides` are the command line's, for the query. Throws UsageError.
Experiment read_experiment(const Document& file, const std::vector<std::string>& overrides);

// True if PATH=VALUE sets `path`, or something inside it.
bool assigns_within(std::string_view assignment, const std::string& path);

// A string as it is, null as "unset", and anything else as JSON.
std::string plain_text(const Json& value);

ValueType experiment_type();

}  // namespace swell
