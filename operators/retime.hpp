// Gives rows another event time.
#pragma once

#include <memory>
#include <optional>

#include "engine/graph/operator.hpp"
#include "expr/bind/bound_expression.hpp"
#include "transport/core/instant.hpp"

namespace swell {

// `columns` are the output's, and the last of them is the new time, which is never null. `lead` is
// the least that a new time, less the old, may be. Without it, no watermark passes before the end.
std::unique_ptr<Operator> make_retime(expr::BoundExpressions columns, std::optional<Duration> lead);

}  // namespace swell
