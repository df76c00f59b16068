#include "deploy/machine/saved_costs.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <system_error>

#include <nlohmann/json.hpp>

#include "plan/settings/files.hpp"
#include "plan/settings/setting.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr std::array<std::pair<const char*, Duration QueueCosts::*>, 5> keys{{
    {"blocking_push_ns", &QueueCosts::blocking_push},
    {"nonblocking_push_ns", &QueueCosts::nonblocking_push},
    {"blocking_pop_ns", &QueueCosts::blocking_pop},
    {"nonblocking_pop_ns", &QueueCosts::nonblocking_pop},
    {"wake_ns", &QueueCosts::wake},
}};
constexpr uint64_t max_cost_ns = 1'000'000'000;

// A relative one is to be ignored, says the XDG specification.
std::filesystem::path folder_named_by(const char* variable) {
  const char* folder = std::getenv(variable);
  return folder && *folder == '/' ? folder : "";
}

}  // namespace

std::filesystem::path saved_costs_path() { return machine_file("queue-costs", ".json"); }

std::filesystem::path machine_file(const std::string& name, const char* extension) {
  std::filesystem::path cache = folder_named_by("XDG_CACHE_HOME");
  if (cache.empty() && folder_named_by("HOME").empty()) return {};
  if (cache.empty()) cache = folder_named_by("HOME") / ".cache";
  utsname system{};
  uname(&system);
  std::string host = system.nodename;
  std::ranges::replace(host, '/', '_');
  return cache / "swell" / (name + "-" + host + extension);
}

std::optional<QueueCosts> load_costs() try {
  const std::filesystem::path path = saved_costs_path();
  if (std::error_code none; !std::filesystem::exists(path, none)) return std::nullopt;
  const Document file(path);
  const Setting root(file);
  check_version(root);
  QueueCosts costs;
  for (const auto& [key, cost] : keys) costs.*cost = Duration(root[key].integer(0, max_cost_ns));
  return costs;
} catch (const UsageError& error) {
  log_warning("{}; typical queue costs are used until `swell info --calibrate` is run again",
              error.what());
  return std::nullopt;
}

void save_costs(const QueueCosts& costs) {
  const std::filesystem::path path = saved_costs_path();
  if (path.empty())
    throw std::runtime_error("cannot save the queue costs: set HOME or XDG_CACHE_HOME");
  Json saved = {{"version", 1}};
  for (const auto& [key, cost] : keys) saved[key] = (costs.*cost).count();

  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error) throw std::system_error(error, "cannot save the queue costs in " + path.string());
  replace_file(path, saved.dump(2) + "\n");
}

}  // namespace swell
