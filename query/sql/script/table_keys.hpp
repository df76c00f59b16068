// The keys of a table as a source or a sink: its options, and what the rest of its statement says.
// Every call may throw UsageError.
#pragma once

#include "plan/logical/event_time.hpp"
#include "query/sql/parse/script.hpp"

namespace swell::sql {

// Puts each environment variable in the place of its ${NAME}, and keeps its value secret.
Json with_environment(const Setting& options);

// `options` is the table's place in the script's document.
Json source_keys(const Table& table, const Setting& options);
Json sink_keys(const Table* table, const Setting& options);  // Null for a bare SELECT.

// If the table's watermark is for a computed column.
std::optional<EventTimeOptions> computed_time(const Table& table, const expr::Origin& origin);

}  // namespace swell::sql
