// Decides how much of an input is read in order to find its columns.
#pragma once

#include <optional>
#include <string>

#include "operators/input/row_parser.hpp"
#include "operators/input/row_reader.hpp"

namespace swell {

// Of all the files so far.
struct Sample {
  uint64_t bytes = 0;
  size_t rows = 0;    // Good, and bad unless those are skipped.
  bool whole = true;  // No row after the sample will be delivered.
  // What is wrong with the first row, if anything. None at all will be delivered then.
  std::optional<std::string> first_fault;

  // Shows `sampler` the rows that start in the first `most_bytes`, or in as much of a pipe as comes
  // soon. Bad rows are passed over: the second pass reports them in their turn. Throws InputError.
  void take(RowReader& reader, RowSampler& sampler, size_t most_bytes, bool skip_bad_rows);
};

}  // namespace swell
