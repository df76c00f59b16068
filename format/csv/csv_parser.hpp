// CSV: rows with a cell for each column, which is known by its name in each file's header.
#pragma once

#include <memory>

#include "format/csv/csv_format.hpp"
#include "format/infer/column_survey.hpp"
#include "format/text/row_parser.hpp"

namespace swell {

// The arguments must outlive the result.
std::unique_ptr<RowSampler> make_csv_sampler(const CsvOptions& csv, const ReadOptions& options,
                                             ColumnSurvey& survey);
std::unique_ptr<RowParser> make_csv_parser(std::span<const Field> fields, const CsvOptions& csv,
                                           const ReadOptions& options);

}  // namespace swell
