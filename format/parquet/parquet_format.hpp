// Parquet, and Arrow's IPC.
#pragma once

#include "format/core/compressed_output.hpp"
#include "format/parquet/arrow_library.hpp"

namespace swell {

// `compression` is for writing. IPC takes only zstd.
FormatPtr make_arrow_format(ArrowEncoding encoding, Compression compression);

}  // namespace swell
