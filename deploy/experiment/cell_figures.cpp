#include "deploy/experiment/cell_figures.hpp"

#include <algorithm>

#include <re2/re2.h>

namespace swell {

std::string title_of(const std::string& path) {
  static const RE2 of_a_part(
      R"((?:sources|operators|sinks|tables|views|runtime\.nodes)\.([^.]+)\.(.+))");
  std::string part;
  std::string words;
  if (!RE2::FullMatch(path, of_a_part, &part, &words))
    words = path.substr(path.starts_with("runtime.") ? 8 : 0);
  std::ranges::replace_if(words, [](char c) { return c == '.' || c == '_'; }, ' ');
  if (!words.empty())
    words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  return words + (part.empty() ? "" : " of " + part);
}

std::string spell_value(const Json& value, const Axis& axis) {
  const auto looks_alike = [&value](const Json& other) {
    return other.is_number() && short_number(other) == short_number(value);
  };
  return value.is_number() && std::ranges::count_if(axis.values, looks_alike) == 1
             ? short_number(value)
             : plain_text(value);
}

std::string describe_cell(const Experiment& experiment, const GridCell& cell) {
  std::string text;
  for (const Axis& axis : experiment.axes) {
    if (axis.values.size() > 1 && cell.settings.contains(axis.path))
      text += (text.empty() ? "" : ", ") + title_of(axis.path) + " " +
              spell_value(cell.settings[axis.path], axis);
  }
  return text;
}

std::vector<std::optional<Spread>> spreads_at(const std::string& pointer,
                                              const Experiment& experiment, const Runs& runs) {
  std::vector<std::vector<double>> values(experiment.cells.size());
  for (const auto& [id, run] : runs) {
    if (const Json value = run.value(Json::json_pointer(pointer), Json()); value.is_number())
      values[id.cell].push_back(value);
  }
  std::vector<std::optional<Spread>> cells(values.size());
  std::ranges::transform(values, cells.begin(), Spread::of);
  return cells;
}

}  // namespace swell
