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
  // Takes the folder, and the runs that succeeded if it holds this same experiment. `setup` is all
  // that must be the same. Throws UsageError if it holds another, or is in use.
  Results(std::filesystem::path folder, const Experiment& experiment, Json setup);

  const Runs& runs() const { return runs_; }
  void add(RunId id, Json figures) { runs_[id] = std::move(figures); }

  // Each file is replaced whole, so an interruption at any moment loses at most the run under way.
  void save() const;

 private:
  void load();
  std::string as_json() const;
  std::string as_csv() const;

  std::filesystem::path folder_;
  const Experiment& experiment_;
  Json setup_;
  Descriptor lock_;
  Runs runs_;
};

}  // namespace swell
