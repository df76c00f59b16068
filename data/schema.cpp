#include "data/schema.hpp"

#include <algorithm>
#include <array>

namespace swell {

std::optional<size_t> Schema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return static_cast<size_t>(found - fields.begin());
}

std::vector<Layout> Schema::layouts() const {
  std::vector<Layout> types;
  types.reserve(fields.size() + 1);
  for (const Field& field : fields) types.push_back(field.type.layout());
  if (is_timed()) types.push_back(Layout::int64);
  return types;
}

std::vector<DataType> Schema::types() const {
  std::vector<DataType> types;
  types.reserve(fields.size());
  for (const Field& field : fields) types.push_back(field.type);
  return types;
}

std::vector<std::string> Schema::names() const {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

}  // namespace swell
