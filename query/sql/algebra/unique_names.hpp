// Hands out names that differ in more than letter case: a, a_2, a_3.
#pragma once

#include <string>
#include <unordered_map>

#include "data/utf8.hpp"

namespace swell::sql {

class UniqueNames {
 public:
  std::string take(const std::string& wanted) {
    std::string name = wanted;
    for (size_t& last = uses_[expr::lower(wanted)]; last++ > 0;) {
      name = wanted + "_" + std::to_string(last);
      if (uses_.emplace(expr::lower(name), 1).second) break;
    }
    return name;
  }

 private:
  std::unordered_map<std::string, size_t> uses_;
};

}  // namespace swell::sql
