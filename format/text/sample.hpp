// The first pass over an input of text: reads a sample of each split to find the columns.
#pragma once

#include <optional>
#include <string>

#include "format/text/findings.hpp"
#include "format/text/split_cursor.hpp"

namespace swell {

// A live sample with fewer says little of the rows to come.
inline constexpr size_t few_sampled_rows = 1000;

struct SampledSchema {
  Schema schema;
  // What is wrong with the first row, if anything. No row at all is delivered then.
  std::optional<std::string> first_fault = {};
  std::optional<size_t> few_rows = {};  // The rows sampled of a live input, if too few to rely on.
};

// Settles the format, fills `survey` and `findings`, and leaves `splits` at the first row. With
// "infer": false it still finds a wrong header before any data moves, and how values are written.
// Throws InputError or QueryError.
SampledSchema sample_schema(SplitCursor& splits, const ReadOptions& options, FormatChoice& formats,
                            ColumnSurvey& survey, Findings& findings);

// Says what is still open about the fields that a sampler gave. See ColumnSurvey::mark_tentative().
Schema schema_of_sample(std::vector<Field> fields, const RowFormat& format,
                        const ColumnSurvey& survey, bool whole, bool is_short);

}  // namespace swell
