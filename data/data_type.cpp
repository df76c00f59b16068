#include "data/data_type.hpp"

#include <array>

namespace swell {
namespace {

struct TypeName {
  std::string_view name;
  bool is_public = true;  // A query may name the type.
};

// By TypeId.
constexpr auto names_by_type = std::to_array<TypeName>({
    {"null", false},
    {"bool"},
    {"int64"},
    {"float64"},
    {"string"},
    {"date"},
    {"timestamp"},
    {"json"},
    {"state", false},
});

}  // namespace

std::string_view name_of(DataType type) {
  return names_by_type.at(static_cast<size_t>(type.id)).name;
}

std::vector<std::string> type_names() {
  std::vector<std::string> names;
  for (const auto& [name, is_public] : names_by_type) {
    if (is_public) names.emplace_back(name);
  }
  return names;
}

std::optional<DataType> type_named(std::string_view name) {
  for (size_t id = 0; id < names_by_type.size(); ++id) {
    if (names_by_type[id].is_public && names_by_type[id].name == name) return TypeId(id);
  }
  return std::nullopt;
}

}  // namespace swell
