#include "deploy/query/custom_parts.hpp"

#include <map>

namespace swell {
namespace {

auto& custom_types(Section section) {
  static std::map<Section, std::map<std::string, std::function<void(PartSpec&)>>> types;
  return types[section];
}

}  // namespace

void add_custom_type(Section section, const std::string& type,
                     std::function<void(PartSpec&)> read) {
  custom_types(section)[type] = std::move(read);
}

std::optional<std::string> read_type(Section section, Setting::Names built_in, PartSpec& spec) {
  const auto& custom = custom_types(section);
  for (const auto& [type, read] : custom) built_in.push_back(type);
  std::string type = spec.facts.type = spec.setting["type"].choice(built_in);
  if (!custom.contains(type)) return type;
  spec.facts.type += " (custom)";
  spec.facts.is_custom = true;
  custom.at(type)(spec);
  return std::nullopt;
}

}  // namespace swell
