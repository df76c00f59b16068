// Gives a source's rows their times. It decides which are late, and says how far time has come.
#pragma once

#include <memory>

#include "engine/graph/source.hpp"
#include "source/time/time_options.hpp"

namespace swell {

// Its last side output is for late rows, and has the columns that open() gave. Throws QueryError.
std::unique_ptr<Source> make_timed_source(std::unique_ptr<Source> source,
                                          const TimeOptions& options);

// Finds what is wrong with them whatever the columns. Throws QueryError.
void check_time_options(const TimeOptions& options);

}  // namespace swell
