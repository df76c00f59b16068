// Finds the columns of rows of JSON, and their types.
#pragma once

#include <memory>

#include "format/infer/column_survey.hpp"
#include "format/json/json_format.hpp"
#include "format/text/row_parser.hpp"

namespace swell {

// The arguments must outlive the result.
std::unique_ptr<RowSampler> make_json_sampler(const ReadOptions& options, JsonArrays arrays,
                                              ColumnSurvey& survey);

}  // namespace swell
