// Decides how much of an input is read in order to find its columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "operators/input/byte_stream.hpp"
#include "operators/input/row_parser.hpp"
#include "operators/input/row_reader.hpp"

namespace swell {

struct Sample {
  size_t rows = 0;     // Good, and bad unless those are skipped.
  bool whole = false;  // No row after the sample will be delivered.
  // What is wrong with the first row, if anything. None at all will be delivered then.
  std::optional<std::string> first_fault;
};

// Shows `sampler` the rows of the first sample_bytes, or of as much of a pipe as comes soon. Bad
// rows are passed over: the second pass reports them in their turn. Throws InputError.
Sample take_sample(const ByteStream& stream, RowReader& rows, RowSampler& sampler,
                   size_t most_rows = SIZE_MAX, bool skip_bad_rows = false);

}  // namespace swell
