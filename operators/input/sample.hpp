// Decides how much of an input is read in order to find its columns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "operators/input/byte_stream.hpp"
#include "operators/input/row_parser.hpp"
#include "operators/input/row_reader.hpp"

namespace swell {

struct Sample {
  size_t rows = 0;            // Good and bad.
  bool whole = false;         // No row after the sample will be delivered.
  bool starts_badly = false;  // The first row is bad, so none at all will be.
};

// Shows `sampler` the rows of the first sample_bytes, or of as much of a pipe as comes soon. Bad
// rows are passed over: the second pass reports them in their turn. Throws InputError.
Sample take_sample(const ByteStream& stream, RowReader& rows, RowSampler& sampler,
                   size_t most_rows = SIZE_MAX);

}  // namespace swell
