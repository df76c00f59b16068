#include "deploy/experiment/latency_charts.hpp"

#include <algorithm>
#include <cmath>

#include "deploy/monitor/stats.hpp"

namespace swell {

std::string render_trade_off(const Chart& blank, size_t first_cell, const Experiment& experiment,
                             const Runs& runs) {
  const auto cores = spreads_at("/cores", experiment, runs);
  const auto p99 = spreads_at("/p99_ms", experiment, runs);
  // With one series, each place takes a colour of its own.
  const bool by_place = blank.series.size() == 1;
  Scatter scatter{{"CPU, cores, against latency",
                   "Latency p99, ms",
                   by_place ? blank.x_title : blank.series_title,
                   {},
                   blank.joined && !by_place}};
  for (size_t cell = first_cell; const Series& series : blank.series) {
    for (const std::string& place : blank.places) {
      if (by_place || &place == blank.places.data()) {
        scatter.frame.series.push_back({by_place ? place : series.name, {}});
        scatter.marks.emplace_back();
      }
      if (cores[cell] && p99[cell])
        scatter.marks.back().push_back({p99[cell]->median, cores[cell]->median,
                                        describe_cell(experiment, experiment.cells[cell])});
      ++cell;
    }
  }
  return render_scatter(scatter);
}

std::string render_distributions(const Chart& blank, size_t first_cell,
                                 const Experiment& experiment, const Runs& runs) {
  const bool by_place = blank.series.size() == 1;
  std::vector<Chart> charts(by_place ? 1 : blank.places.size(),
                            {"Latency, ms",
                             "Percentile",
                             by_place ? blank.x_title : blank.series_title,
                             {},
                             true,
                             {},
                             INFINITY});
  for (size_t place = 0; place < blank.places.size(); ++place) {
    if (!by_place) charts[place].title += " at " + blank.x_title + " " + blank.places[place];
    for (const Series& series : blank.series)
      charts[by_place ? 0 : place].series.push_back(
          {by_place ? blank.places[place] : series.name, {}});
  }
  for (const auto& [key, fraction] : latency_percentiles) {
    const auto cells = spreads_at(std::string("/latency_ms/") + key, experiment, runs);
    for (Chart& chart : charts) chart.places.emplace_back(key);
    for (size_t i = 0; i < blank.series.size() * blank.places.size(); ++i) {
      Chart& chart = charts[by_place ? 0 : i % blank.places.size()];
      const auto& spread = chart.series[by_place ? i : i / blank.places.size()].points.emplace_back(
          cells[first_cell + i]);
      if (!spread) continue;
      chart.least = std::min(chart.least, spread->least);
      chart.most = std::max(chart.most, spread->most);
    }
  }
  std::string html;
  for (const Chart& chart : charts) html += chart.most > 0 ? render_chart(chart) : "";
  return html;
}

}  // namespace swell
