#include "format/json/nesting.hpp"

#include <algorithm>

namespace swell {

std::vector<Field> nested_by_dots(std::vector<Field> fields) {
  for (Field& field : fields) {
    const auto dots = static_cast<size_t>(std::ranges::count(field.name, '.'));
    if (dots == 0 || dots >= max_nesting) continue;
    field.path = {""};
    for (const char c : field.name) {
      if (c == '.') {
        field.path.emplace_back();
      } else {
        field.path.back() += c;
      }
    }
  }
  return fields;
}

std::set<std::string> objects_around(std::span<const Field> fields) {
  std::set<std::string> objects;
  for (const Field& field : fields) {
    for (size_t i = 0, end = 0; i + 1 < field.path.size(); ++i, ++end) {
      end += field.path[i].size();
      objects.insert(field.name.substr(0, end));
    }
  }
  return objects;
}

std::vector<Field> with_markers(std::vector<Field> fields) {
  std::set<std::string> names;
  for (const Field& field : fields) names.insert(field.name);
  for (size_t i = 0, count = fields.size(); i < count; ++i) {
    Field marker{"", TypeId::marker, {""}};
    for (size_t depth = 0; depth + 1 < fields[i].path.size() && fields.size() < max_columns;
         ++depth) {
      const std::string key = fields[i].path[depth];
      const bool is_a_column = names.contains(marker.name + key);
      marker.name += key + '.';
      marker.path.insert(marker.path.end() - 1, key);
      if (!is_a_column && names.insert(marker.name).second) fields.push_back(marker);
    }
  }
  return fields;
}

}  // namespace swell
