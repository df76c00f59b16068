#include "deploy/experiment/report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "deploy/experiment/cell_figures.hpp"
#include "deploy/experiment/chart.hpp"
#include "deploy/experiment/clock_charts.hpp"
#include "deploy/experiment/latency_charts.hpp"
#include "deploy/power/calibration.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr const char* style = R"(
body { font: 15px/1.45 sans-serif; color: #222; background: #fff; max-width: 1500px; margin: 1.5em auto; padding: 0 1em; }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ccc; }
h3 { margin: 1.2em 0 0; font-size: 1em; overflow-wrap: anywhere; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(290px, 1fr)); gap: 0.5em; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2em 0.5em; text-align: left; vertical-align: top; border-bottom: 1px solid #eee; overflow-wrap: anywhere; }
td small { display: block; } li, p { overflow-wrap: anywhere; } summary { cursor: pointer; }
@media (max-width: 800px) {
  tr { display: grid; grid-template-columns: repeat(3, 1fr); padding: 0.4em 0; border-bottom: 1px solid #bbb; }
  tr:first-child { display: none; }
  td { border: 0; } td::before { content: attr(data-name); display: block; color: #666; font-size: 0.8em; }
}
small { color: #666; } .failed { color: #a00; } pre { background: #f5f5f5; padding: 0.7em; overflow-x: auto; }
)";

struct Figure {
  const char* key;
  const char* title;
  bool charted = true;
  int better = 0;  // 1 if more is better, and -1 if less is. With 0, no winner is named.
  std::vector<std::optional<Spread>> cells = {};
};

// The figures that at least one run has.
std::vector<Figure> summarise(const Experiment& experiment, const Runs& runs) {
  std::vector<Figure> figures{{"rate", "Rate that held, tuples/s a generator", true, 1},
                              {"tuples_per_s", "Throughput, tuples/s", true, 1},
                              {"tuples_per_cpu_s", "Tuples per CPU-second", true, 1},
                              {"cores", "CPU, cores"},
                              {"p99_ms", "Latency p99, ms", true, -1},
                              {"p50_ms", "Latency p50, ms", false},
                              {"rss_mb", "Memory, MiB", false}};
  for (Figure& figure : figures)
    figure.cells = spreads_at(std::string("/") + figure.key, experiment, runs);
  std::erase_if(figures, [](const Figure& figure) {
    return std::ranges::none_of(figure.cells, &std::optional<Spread>::has_value);
  });
  return figures;
}

// How the grid is drawn. The last axis that varies runs along each chart, and the one before it
// gives the series. Cells are numbered with the last axis fastest, so each panel's are neighbours.
struct ReportLayout {
  explicit ReportLayout(const Experiment& experiment) {
    for (const Axis& axis : experiment.axes) {
      if (axis.values.size() > 1 || along.values.size() == 1) series = std::exchange(along, axis);
    }
    if (series.values.size() == 1) series = {"", {""}};
  }

  Axis along{"", {""}};
  Axis series{"", {""}};
};

// A value that is too long for a chart is numbered, and `key` says what it is.
std::vector<std::string> labels_of(const Axis& axis, std::string& key) {
  constexpr size_t longest = 14;
  std::vector<std::string> labels;
  for (const Json& value : axis.values) {
    std::string& label = labels.emplace_back(spell_value(value, axis));
    if (label.size() <= longest) continue;
    key += fmt::format("<li>{} #{}: <code>{}</code>", escape_markup(title_of(axis.path)),
                       labels.size(), escape_markup(label));
    label = fmt::format("#{}", labels.size());
  }
  return labels;
}

// `chart` has all but its figures.
Chart chart_of(const Figure& figure, Chart chart, size_t first_cell) {
  chart.title = figure.title;
  auto cell = figure.cells.begin() + static_cast<ptrdiff_t>(first_cell);
  for (Series& series : chart.series) {
    series.points.assign(cell, cell + std::ssize(chart.places));
    cell += std::ssize(chart.places);
  }
  // The same scale in every panel.
  chart.least = INFINITY;
  for (const auto& spread : figure.cells) {
    if (!spread) continue;
    chart.least = std::min(chart.least, spread->least);
    chart.most = std::max(chart.most, spread->most);
  }
  return chart;
}

std::string render_winners(const Experiment& experiment, const std::vector<Figure>& figures) {
  std::string items;
  for (const Figure& figure : figures) {
    std::vector<size_t> ranked;
    for (size_t cell = 0; cell < figure.cells.size(); ++cell) {
      if (figure.cells[cell]) ranked.push_back(cell);
    }
    if (figure.better == 0 || ranked.size() < 2) continue;
    std::ranges::stable_sort(ranked, std::greater(), [&](size_t cell) {
      return figure.better * figure.cells[cell]->median;
    });
    const Spread& best = *figure.cells[ranked[0]];
    const Spread& next = *figure.cells[ranked[1]];
    const bool overlap = best.least <= next.most && next.least <= best.most;
    items += fmt::format("<li>{}: <b>{}</b>, with {}. Next is {}, with {}{}.\n", figure.title,
                         escape_markup(describe_cell(experiment, experiment.cells[ranked[0]])),
                         short_number(best.median),
                         escape_markup(describe_cell(experiment, experiment.cells[ranked[1]])),
                         short_number(next.median),
                         short_number(best.median) == short_number(next.median) ? ", which is a tie"
                         : overlap ? "; their repeats overlap, so that may be noise"
                                   : "");
  }
  return items.empty() ? "" : "<h2>What won</h2><ul>" + items + "</ul>\n";
}

std::string render_panels(const Experiment& experiment, const std::vector<Figure>& figures,
                          const Runs& runs) {
  const ReportLayout layout(experiment);
  const size_t panel_cells = layout.along.values.size() * layout.series.values.size();
  std::string html = "<ul>";
  Chart blank{"", title_of(layout.along.path), title_of(layout.series.path),
              labels_of(layout.along, html), layout.along.values[0].is_number()};
  for (const std::string& name : labels_of(layout.series, html)) blank.series.push_back({name, {}});
  html += "</ul>\n";
  for (size_t first = 0; first < experiment.cells.size(); first += panel_cells) {
    GridCell fixed = experiment.cells[first];
    fixed.settings.erase(layout.along.path);
    fixed.settings.erase(layout.series.path);
    html += "<h3>" + escape_markup(describe_cell(experiment, fixed)) + "</h3><div class=charts>\n" +
            render_trade_off(blank, first, experiment, runs);
    for (const Figure& figure : figures) {
      if (figure.charted) html += render_chart(chart_of(figure, blank, first));
    }
    html += render_distributions(blank, first, experiment, runs) + "</div>\n";
  }
  return html;
}

std::string render_table(const Experiment& experiment, const std::vector<Figure>& figures,
                         const Runs& runs) {
  std::vector<size_t> succeeded(experiment.cells.size());
  std::vector<size_t> failed(experiment.cells.size());
  for (const auto& [id, run] : runs) ++(run["status"] == "ok" ? succeeded : failed)[id.cell];

  const auto cell_under = [](const std::string& name) {
    return "<td data-name=\"" + escape_markup(name) + "\">";
  };
  std::string html = "<table><tr>";
  for (const Axis& axis : experiment.axes)
    html += "<th title=\"" + escape_markup(axis.path) + "\">" + escape_markup(title_of(axis.path));
  html += "<th>Runs";
  for (const Figure& figure : figures) html += fmt::format("<th>{}", figure.title);
  for (size_t cell = 0; cell < experiment.cells.size(); ++cell) {
    html += "\n<tr>";
    for (const Axis& axis : experiment.axes)
      html += cell_under(title_of(axis.path)) +
              escape_markup(spell_value(experiment.cells[cell].settings[axis.path], axis));
    html += cell_under("Runs") + fmt::format("{} of {}", succeeded[cell], experiment.repeats);
    if (failed[cell] > 0)
      html += fmt::format(", <span class=failed>{} failed</span>", failed[cell]);
    for (const Figure& figure : figures) {
      const auto& spread = figure.cells[cell];
      html += cell_under(figure.title) +
              (!spread ? "–"
                       : fmt::format("{} <small>{} to {}</small>", short_number(spread->median),
                                     short_number(spread->least), short_number(spread->most)));
    }
  }
  return html + "</table>\n";
}

std::string render_failures(const Experiment& experiment, const Runs& runs) {
  std::map<std::string, std::vector<std::string>> runs_by_error;
  for (const auto& [id, run] : runs) {
    const std::string place = fmt::format(
        "<li>{} (repeat {}", escape_markup(experiment.cells[id.cell].label()), id.repeat);
    if (run["status"] != "ok") runs_by_error[run.value("error", "")].push_back(place + ")");
    for (const Json& error : run.value("earlier_errors", Json::array())) {
      runs_by_error[plain_text(error)].push_back(place + ", since tried again)");
    }
  }
  std::string items;
  for (const auto& [error, places] : runs_by_error) {
    items += fmt::format("<details><summary>{} ({})</summary><ul>{}</ul></details>\n",
                         escape_markup(error), places.size(), fmt::join(places, ""));
  }
  return items.empty() ? "" : "<h2 class=failed>Failed runs</h2>" + items;
}

std::string note_on_search(const Experiment& experiment) {
  if (!experiment.search) return "";
  return fmt::format(
      " Each run looks for the highest rate that holds a p99 of {:g} ms. It tries none above {}, "
      "so that figure means at least so many.",
      1e3 * to_seconds(experiment.search->p99), short_number(experiment.search->to));
}

// The one that this machine has saved, unless the runs were elsewhere.
std::optional<Profile> profile_of(const Json& setup) try {
  return setup["machine"].contains("cluster") ? std::nullopt : saved_profile();
} catch (const UsageError& error) {
  log_warning("{}; so the report predicts no energy", error.what());
  return std::nullopt;
}

std::string note_on_clocks(const Runs& runs) {
  Json most;
  for (const auto& [id, run] : runs) most = std::max(most, run.value("clock_offset_ms", Json()));
  if (most.is_null()) return "";
  return fmt::format(
      " Latency includes the difference between the hosts' clocks, which was seen to be up to "
      "{:.2f} ms.",
      most.get<double>());
}

}  // namespace

std::string render_report(const Experiment& experiment, const Json& setup, const Runs& runs) {
  const std::vector<Figure> figures = summarise(experiment, runs);
  const auto succeeded =
      std::ranges::count_if(runs, [](const auto& run) { return run.second["status"] == "ok"; });
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width">
<title>{0}</title><style>{1}</style>
<h1>{0}</h1>
{10}<p>{2} of {3} runs have succeeded{4}. Each mark is the median of a cell's repeats, and its bar runs from the least to the most. CPU time includes starting the nodes, which inflates it in short or idle runs.{9}</p>
{5}<h2>Charts</h2>
{6}<h2>Medians</h2>
{7}<details><summary>Machine, versions and settings</summary>
<pre>{8}</pre></details></html>
)",
      escape_markup(experiment.name), style, succeeded,
      experiment.cells.size() * experiment.repeats,
      experiment.check
          ? ". Every sink's count was checked, and each measure sink's sum and order too"
          : ", unchecked",
      render_failures(experiment, runs),
      render_panels(experiment, figures, runs) +
          render_clock_charts(experiment, runs, profile_of(setup)),
      render_table(experiment, figures, runs),
      escape_markup(setup.dump(2, ' ', false, Json::error_handler_t::replace)),
      note_on_search(experiment) + note_on_clocks(runs), render_winners(experiment, figures));
}

}  // namespace swell
