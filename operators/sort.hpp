// Puts rows in order, as far as a stream allows. Equal rows keep the order in which they came.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/graph/operator.hpp"
#include "operators/state/ordering.hpp"

namespace swell {

struct SortSpec {
  Schema input;
  // If it is empty, the rows go by their event time, and the watermark releases them.
  Ordering by;
  // With it, this is Borealis' BSort: so many rows are held, and each further row releases the
  // first. Without it, all are held until the input ends.
  std::optional<uint64_t> slack;
};

// The second output is for late rows.
std::unique_ptr<Operator> make_sort(const SortSpec& spec);

}  // namespace swell
