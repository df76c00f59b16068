#include "expr/parse/origin.hpp"

#include <utility>

#include "data/error.hpp"

namespace swell::expr {

Origin::Origin(std::string key, const std::string& text)
    : key_(std::move(key)), text_(std::make_shared<const std::string>(text)) {}

void Origin::refuse(Text where, const std::string& problem, const std::string& advice) const {
  throw error(where, problem, advice);
}

QueryError Origin::error(Text where, const std::string& problem, const std::string& advice) const {
  const size_t position = count_characters(spanning(text(), where.substr(0, 0))) + 1;
  return {key_, problem + " at character " + std::to_string(position) + ": " + advice};
}

}  // namespace swell::expr
