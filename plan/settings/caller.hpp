// What a program gives to a query that it runs in its own process: Python, or a user of the
// library.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "expr/parse/origin.hpp"

namespace swell {

struct CallerTable;
struct CallerResult;

struct Caller {
  std::map<std::string, std::shared_ptr<CallerTable>> tables;
  decltype(expr::Externals::functions) functions;
  std::shared_ptr<CallerResult> result;
  // What relative paths start with, since the program may change its folder while the query runs.
  std::string folder;
};

// The type of the sources that read those tables, and of the sink that gives the result.
inline constexpr const char* caller_type = "caller";

}  // namespace swell
