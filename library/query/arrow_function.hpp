// A function of the caller's, over Arrow's arrays, as a function of expressions.
#pragma once

#include "expr/functions/function.hpp"
#include "swell/query.hpp"

namespace swell {

// Whatever `function` throws ends the run, and is not tried again on fewer rows.
std::shared_ptr<const expr::Function> adapt_function(const std::string& name,
                                                     const std::vector<DataType>& parameters,
                                                     DataType result, Query::Function function);

}  // namespace swell
