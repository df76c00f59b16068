#include "deploy/experiment/experiment.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "plan/settings/setting.hpp"

namespace swell {
namespace {

constexpr size_t max_runs = 10'000;
constexpr size_t max_instances = 256;
constexpr const char* instances_key = "instances";

// A file that the experiment names is relative to the experiment.
Json with_files_found(const Setting& value) {
  if (value.is_text() && ("." + value.key()).ends_with(".path")) return value.file().string();
  if (!value.json().is_object()) return value.json();
  Json object = Json::object();
  for (const Setting& member : value.members()) object[member.key()] = with_files_found(member);
  return object;
}

std::string assignment(const std::string& path, const Setting& value) {
  if (path.find('=') != std::string::npos) value.refuse("a --set path holds no =");
  return path + "=" + with_files_found(value).dump();
}

RateSearch read_search(const Setting& setting) {
  RateSearch search{setting["p99"].duration()};
  if (const auto to = setting["to"]) search.to = static_cast<double>(to.integer());
  search.from = std::min(search.from, search.to);
  if (const auto from = setting["from"]) {
    search.from = static_cast<double>(from.integer(1, static_cast<uint64_t>(search.to)));
  }
  if (const auto length = setting["for"]) search.length = length.duration();
  return search;
}

// Makes a copy of each cell for each of the axis's values.
void add_axis(const Setting& setting, Experiment& experiment) {
  const std::string& path = setting.key();
  const std::vector<Setting> values = setting.items();
  if (experiment.cells.size() * values.size() * experiment.repeats > max_runs) {
    setting.refuse(fmt::format("the grid and its repeats are past the limit of {} runs", max_runs));
  }
  for (const std::string& earlier : experiment.cells[0].overrides) {
    if (assigns_within(earlier, path))
      setting.refuse("the grid varies this, which would undo " + quote(earlier));
  }
  Axis& axis = experiment.axes.emplace_back(Axis{path, {}});
  for (const Setting& value : values) {
    if (std::ranges::count(axis.values, value.json()) > 0) value.refuse("this value is repeated");
    axis.values.push_back(value.json());
  }
  for (const GridCell& before : std::exchange(experiment.cells, {})) {
    for (const Setting& value : values) {
      GridCell& cell = experiment.cells.emplace_back(before);
      cell.settings[path] = value.json();
      if (path == instances_key) {
        cell.instances = value.integer(1, max_instances);
      } else {
        cell.overrides.push_back(assignment(path, value));
      }
    }
  }
}

}  // namespace

bool assigns_within(std::string_view assignment, const std::string& path) {
  return assignment.starts_with(path) &&
         assignment.find_first_of("=.[", path.size()) == path.size();
}

std::string plain_text(const Json& value) {
  if (value.is_null()) return "unset";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string GridCell::label() const {
  std::string text;
  for (const auto& [path, value] : settings.items()) {
    text += (text.empty() ? "" : " ") + path + "=" + plain_text(value);
  }
  return text;
}

ValueType experiment_type() {
  using namespace value;
  using namespace std::chrono_literals;
  constexpr uint64_t max_search_rate = 1'000'000'000'000;
  const ValueType search = object({
      {"p99", duration(1us), "The latency to hold", required},
      {"from", integer(1, max_search_rate), "The least rate to try, in tuples a second"},
      {"to", integer(1, max_search_rate), "The greatest"},
      {"for", duration(1ms), "The length of each trial"},
  });
  return document({
      {"name", text(), "For the report"},
      {"query", path(), "The file of a bounded query", required},
      {"set", map_of(any()), "--set paths and their values"},
      {"grid", map_of(list_of(any())), "--set paths, or `instances`, and their values"},
      {"repeats", integer(1, max_runs), "The runs of each cell"},
      {"warm_up", duration(), "How long each cell runs unmeasured first"},
      {instances_key, integer(1, max_instances), "Copies that run at once"},
      {"timeout", duration(1ms), "Of one run"},
      {"check", boolean(), "Compares each run's sinks with those of one process"},
      {"search", search, "Finds the highest rate that holds a latency"},
  });
}

Experiment read_experiment(const Document& file, const std::vector<std::string>& overrides) {
  const Setting root(file);
  experiment_type().check(root);
  Experiment experiment;
  experiment.name = root["name"] ? root["name"].text() : file.file().stem().string();
  experiment.source = file.root();
  experiment.query = root["query"].file();
  if (const auto repeats = root["repeats"]) experiment.repeats = repeats.integer();
  if (const auto warm_up = root["warm_up"]) experiment.warm_up = warm_up.duration();
  if (const auto timeout = root["timeout"]) experiment.timeout = timeout.duration();
  if (const auto check = root["check"]) experiment.check = check.boolean();
  if (const auto search = root["search"]) experiment.search = read_search(search);

  GridCell base{Json::object(), {}, 1};
  if (const auto instances = root[instances_key]) {
    if (root["grid"][instances_key]) instances.refuse("the grid varies this too");
    base.instances = instances.integer();
  }
  for (const Setting& value : root["set"].members())
    base.overrides.push_back(assignment(value.key(), value));
  base.overrides.insert(base.overrides.end(), overrides.begin(), overrides.end());
  experiment.cells = {base};
  for (const Setting& axis : root["grid"].members()) add_axis(axis, experiment);
  return experiment;
}

}  // namespace swell
