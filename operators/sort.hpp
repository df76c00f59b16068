// Puts rows in order, as far as a stream allows. Equal rows keep the order in which they came.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/graph/operator.hpp"

namespace swell {

struct SortSpec {
  Schema input;
  std::vector<size_t> by;  // Columns. Null is the greatest.
  // With it, this is Borealis' BSort: so many rows are held, and each further row releases the
  // least. Without it, `by` is the event time, and the watermark releases the rows.
  std::optional<uint64_t> slack;
};

// The second output is for late rows.
std::unique_ptr<Operator> make_sort(const SortSpec& spec);

}  // namespace swell
