// Arrow's PyCapsule interface: each struct of the C interface travels in a capsule of its name.
#pragma once

#include <functional>
#include <optional>

#include "python/engine/gil.hpp"
#include "swell/query.hpp"

namespace swell::python {

// As __arrow_c_schema__ and __arrow_c_array__ give them.
nb::capsule schema_capsule(ArrowData data);
nb::tuple array_capsules(ArrowData data);
// `next` gives nothing at the end. What it throws is the stream's error.
nb::capsule stream_capsule(ResultBatch columns, Intervals intervals,
                           std::function<std::optional<ResultBatch>()> next);

// Each leaves its capsules empty, or throws a Python error if they are not such.
ArrowData take_array(nb::handle capsules);
ArrowArrayStream take_stream(nb::handle capsule);
// As __arrow_c_array__ would give it.
nb::tuple first_array(nb::handle stream);

}  // namespace swell::python
