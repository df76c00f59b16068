// The runs of an experiment so far, and the folder that holds them as results.json, results.csv
// and report.html.
#pragma once

#include <map>

#include "deploy/experiment/experiment.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

// A cell's index, and a repeat from 1. They sort in the order in which they are run.
struct RunId {
  size_t repeat;
  size_t cell;

  auto operator<=>(const RunId&) const = default;
};

using Runs = std::map<RunId, Json>;

class Results {
 public:
  // Takes the folder, and its runs if it holds this same experiment. `setup` is all
  // that must be the same. Throws UsageError if it holds another, or is in use.
  Results(std::filesystem::path folder, const Experiment& experiment, Json setup);

  const Runs& runs() const { return runs_; }
  bool has_succeeded(RunId id) const;
  // It saves too, unless that has come to take over a tenth of the time.
  void add(RunId id, Json figures);
  // Each file is replaced whole, so an interruption at any moment spoils none.
  void save();

 private:
  void load();
  std::string as_json() const;
  std::string as_csv() const;

  std::filesystem::path folder_;
  const Experiment& experiment_;
  Json setup_;
  Descriptor lock_;
  Runs runs_;
  Instant next_save_{};
};

}  // namespace swell
