#include "deploy/experiment/report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "deploy/experiment/chart.hpp"
#include "deploy/experiment/clock_charts.hpp"
#include "deploy/power/calibration.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr const char* style = R"(
body { font: 15px/1.45 sans-serif; color: #222; background: #fff; max-width: 1500px; margin: 1.5em auto; padding: 0 1em; }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ccc; }
h3 { margin: 1.2em 0 0; font-size: 1em; overflow-wrap: anywhere; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(290px, 1fr)); gap: 0.5em; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15em 0.7em; text-align: left; border-bottom: 1px solid #eee; white-space: nowrap; }
small { color: #666; } .failed { color: #a00; } pre { background: #f5f5f5; padding: 0.7em; overflow-x: auto; }
)";

struct Figure {
  const char* key;
  const char* title;
  bool charted = true;
  std::vector<std::optional<Spread>> cells = {};
};

// Those that any run has.
std::vector<Figure> summarise(const Experiment& experiment, const Runs& runs) {
  std::vector<Figure> figures{{"rate", "Rate that held, tuples/s a generator"},
                              {"tuples_per_s", "Throughput, tuples/s"},
                              {"tuples_per_cpu_s", "Tuples per CPU-second"},
                              {"cores", "CPU, cores"},
                              {"p99_ms", "Latency p99, ms"},
                              {"p50_ms", "Latency p50, ms", false},
                              {"rss_mb", "Memory, MiB", false}};
  for (Figure& figure : figures) {
    std::vector<std::vector<double>> values(experiment.cells.size());
    for (const auto& [id, run] : runs) {
      const auto value = run.find(figure.key);
      if (value != run.end() && value->is_number()) values[id.cell].push_back(*value);
    }
    for (const auto& cell : values) figure.cells.push_back(Spread::of(cell));
  }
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
    std::string& label = labels.emplace_back(
        value.is_number() && value >= 10'000 ? short_number(value) : plain_text(value));
    const auto looks_alike = [&label](const Json& other) {
      return other.is_number() && short_number(other) == label;
    };
    if (std::ranges::count_if(axis.values, looks_alike) > 1) label = plain_text(value);
    if (label.size() <= longest) continue;
    key += fmt::format("<li>{} #{}: <code>{}</code>", escape_markup(axis.path), labels.size(),
                       escape_markup(label));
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

std::string render_panels(const Experiment& experiment, const std::vector<Figure>& figures) {
  const ReportLayout layout(experiment);
  const size_t panel_cells = layout.along.values.size() * layout.series.values.size();
  std::string html = "<ul>";
  Chart blank{"", layout.along.path, layout.series.path, labels_of(layout.along, html),
              layout.along.values[0].is_number()};
  for (const std::string& name : labels_of(layout.series, html)) blank.series.push_back({name, {}});
  html += "</ul>\n";
  for (size_t first = 0; first < experiment.cells.size(); first += panel_cells) {
    GridCell fixed = experiment.cells[first];
    fixed.settings.erase(layout.along.path);
    fixed.settings.erase(layout.series.path);
    html += "<h3>" + escape_markup(fixed.label()) + "</h3><div class=charts>\n";
    for (const Figure& figure : figures) {
      if (figure.charted) html += render_chart(chart_of(figure, blank, first));
    }
    html += "</div>\n";
  }
  return html;
}

std::string render_table(const Experiment& experiment, const std::vector<Figure>& figures,
                         const Runs& runs) {
  std::vector<size_t> succeeded(experiment.cells.size());
  std::vector<size_t> failed(experiment.cells.size());
  for (const auto& [id, run] : runs) ++(run["status"] == "ok" ? succeeded : failed)[id.cell];

  std::string html = "<div class=wide><table><tr>";
  for (const Axis& axis : experiment.axes) html += "<th>" + escape_markup(axis.path);
  html += "<th>Runs";
  for (const Figure& figure : figures) html += fmt::format("<th>{}", figure.title);
  for (size_t cell = 0; cell < experiment.cells.size(); ++cell) {
    html += "\n<tr>";
    for (const Json& value : experiment.cells[cell].settings)
      html += "<td>" + escape_markup(plain_text(value));
    html += fmt::format("<td>{} of {}", succeeded[cell], experiment.repeats);
    if (failed[cell] > 0)
      html += fmt::format(", <span class=failed>{} failed</span>", failed[cell]);
    for (const Figure& figure : figures) {
      const auto& spread = figure.cells[cell];
      html += !spread
                  ? "<td>–"
                  : fmt::format("<td>{} <small>({} to {})</small>", short_number(spread->median),
                                short_number(spread->least), short_number(spread->most));
    }
  }
  return html + "</table></div>\n";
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
<p>{2} of {3} runs have succeeded{4}. Each mark is the median of a cell's repeats, and its bar runs from the least to the most. CPU time includes starting the nodes, which inflates it in short or idle runs.{9}</p>
{5}<h2>Charts</h2>
{6}<h2>Medians</h2>
{7}<h2>Machine, versions and settings</h2>
<pre>{8}</pre></html>
)",
      escape_markup(experiment.name), style, succeeded,
      experiment.cells.size() * experiment.repeats,
      experiment.check
          ? ". Every sink's count was checked, and each measure sink's sum and order too"
          : ", unchecked",
      render_failures(experiment, runs),
      render_panels(experiment, figures) + render_clock_charts(experiment, runs, profile_of(setup)),
      render_table(experiment, figures, runs),
      escape_markup(setup.dump(2, ' ', false, Json::error_handler_t::replace)),
      note_on_search(experiment) + note_on_clocks(runs));
}

}  // namespace swell
