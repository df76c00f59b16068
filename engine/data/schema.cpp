#include "engine/data/schema.hpp"

#include <algorithm>
#include <array>

namespace swell {
namespace {

constexpr std::array<std::string_view, 8> names_by_type{"null",   "bool", "int64",     "float64",
                                                        "string", "date", "timestamp", "json"};

}  // namespace

std::string_view name_of(Type type) { return names_by_type.at(static_cast<size_t>(type)); }

std::vector<std::string> type_names() { return {names_by_type.begin() + 1, names_by_type.end()}; }

std::optional<Type> type_named(std::string_view name) {
  const auto* found = std::find(names_by_type.begin() + 1, names_by_type.end(), name);
  if (found == names_by_type.end()) return std::nullopt;
  return static_cast<Type>(found - names_by_type.begin());
}

std::optional<size_t> Schema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  return static_cast<size_t>(found - fields.begin());
}

std::vector<Type> Schema::types() const {
  std::vector<Type> types;
  types.reserve(fields.size() + 1);
  for (const Field& field : fields) types.push_back(field.type);
  if (is_timed()) types.push_back(Type::timestamp);
  return types;
}

std::vector<std::string> Schema::names() const {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

}  // namespace swell
