// CSV: a header, and then rows with a cell for each of its names.
#pragma once

#include <memory>
#include <span>

#include "operators/input/row_parser.hpp"
#include "operators/input/text_options.hpp"

namespace swell {

// The arguments must outlive the result.
std::unique_ptr<RowSampler> make_csv_sampler(const TextOptions& options);
std::unique_ptr<RowParser> make_csv_parser(std::span<const Field> fields,
                                           const TextOptions& options);

}  // namespace swell
