// Debezium's envelope, with or without the schema and the payload around it:
//
//   {"before": {"id": 1, "n": 5}, "after": {"id": 1, "n": 6}, "op": "u"}
#pragma once

#include "format/core/format.hpp"
#include "format/text/row_parser.hpp"

namespace swell {

// Shows `rows` the objects within each envelope.
std::unique_ptr<RowSampler> make_debezium_sampler(std::unique_ptr<RowSampler> rows,
                                                  const ReadOptions& options);

// `fields` are the columns twice, for `after` and `before`, and then one for a change_word. An
// update with no `before` is an upsert. The arguments must outlive the result.
std::unique_ptr<RowParser> make_debezium_parser(std::span<const Field> fields,
                                                const ReadOptions& options);

// For rows whose first column is a change_word.
OutputFormatPtr make_debezium_output();

}  // namespace swell
