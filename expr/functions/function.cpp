#include "expr/functions/function.hpp"

#include <array>
#include <map>
#include <utility>

namespace swell::expr {
namespace {

constexpr auto synonyms = std::to_array<std::pair<Text, Text>>(
    {{"ceiling", "ceil"}, {"power", "pow"}, {"substring", "substr"}, {"date_part", "extract"}});

const std::map<Text, Functions>& catalogue() {
  static const auto by_name = [] {
    std::map<Text, Functions> all;
    for (const auto family :
         {number_functions, text_functions, like_functions, regexp_functions, time_functions}) {
      for (Function& function : family()) all[function.name].push_back(std::move(function));
    }
    for (const auto& [synonym, name] : synonyms) all[synonym] = all[name];
    return all;
  }();
  return by_name;
}

}  // namespace

std::span<const Function> overloads_of(Text name) {
  const auto found = catalogue().find(name);
  return found == catalogue().end() ? std::span<const Function>() : found->second;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const auto& [name, overloads] : catalogue()) {
    if (name[0] >= 'a' && name[0] <= 'z') names.emplace_back(name);
  }
  return names;
}

}  // namespace swell::expr
