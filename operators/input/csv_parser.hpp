// CSV: rows with a cell for each column, which is known by its name in each file's header.
#pragma once

#include <memory>

#include "operators/input/column_survey.hpp"
#include "operators/input/row_parser.hpp"

namespace swell {

// The arguments must outlive the result.
std::unique_ptr<RowSampler> make_csv_sampler(const TextOptions& options, ColumnSurvey& survey);
std::unique_ptr<RowParser> make_csv_parser(std::span<const Field> fields,
                                           const TextOptions& options);

}  // namespace swell
