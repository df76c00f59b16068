// Reads records of text in any RowFormat. A record is read as a small file would be, unless
// ReadOptions::rows_are_messages.
#pragma once

#include <memory>

#include "format/record/record_decoder.hpp"

namespace swell {

// Without a format, each record is read in the candidate that it resembles, and the sample must be
// one record.
std::unique_ptr<RecordDecoder> make_text_decoder(ReadOptions options);

}  // namespace swell
