// Makes one run of one cell: warms up, runs its instances, checks them and adds them up.
#pragma once

#include "deploy/experiment/checker.hpp"
#include "deploy/experiment/experiment.hpp"
#include "deploy/experiment/instances.hpp"

namespace swell {

class CellRunner {
 public:
  // Throws UsageError if no cell could run.
  explicit CellRunner(const Experiment& experiment, Venue venue = {});

  // The size and age of each file that the query reads.
  const Json& inputs() const { return inputs_; }

  // The top-level stats, with `status`, an `error` if it failed, and each instance's own under
  // `instances`. A search adds `rate` and `tries`. Throws Interrupted.
  Json run(const GridCell& cell);

 private:
  // The cell's, with those of a search at `rate`. Throws UsageError if the result cannot be run.
  std::vector<std::string> overrides_for(const GridCell& cell, std::optional<double> rate) const;
  Json measure(const GridCell& cell, std::optional<double> rate);
  Json search(const GridCell& cell);

  const Experiment& experiment_;
  Venue venue_;
  Checker checker_;
  Json inputs_ = Json::object();
};

}  // namespace swell
