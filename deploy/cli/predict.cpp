// swell predict

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "deploy/cli/commands.hpp"
#include "deploy/monitor/text_table.hpp"
#include "deploy/power/forecast.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

void check_figure(const char* option, std::optional<double> value, double least, double most,
                  const char* what) {
  if (value && !(*value >= least && *value <= most))
    throw UsageError(fmt::format("{} is {:g}, expected {} from {:g} to {:g}", option, *value, what,
                                 least, most));
}

void check_figures(const Arguments& arguments) {
  const auto& [stats, profile, seconds, ghz, stalled, joules, clocks] = arguments.predict;
  check_figure("--seconds", seconds, 1e-9, 1e9, "a time");
  check_figure("--ghz", ghz, 0.01, 100, "a clock");
  check_figure("--stalled", stalled, 0, 1, "a share");
  check_figure("--joules", joules, 0, 1e15, "an energy");
  for (const double clock : clocks) check_figure("--at", clock, 0.01, 100, "a clock");
  if (stats.empty() && (!seconds || !ghz))
    throw UsageError("predict needs the --stats file of a run, or --seconds and --ghz");
  if (!stats.empty() && (seconds || stalled || joules))
    throw UsageError(
        "--seconds, --stalled and --joules take the place of a stats file, so give one or the "
        "other");
  if (joules && profile.empty())
    throw UsageError("--joules needs a --profile, for the volts and the idle power");
}

Json forecast_of_figures(const Arguments::Predict& given, const std::optional<Profile>& profile) {
  const Work work{*given.seconds, *given.ghz, {{*given.seconds, given.stalled}}, 1, given.joules};
  if (const double idle = profile ? profile->at(work.ghz).idle_watts * work.seconds : 0;
      work.joules && *work.joules < idle)
    throw UsageError(
        fmt::format("--joules is {:g}, but by the profile an idle machine uses {:g} in that time",
                    *work.joules, idle));
  return forecast(work, given.clocks.empty() ? usual_clocks(work.ghz, profile) : given.clocks,
                  profile);
}

std::string figure_in(const Json& row, const char* key) {
  const auto spell = [](const Json& value) -> std::string {
    return value.is_null() ? "-"
           : value.is_boolean()
               ? (value == true ? "yes" : "no")
               : fmt::format(fmt::runtime(value < 1000 ? "{:.4g}" : "{:.0f}"), value.get<double>());
  };
  if (!row[key].is_null() || !row.contains("bounds") || row["bounds"][0][key].is_null())
    return spell(row[key]);
  const auto [least, most] = std::minmax(row["bounds"][0][key], row["bounds"][1][key]);
  return least.is_boolean() ? "perhaps" : spell(least) + " to " + spell(most);
}

void warn_of_doubts(const Setting& stats, bool is_clock_given) {
  if (stats["status"] && stats["status"].json() == "failed")
    log_warning("the run failed, so this is only the work that it did until then");
  const auto is_sampled = [](const Setting& node) {
    const Json source = node.json().value("ghz_source", Json());
    return source.is_string() && source != "counters" && source != "governor";
  };
  if (!is_clock_given && std::ranges::any_of(stats["nodes"].members(), is_sampled))
    log_warning(
        "the clock was read once, when the run ended; if it worked at another, give that with "
        "--ghz");
}

std::string as_text(const Json& forecast, bool has_profile) {
  std::string text = fmt::format("measured at {:.4g} GHz, ", forecast["ghz"].get<double>());
  text +=
      forecast["stalled"].is_null()
          ? "with no count of stalls, so each figure is given for none and for all cycles stalled\n"
          : fmt::format("with {:.1f}% of cycles stalled\n",
                        100 * forecast["stalled"].get<double>());
  std::vector<TableRow> rows{{"GHZ", "SECONDS", "JOULES", "EDP", "ED2P", "KEEPS UP"}};
  for (const Json& clock : forecast["clocks"]) {
    rows.emplace_back();
    for (const char* key : {"ghz", "seconds", "joules", "edp", "ed2p", "keeps_up"})
      rows.back().push_back(figure_in(clock, key));
  }
  text += text_table(">>>>><", rows) + "\n";

  const Json& best = forecast["best"];
  const auto clock = [&](const char* key, const char* otherwise) {
    return best[key].is_null() ? otherwise : figure_in(best, key) + " GHz";
  };
  if (rows[1][2] == "-") {
    text += has_profile ? "energy needs measured joules, or core_watts in the profile\n"
                        : "energy needs a --profile\n";
  } else {
    constexpr const char* unsure = "it depends on the stalls";
    text += fmt::format("least energy: {}; least EDP: {}; least ED2P: {}\n",
                        clock("energy", unsure), clock("edp", unsure), clock("ed2p", unsure));
  }
  return text + "slowest that keeps up: " + clock("keep_up", "none of these") + "\n";
}

}  // namespace

int predict_command(const Arguments& arguments) {
  check_figures(arguments);
  const Arguments::Predict& given = arguments.predict;
  const auto profile =
      given.profile.empty() ? std::nullopt : std::optional(read_profile(given.profile));
  if (given.stats.empty()) {
    const Json result = forecast_of_figures(given, profile);
    return print_result(arguments.json ? result.dump(2) + "\n"
                                       : as_text(result, profile.has_value()));
  }

  const Document file(given.stats);
  Json all = {{"clocks", Json::array()}, {"nodes", Json::object()}};
  std::string text;
  for (const auto& [name, work] : work_in_stats(Setting(file), given.ghz)) {
    Json own = forecast(work, given.clocks.empty() ? usual_clocks(work.ghz, profile) : given.clocks,
                        profile);
    text += fmt::format("{}node {}: {}", text.empty() ? "" : "\n", quote(name),
                        as_text(own, profile.has_value()));
    for (const Json& clock : own["clocks"]) {
      all["clocks"].push_back({{"node", name}});
      all["clocks"].back().update(clock);
    }
    own.erase("clocks");
    all["nodes"][name] = own;
  }
  warn_of_doubts(Setting(file), given.ghz.has_value());
  return print_result(arguments.json ? all.dump(2) + "\n" : text);
}

}  // namespace swell
