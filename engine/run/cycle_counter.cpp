#include "engine/run/cycle_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <sstream>
#include <system_error>
#include <vector>

namespace swell {
namespace {

namespace fs = std::filesystem;

// Intel's stalls on memory, which sysfs does not list, by the name of the processor's unit.
struct RawStallEvent {
  const char* unit;
  const char* name;
  const char* terms;
};
constexpr const char* stalls_l2_miss = "event=0xa3,umask=0x05,cmask=5";
constexpr const char* stalls_l3_miss = "event=0xa3,umask=0x06,cmask=6";
constexpr auto raw_stall_events = std::to_array<RawStallEvent>({
    {"haswell", "CYCLE_ACTIVITY.STALLS_L2_PENDING", stalls_l2_miss},
    {"broadwell", "CYCLE_ACTIVITY.STALLS_L2_MISS", stalls_l2_miss},
    {"skylake", "CYCLE_ACTIVITY.STALLS_L3_MISS", stalls_l3_miss},
    {"icelake", "CYCLE_ACTIVITY.STALLS_L3_MISS", stalls_l3_miss},
    {"sapphire_rapids", "CYCLE_ACTIVITY.STALLS_L3_MISS", stalls_l3_miss},
});

// `terms` are as "event=0x3c,inv". The unit's `format` gives each term's bits, as
// "config:0-7,32-35".
std::optional<uint64_t> encode_event(const fs::path& unit, const std::string& terms) {
  uint64_t config = 0;
  std::istringstream list(terms);
  for (std::string term; std::getline(list, term, ',');) {
    const size_t equals = term.find('=');
    uint64_t value = equals == term.npos ? 1 : std::strtoull(&term[equals + 1], nullptr, 0);
    const auto format = read_word<std::string>(unit / "format" / term.substr(0, equals));
    if (!format || !format->starts_with("config:")) return std::nullopt;
    std::istringstream ranges(format->substr(format->find(':') + 1));
    for (unsigned first = 0; ranges >> first; ranges.ignore()) {
      unsigned last = first;
      if (ranges.peek() == '-') ranges.ignore() >> last;
      for (unsigned bit = first; bit <= std::min(last, 63U); ++bit, value >>= 1)
        config |= (value & 1) << bit;
    }
  }
  return config;
}

std::optional<uint64_t> listed_event(const fs::path& unit, const char* name) {
  const auto terms = read_word<std::string>(unit / "events" / name);
  return terms ? encode_event(unit, *terms) : std::nullopt;
}

Descriptor open_event(uint32_t type, uint64_t config, bool counts_kernel, int group = -1) {
  perf_event_attr event{};
  event.type = type;
  event.size = sizeof event;
  event.config = config;
  event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  event.exclude_kernel = event.exclude_hv = !counts_kernel;
  return Descriptor(
      static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, group, PERF_FLAG_FD_CLOEXEC)));
}

std::optional<CounterReading> read_event(const Descriptor& event) {
  CounterReading reading{};
  return event && read(event.get(), &reading, sizeof reading) == sizeof reading
             ? std::optional(reading)
             : std::nullopt;
}

}  // namespace

CycleEvents::CycleEvents(const fs::path& sysfs) {
  std::vector<fs::path> units;
  std::error_code none;
  for (const fs::path& unit : fs::directory_iterator(sysfs / "bus/event_source/devices", none)) {
    if (const std::string name = unit.filename();
        name.starts_with("cpu") || name.starts_with("armv"))
      units.push_back(unit);
  }
  if (units.size() != 1) {
    trouble = units.empty()
                  ? "the kernel has none for this processor; a virtual machine needs a virtual PMU"
                  : "the processor has several kinds of core, whose cycles are not alike";
    return;
  }
  const fs::path& unit = units[0];
  type = read_word<uint32_t>(unit / "type").value_or(PERF_TYPE_RAW);
  for (const char* name : {"cpu-cycles", "cpu_cycles"})
    cycles = cycles ? cycles : listed_event(unit, name);
  counts_kernel = cycles && open_event(type, *cycles, true);
  if (!cycles || (!counts_kernel && !open_event(type, *cycles, false))) {
    trouble = cycles ? "perf_event_open: " + std::generic_category().message(errno) +
                           "; set the sysctl kernel.perf_event_paranoid to 2 or less, and in a "
                           "container allow that call"
                     : "the processor lists no event for cycles";
    cycles.reset();
    return;
  }

  const auto take = [this](const char* name, std::optional<uint64_t> config) {
    if (stalls || !config || !open_event(type, *config, counts_kernel)) return;
    stalls = config;
    stall_name = name;
  };
  const auto model = read_word<std::string>(unit / "caps/pmu_name");
  for (const RawStallEvent& raw : raw_stall_events) {
    if (model == raw.unit) take(raw.name, encode_event(unit, raw.terms));
  }
  for (const char* name : {"stall_backend_mem", "stall_backend", "stalled-cycles-backend"})
    take(name, listed_event(unit, name));
}

const CycleEvents& CycleEvents::of_machine() {
  static const CycleEvents events;
  return events;
}

CycleCounter::CycleCounter(const CycleEvents& events) : counts_kernel_(events.counts_kernel) {
  if (!events.cycles) return;
  cycles_ = open_event(events.type, *events.cycles, counts_kernel_);
  // Links and files need the descriptors more.
  if (cycles_ && static_cast<size_t>(cycles_.get()) > descriptor_limit() / 4) cycles_ = {};
  // In one group, the two events have their turns together.
  if (cycles_ && events.stalls)
    stalls_ = open_event(events.type, *events.stalls, counts_kernel_, cycles_.get());
}

Cycles CycleCounter::read() const {
  Cycles result;
  // The stalls are read first, so that they cannot pass the cycles.
  if (const auto stalls = read_event(stalls_)) result.stalled = stalls->scaled();
  if (const auto cycles = read_event(cycles_)) {
    result.all = cycles->scaled();
    if (result.all && counts_kernel_)
      result.ghz = static_cast<double>(cycles->count) / static_cast<double>(cycles->running_ns);
  }
  return result;
}

}  // namespace swell
