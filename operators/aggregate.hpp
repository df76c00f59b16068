// Gives a row of aggregates for each window and group. Its second output is for late rows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/graph/operator.hpp"
#include "operators/window/accumulator.hpp"
#include "operators/window/window.hpp"

namespace swell {

struct AggregateOptions {
  Window window;
  std::vector<std::string> group_by = {};
  std::vector<std::string> select = {};

  // Sessions and counts need to see each of a group's rows.
  bool can_be_halved() const {
    return window.kind == Window::Kind::whole || window.kind == Window::Kind::time;
  }
};

// The first half's output starts with the keys, under their own names. Throws QueryError.
std::unique_ptr<Operator> make_aggregate(const AggregateOptions& options, Half half = Half::both);

}  // namespace swell
