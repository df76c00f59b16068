#include "deploy/machine/description.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "deploy/machine/cores.hpp"
#include "engine/queue/energy_meter.hpp"
#include "transport/core/sha256.hpp"

namespace swell {
namespace {

Json processor_model() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return nullptr;
}

}  // namespace

Json describe_machine() {
  utsname system{};
  uname(&system);
  const long bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return {{"processor", processor_model()},
          {"architecture", system.machine},
          {"cores", usable_cores()},
          {"memory_gib", (bytes + (1L << 29)) >> 30},
          {"kernel", fmt::format("{} {}", system.sysname, system.release)},
          {"power_source", EnergyMeter().source()}};
}

Json describe_versions() {
  return {{"swell", SWELL_VERSION},
          {"compiler", SWELL_COMPILER},
          {"sha256", sha256_of_file("/proc/self/exe")}};
}

}  // namespace swell
