#include "data/schema.hpp"

#include <algorithm>
#include <array>

namespace swell {

std::string_view name_of(HiddenColumn column) {
  constexpr std::array names{"sign", "window_start", "event_time"};
  return names.at(static_cast<size_t>(column));
}

std::optional<size_t> Schema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return static_cast<size_t>(found - fields.begin());
}

std::optional<size_t> Schema::find(HiddenColumn column) const {
  const auto found = std::ranges::find(hidden, column);
  if (found == hidden.end()) return std::nullopt;
  return fields.size() + static_cast<size_t>(found - hidden.begin());
}

std::vector<Layout> Schema::layouts() const {
  std::vector<Layout> layouts;
  layouts.reserve(width());
  for (const Field& field : fields) layouts.push_back(field.layout());
  layouts.resize(width(), Layout::int64);
  return layouts;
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
  for (const Field& field : fields) {
    if (!field.is_marker()) names.push_back(field.name);
  }
  return names;
}

}  // namespace swell
