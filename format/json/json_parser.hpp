// JSON: an object for each row, whose nested objects become columns with dotted names.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "format/core/read_options.hpp"
#include "format/infer/column_survey.hpp"
#include "format/text/row_parser.hpp"

namespace swell {

// Columns that the query lists and no sample has shown. Their dots are taken to mean nesting.
std::vector<Field> nested_by_dots(std::vector<Field> fields);

// The arguments must outlive the result.
std::unique_ptr<RowSampler> make_json_sampler(const ReadOptions& options, ColumnSurvey& survey);
std::unique_ptr<RowParser> make_json_parser(std::span<const Field> fields,
                                            const ReadOptions& options);

}  // namespace swell
