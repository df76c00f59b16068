// Compresses all that another format writes.
#pragma once

#include "format/core/format.hpp"

namespace swell {

enum class Compression : uint8_t { none, gzip, zstd, snappy };

// With gzip or zstd. Its bytes are whole only once it has given its trailer.
OutputFormatPtr make_compressed_output(OutputFormatPtr plain, Compression compression);

}  // namespace swell
