// swell state

#include <algorithm>

#include <fmt/format.h>

#include "data/time_text.hpp"
#include "deploy/cli/commands.hpp"
#include "engine/checkpoint/bucket.hpp"
#include "engine/checkpoint/manifest.hpp"
#include "engine/run/wall_clock.hpp"
#include "expr/parse/origin.hpp"

namespace swell {

namespace {

Json state_as_json(const Manifest& manifest) {
  const int64_t now = WallClock::of_system().unix_ns(Clock::now());
  std::string time;
  append_moment(time, Moment::of(TypeId::timestamp, manifest.time));
  Json state = {{"version", checkpoint_version},
                {"checkpoint", manifest.number},
                {"time", time},
                {"age_seconds", to_seconds(Duration(now - manifest.time))},
                {"succeeded", manifest.has_succeeded},
                {"sources", Json::object()},
                {"operators", Json::object()},
                {"sinks", Json::object()}};
  for (const SavedPart& part : manifest.parts) {
    if (part.role == SavedPart::Role::sink) {
      state["sinks"][part.name] = {{"type", part.type},
                                   {"path", part.place.empty() ? Json() : Json(part.place)}};
      continue;
    }
    const bool is_source = part.role == SavedPart::Role::source;
    Json& entry = state[is_source ? "sources" : "operators"][part.name];
    if (entry.is_null())
      entry = {
          {"type", part.type}, {"ended", part.has_ended}, {"bytes", 0U}, {"bad", 0U}, {"late", 0U}};
    if (is_source) entry["position"] = part.place;
    for (const auto& [key, count] :
         {std::pair("bytes", part.bytes()), {"bad", part.bad_rows}, {"late", part.late_rows}})
      entry[key] = entry[key].get<uint64_t>() + count;
  }
  return state;
}

std::string state_as_text(const Json& state) {
  std::string text =
      fmt::format("checkpoint {}, taken {:.1f} s ago at {}{}\n", state["checkpoint"].dump(),
                  state["age_seconds"].get<double>(), state["time"].get<std::string>(),
                  state["succeeded"] == true ? "; the query has succeeded" : "");
  for (const std::string kind : {"source", "operator", "sink"}) {
    for (const auto& [name, part] : state[kind + "s"].items()) {
      std::string line = fmt::format("{} {} ({})", kind, name, part["type"].get<std::string>());
      if (kind == "source") line += ": " + part["position"].get<std::string>();
      if (kind == "operator") line += ": " + part["bytes"].dump() + " bytes";
      if (kind == "sink" && part["path"].is_string())
        line += ": " + part["path"].get<std::string>();
      if (part.value("ended", false)) line += ", ended";
      for (const char* count : {"bad", "late"}) {
        if (part.value(count, uint64_t{0}) > 0)
          line += fmt::format(", {} {}", part[count].dump(), count);
      }
      text += expr::on_one_line(line) + "\n";
    }
  }
  return text;
}

}  // namespace

int state_command(const Arguments& arguments) {
  const std::optional<Manifest> manifest = read_manifest(*open_storage(arguments.state));
  if (!manifest || manifest->number == 0)
    throw UsageError("there is no checkpoint in " + arguments.state);
  const Json state = state_as_json(*manifest);
  return print_result(arguments.json
                          ? state.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"
                          : state_as_text(state));
}

}  // namespace swell
