#include "deploy/power/forecast.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "plan/settings/optional_json.hpp"

namespace swell {
namespace {

constexpr std::array<std::pair<const char*, int>, 3> cost_keys{
    {{"energy", 0}, {"edp", 1}, {"ed2p", 2}}};

std::optional<double> number_if_known(const Setting& figure, double most = DBL_MAX) {
  return figure && !figure.json().is_null() ? std::optional(figure.number(0, most)) : std::nullopt;
}

Work work_of_node(const Setting& node, double seconds, std::optional<double> given_ghz) {
  const auto ghz = given_ghz ? given_ghz : number_if_known(node["ghz"]);
  if (ghz.value_or(0) == 0) node.refuse("its clock is not known; give it with --ghz");
  Work work{seconds,
            *ghz,
            {},
            number_if_known(node["cores"]).value_or(INFINITY),
            number_if_known(node["joules"])};
  for (const Setting& thread : node["threads"].items()) {
    if (thread["name"].text() == "control") continue;  // It starts the node, and no row passes it.
    const auto cycles = number_if_known(thread["cycles"]);
    // Counts that took turns are estimates, so one may pass the other by a little.
    const auto stalled =
        number_if_known(thread["stalled_cycles"], cycles.value_or(DBL_MAX / 2) * 1.02);
    ThreadWork own{thread["cpu_s"].number(0)};
    if (stalled && cycles > 0) own.stalled = std::min(*stalled / *cycles, 1.0);
    if (own.cpu_seconds > 0) work.threads.push_back(own);
  }
  return work;
}

Json figures_of(const Prediction& prediction) {
  return {{"seconds", prediction.seconds},
          {"joules", or_null(prediction.joules)},
          {"edp", or_null(prediction.cost(1))},
          {"ed2p", or_null(prediction.cost(2))},
          {"keeps_up", prediction.keeps_up}};
}

Json best_of(std::span<const Prediction> predictions) {
  Json best;
  for (const auto& [key, power] : cost_keys) {
    const Prediction& least = *std::ranges::min_element(
        predictions, {}, [&](const Prediction& each) { return each.cost(power); });
    best[key] = least.joules ? Json(least.ghz) : Json();
  }
  return best;
}

// What the two have alike, and null for the rest.
Json where_agreed(Json one, const Json& other) {
  for (const auto& [key, value] : one.items()) {
    if (value != other[key]) value = nullptr;
  }
  return one;
}

}  // namespace

std::map<std::string, Work> work_in_stats(const Setting& stats, std::optional<double> ghz) {
  if (stats["nodes"].members().empty())
    stats.refuse("it has no nodes; expected the --stats of a run");
  if (stats["seconds"].number(0) == 0)
    stats.refuse("the run moved no rows, so there is no work to predict");
  std::map<std::string, Work> nodes;
  for (const Setting& node : stats["nodes"].members())
    nodes.emplace(node.key(), work_of_node(node, stats["seconds"].number(0), ghz));
  return nodes;
}

std::vector<double> usual_clocks(double measured_ghz, const std::optional<Profile>& profile) {
  std::vector<double> clocks;
  if (profile) {
    for (const OperatingPoint& point : profile->clocks) clocks.push_back(point.ghz);
    return clocks;
  }
  for (int tenths = 4; tenths < 10; ++tenths)
    clocks.push_back(std::round(measured_ghz * tenths * 100) / 1000);
  clocks.push_back(measured_ghz);
  return clocks;
}

Json forecast(const Work& work, std::span<const double> clocks,
              const std::optional<Profile>& profile) {
  std::array<std::vector<Prediction>, 2> bounds;  // If no cycle stalls, and if all do.
  Json rows = Json::array();
  std::optional<double> slowest;
  for (const double ghz : clocks) {
    std::array<Json, 2> figures;
    for (size_t stalled = 0; stalled < 2; ++stalled) {
      bounds[stalled].push_back(predict(work.assuming(static_cast<double>(stalled)), ghz, profile));
      figures[stalled] = figures_of(bounds[stalled].back());
    }
    Json row = {{"ghz", ghz}};
    row.update(where_agreed(figures[0], figures[1]));
    if (row["keeps_up"] == true) slowest = std::min(slowest.value_or(ghz), ghz);
    for (size_t stalled = 0; stalled < 2 && !work.knows_stalls(); ++stalled) {
      row["bounds"].push_back({{"stalled", stalled}});
      row["bounds"].back().update(figures[stalled]);
    }
    rows.push_back(row);
  }
  Json best = where_agreed(best_of(bounds[0]), best_of(bounds[1]));
  best["keep_up"] = or_null(slowest);

  double cpu_seconds = 0;
  double stalled_seconds = 0;
  for (const ThreadWork& thread : work.threads) {
    cpu_seconds += thread.cpu_seconds;
    stalled_seconds += thread.cpu_seconds * thread.stalled.value_or(0);
  }
  return {{"ghz", work.ghz},
          {"stalled",
           work.knows_stalls() && cpu_seconds > 0 ? Json(stalled_seconds / cpu_seconds) : Json()},
          {"clocks", rows},
          {"best", best}};
}

}  // namespace swell
