#include "deploy/machine/description.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "deploy/machine/cores.hpp"
#include "engine/queue/power.hpp"
#include "transport/link/handshake.hpp"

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

std::string sha256_text(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(digest_of(bytes), ""));
}

std::string sha256_of_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return sha256_text(bytes.view());
}

}  // namespace swell
