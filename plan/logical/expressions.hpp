// Parses the expressions of a query. Each is parsed here, once.
#pragma once

#include <string>
#include <vector>

#include "expr/parse/syntax.hpp"
#include "plan/settings/setting.hpp"

namespace swell {

// `key` is what errors call the setting. Throws QueryError for bad syntax or an unknown function.
expr::Expression read_expression(const Setting& text, const std::string& key);

}  // namespace swell
