// swell info

#include <sched.h>

#include <fmt/format.h>

#include "deploy/cli/commands.hpp"
#include "transport/link/self_test.hpp"
#include "transport/link/transports.hpp"

namespace swell {
namespace {

constexpr Duration patience = std::chrono::seconds(2);

int usable_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}

std::string line(const std::string& name, const std::string& text) {
  return fmt::format("{:<18} {}\n", name, text);
}

std::string verdict_on(const TransportOptions& options) try {
  const auto transport = make_transport(options);
  self_test(*transport, patience);
  return "works: " + transport->describe() +
         (transport->can_block() ? "" : "; it cannot block, so `wait` may not be `interrupt`");
} catch (const std::exception& error) {
  return std::string("unavailable: ") + error.what();
}

std::string describe(TransportOptions options) try {
  const std::vector<std::string> providers = providers_of(options);
  if (providers.empty()) return line("  " + options.name, verdict_on(options));
  std::string text = "  " + options.name + ", by provider\n";
  for (const std::string& provider : providers) {
    options.provider = provider;
    text += line("    " + provider, verdict_on(options));
  }
  return text;
} catch (const Unavailable& error) {
  return line("  " + options.name, std::string("unavailable: ") + error.what());
}

}  // namespace

int info_command(const Arguments& arguments) {
  TransportOptions options;
  if (!arguments.address.empty()) options.host = arguments.address;
  std::string text =
      line("version", SWELL_VERSION) + line("cores", std::to_string(usable_cores())) +
      line("power source", "cpu-time") + "transports, each tried on " + options.host + "\n";
  for (const std::string& name : transport_names()) {
    options.name = name;
    text += describe(options);
  }
  return print_result(text);
}

}  // namespace swell
