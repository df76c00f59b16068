// swell info

#include <fmt/format.h>

#include "deploy/cli/commands.hpp"
#include "deploy/machine/cores.hpp"
#include "deploy/machine/saved_costs.hpp"
#include "deploy/power/calibration.hpp"
#include "deploy/power/cpufreq.hpp"
#include "engine/queue/energy_meter.hpp"
#include "engine/run/cycle_counter.hpp"
#include "transport/catalog/self_test.hpp"
#include "transport/catalog/transports.hpp"

namespace swell {
namespace {

constexpr Duration self_test_limit = std::chrono::seconds(2);

std::string line(const std::string& name, const std::string& text) {
  return fmt::format("{:<18} {}\n", name, text);
}

std::string try_transport(const TransportOptions& options) try {
  const auto transport = make_transport(options);
  self_test(*transport, self_test_limit);
  return "works: " + transport->describe() +
         (transport->can_block() ? "" : "; it cannot block, so `wait` may not be `interrupt`");
} catch (const std::exception& error) {
  return std::string("unavailable: ") + error.what();
}

std::string describe(TransportOptions options) try {
  const std::vector<std::string> providers = providers_of(options);
  if (providers.empty()) return line("  " + options.name, try_transport(options));
  std::string text = "  " + options.name + ", by provider\n";
  for (const std::string& provider : providers) {
    options.provider = provider;
    text += line("    " + provider, try_transport(options));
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

std::string describe_counters() {
  const CycleEvents& events = CycleEvents::of_machine();
  if (!events.cycles) return "unavailable: " + events.trouble;
  return (events.stalls ? "cycles, and stalls by " + events.stall_name
                        : "cycles, but no event for stalls is known on this processor") +
         (events.counts_kernel ? ""
                               : "; only outside the kernel, unless the sysctl "
                                 "kernel.perf_event_paranoid is 1 or less");
}

std::string describe_rapl() {
  if (EnergyMeter().has_rapl()) return "works";
  std::error_code none;
  return exists(powercap_folder() / "intel-rapl:0", none)
             ? "unavailable: run as root, or make the energy_uj files under " +
                   powercap_folder().string() + " readable"
             : "unavailable: the kernel has none; load the module intel_rapl_msr, which a virtual "
               "machine seldom can";
}

std::string describe_profile(bool calibrates) try {
  const std::string trouble = calibration_trouble();
  if (calibrates && trouble.empty()) calibrate_processor();
  if (saved_profile()) return "in " + saved_profile_path().string();
  return trouble.empty() ? "none; `swell info --calibrate` measures one"
                         : "none; to measure one, " + trouble;
} catch (const std::runtime_error& error) {
  return std::string("unavailable: ") + error.what();
}

std::string describe_power(bool calibrates) {
  const std::string cpufreq = cpufreq_trouble();

  return line("counters", describe_counters()) +
         line("cpufreq",
              cpufreq.empty() ? "works: the clock can be set" : "unavailable: " + cpufreq) +
         line("RAPL", describe_rapl()) + line("processor profile", describe_profile(calibrates));
}

}  // namespace

int info_command(const Arguments& arguments) {
  if (arguments.calibrate) save_costs(calibrate_queues());

  TransportOptions options;
  if (!arguments.address.empty()) options.host = arguments.address;
  std::string text =
      line("version", SWELL_VERSION) + line("cores", fmt::format("{:g}", usable_cores())) +
      line("power source", EnergyMeter().source()) + describe_power(arguments.calibrate) +
      describe_costs() + "transports, each tried on " + options.host + "\n";
  for (const std::string& name : transport_names()) {
    options.name = name;
    text += describe(options);
  }
  return print_result(text);
}

}  // namespace swell
