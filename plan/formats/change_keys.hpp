// The keys by which a source reads changes, and a sink writes them.
#pragma once

#include "plan/formats/formats.hpp"
#include "plan/logical/logical_sink.hpp"

namespace swell {

Keys change_keys();

// `part` is a source or a sink.
bool is_debezium(const Setting& part);

WrittenChanges read_written_changes(const Setting& sink);
// What writes the sink's rows, given the format that it has chosen. Throws UsageError.
OutputFormatPtr output_format(const Setting& sink, const FormatKind& chosen);

}  // namespace swell
