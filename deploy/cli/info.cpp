// swell info

#include <fmt/format.h>

#include "deploy/cli/commands.hpp"
#include "deploy/machine/cores.hpp"
#include "deploy/machine/saved_costs.hpp"
#include "engine/queue/power.hpp"
#include "transport/catalog/self_test.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {
namespace {

constexpr Duration self_test_limit = std::chrono::seconds(2);

std::string line(const std::string& name, const std::string& text) {
  return fmt::format("{:<18} {}\n", name, text);
}

std::string verdict_on(const TransportOptions& options) try {
  const auto transport = make_transport(options);
  self_test(*transport, self_test_limit);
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

std::string describe_costs() {
  const std::optional<QueueCosts> saved = load_costs();
  const QueueCosts costs = saved.value_or(QueueCosts());
  const auto us = [](Duration cost) { return fmt::format("{:.2f} us", 1e6 * to_seconds(cost)); };
  return line("queue costs", saved ? "as measured, in " + saved_costs_path().string()
                                   : "typical; `swell info --calibrate` measures them") +
         line("  blocking", fmt::format("push {}, pop {}, wake {}", us(costs.blocking_push),
                                        us(costs.blocking_pop), us(costs.wake))) +
         line("  nonblocking", fmt::format("push {}, pop {}", us(costs.nonblocking_push),
                                           us(costs.nonblocking_pop)));
}

}  // namespace

int info_command(const Arguments& arguments) {
  if (arguments.calibrate) save_costs(calibrate_queues());
  TransportOptions options;
  if (!arguments.address.empty()) options.host = arguments.address;
  std::string text = line("version", SWELL_VERSION) +
                     line("cores", fmt::format("{:g}", usable_cores())) +
                     line("power source", EnergyMeter().source()) + describe_costs() +
                     "transports, each tried on " + options.host + "\n";
  for (const std::string& name : transport_names()) {
    options.name = name;
    text += describe(options);
  }
  return print_result(text);
}

}  // namespace swell
