#include "deploy/experiment/results.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "deploy/experiment/report.hpp"
#include "plan/settings/files.hpp"

namespace swell {
namespace {

constexpr std::array figure_keys{"status",           "tuples", "seconds", "tuples_per_s", "cpu_s",
                                 "tuples_per_cpu_s", "cores",  "rss_mb",  "p50_ms",       "p99_ms"};

// A spreadsheet would take text that starts with one of these for a formula.
std::string csv_cell(const Json& value) {
  if (value.is_null()) return "";
  std::string text = plain_text(value);
  if (value.is_string() && text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (!text.empty() && text.find_first_of("\",\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_row(const std::vector<Json>& values) {
  std::vector<std::string> cells(values.size());
  std::ranges::transform(values, cells.begin(), csv_cell);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// Without the keys that an experiment may change and still be resumed.
std::string essence_of(Json part) {
  if (part.contains("query")) {
    for (const char* key : {"name", "repeats", "timeout"}) part.erase(key);
  }
  return dump(part, -1);
}

}  // namespace

Results::Results(std::filesystem::path folder, const Experiment& experiment, Json setup)
    : folder_(std::move(folder)), experiment_(experiment), setup_(std::move(setup)) {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  const auto unwritable = error ? error.message() : why_unwritable(folder_ / "results.json");
  if (unwritable)
    throw UsageError("--out: cannot write in " + folder_.string() + ": " + *unwritable);
  lock_ = Descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw UsageError("--out: another swell bench is using " + folder_.string());
  }
  load();
}

void Results::load() {
  const auto refuse = [this](const std::string& what) {
    throw UsageError(fmt::format("--out: {} holds {}; choose another folder, or remove it",
                                 folder_.string(), what));
  };
  if (!exists(folder_ / "results.json")) {
    for (const char* name : {"results.csv", "report.html"}) {
      if (exists(folder_ / name)) refuse(fmt::format("a {} with no results.json", name));
    }
    return;
  }
  try {
    const Json saved = Json::parse(std::ifstream(folder_ / "results.json"));
    for (const auto& [key, value] : setup_.items()) {
      if (essence_of(saved.at(key)) != essence_of(value))
        refuse("results that differ from these in their " + key);
    }
    for (const Json& run : saved.at("runs")) {
      const auto cell =
          std::ranges::find(experiment_.cells, run.at("settings"), &GridCell::settings);
      if (cell == experiment_.cells.end()) refuse("a run that is not in the grid");
      const RunId id{run.at("repeat"), static_cast<size_t>(cell - experiment_.cells.begin())};
      if (id.repeat > experiment_.repeats) refuse("more repeats than these");
      runs_[id] = run;
      runs_[id]["status"] = run.at("status");
    }
  } catch (const Json::exception&) {
    refuse("a results.json that is not one of swell's");
  }
}

bool Results::has_succeeded(RunId id) const {
  return runs_.contains(id) && runs_.at(id)["status"] == "ok";
}

void Results::add(RunId id, Json figures) {
  // A fault that comes and goes must not be lost by trying again.
  if (runs_.contains(id)) {
    figures["earlier_errors"] = runs_[id].value("earlier_errors", Json::array());
    figures["earlier_errors"].push_back(runs_[id].value("error", ""));
  }
  runs_[id] = std::move(figures);
  if (Clock::now() >= next_save_) save();
}

// A run to a line.
std::string Results::as_json() const {
  std::vector<std::string> lines;
  for (const auto& [id, figures] : runs_) {
    Json run = {{"settings", experiment_.cells[id.cell].settings}, {"repeat", id.repeat}};
    run.update(figures);
    lines.push_back("\n    " + dump(run, -1));
  }
  std::string text = dump(setup_, 2);
  text.resize(text.rfind('\n'));
  return text + fmt::format(",\n  \"runs\": [{}\n  ]\n}}\n", fmt::join(lines, ","));
}

std::string Results::as_csv() const {
  std::vector<std::string> keys(figure_keys.begin(), figure_keys.end());
  if (experiment_.search) keys.emplace_back("rate");
  if (setup_["machine"].contains("cluster")) keys.emplace_back("clock_offset_ms");
  keys.emplace_back("error");

  std::vector<Json> row;
  row.reserve(experiment_.axes.size() + 1 + keys.size());
  for (const Axis& axis : experiment_.axes) row.emplace_back(axis.path);
  row.emplace_back("repeat");
  row.insert(row.end(), keys.begin(), keys.end());
  std::string text = csv_row(row);
  for (const auto& [id, figures] : runs_) {
    row.clear();
    for (const Json& value : experiment_.cells[id.cell].settings) row.push_back(value);
    row.emplace_back(id.repeat);
    for (const std::string& key : keys) row.push_back(figures.value(key, Json()));
    text += csv_row(row);
  }
  return text;
}

void Results::save() {
  const Instant start = Clock::now();
  replace_file(folder_ / "results.json", as_json());
  replace_file(folder_ / "results.csv", as_csv());
  replace_file(folder_ / "report.html", render_report(experiment_, setup_, runs_));
  next_save_ = start + 10 * (Clock::now() - start);
}

}  // namespace swell
