#include "deploy/experiment/clock_charts.hpp"

#include <algorithm>
#include <map>

#include "deploy/experiment/chart.hpp"
#include "deploy/power/forecast.hpp"

namespace swell {
namespace {

// For each node, its work in each run and instance.
using CellWork = std::map<std::string, std::vector<Work>>;

CellWork counted_work(const Runs& runs, size_t cell) {
  CellWork nodes;
  for (const auto& [id, run] : runs) {
    if (id.cell != cell || !run.contains("instances")) continue;
    for (const Json& stats : run["instances"]) {
      if (stats["nodes"].front().value("stall_event", Json()).is_null()) continue;
      const Document document = Document::of("results.json", stats);
      for (const auto& [name, work] : work_in_stats(Setting(document))) {
        if (work.knows_stalls()) nodes[name].push_back(work);
      }
    }
  }
  return nodes;
}

std::string clock_chart(const CellWork& nodes, const std::optional<Profile>& profile,
                        bool of_energy) {
  const std::vector<double> clocks = usual_clocks(nodes.begin()->second[0].ghz, profile);
  Chart chart{of_energy ? "Predicted energy, J" : "Predicted time at work, s",
              "Clock, GHz",
              "Node",
              {},
              true};
  for (const double ghz : clocks) chart.places.push_back(short_number(ghz));
  for (const auto& [name, repeats] : nodes) {
    Series& series = chart.series.emplace_back(Series{name, {}});
    for (const double ghz : clocks) {
      std::vector<double> values;
      for (const Work& work : repeats) {
        const Prediction prediction = predict(work, ghz, profile);
        if (const auto value = of_energy ? prediction.joules : prediction.seconds)
          values.push_back(*value);
      }
      if (const auto spread = series.points.emplace_back(Spread::of(values)))
        chart.most = std::max(chart.most, spread->most);
    }
  }
  return chart.most > 0 ? render_chart(chart) : "";
}

}  // namespace

std::string render_clock_charts(const Experiment& experiment, const Runs& runs,
                                const std::optional<Profile>& profile) {
  std::string html;
  for (size_t cell = 0; cell < experiment.cells.size(); ++cell) {
    try {
      const CellWork nodes = counted_work(runs, cell);
      if (nodes.empty()) continue;
      html += "<h3>" + escape_markup(experiment.cells[cell].label()) + "</h3><div class=charts>\n" +
              clock_chart(nodes, profile, false) + clock_chart(nodes, profile, true) + "</div>\n";
    } catch (const UsageError& error) {
      html += "<p class=failed>" + escape_markup(error.what()) + "</p>\n";
    }
  }
  return html.empty() ? "" : "<h2>At other clocks</h2>\n" + html;
}

}  // namespace swell
