// A batch as Python's own values.
#pragma once

#include "python/engine/gil.hpp"
#include "swell/query.hpp"

namespace swell::python {

// A tuple for each row. Times are cut to microseconds, and a month is 30 days.
nb::list rows_of(const ResultBatch& batch);

}  // namespace swell::python
