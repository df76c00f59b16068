// A thread's cycles, and those of them in which it was stalled, from the processor's counters. The
// kernel counts only while the thread runs, and nothing is read until someone asks.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "engine/run/sysfs.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

// The events that this machine offers.
struct CycleEvents {
  explicit CycleEvents(const std::filesystem::path& sysfs = sysfs_root());
  // Found once.
  static const CycleEvents& of_machine();

  uint32_t type = 0;  // The type of the processor's counting unit, for perf_event_open.
  std::optional<uint64_t> cycles;
  std::optional<uint64_t> stalls;
  std::string stall_name;
  bool counts_kernel = true;  // Most systems let only root count it.
  std::string trouble;        // Without `cycles`: why not, and what would help.
};

// As perf_event_open gives it. With more events than counters, the kernel lets them take turns.
struct CounterReading {
  uint64_t count;
  uint64_t enabled_ns;
  uint64_t running_ns;

  // The count for all of the time. Nothing if the event has never had its turn.
  std::optional<uint64_t> scaled() const {
    if (running_ns == 0) return std::nullopt;
    return static_cast<uint64_t>(__uint128_t{count} * enabled_ns / running_ns);
  }
};

// A figure that the machine cannot give is absent.
struct Cycles {
  std::optional<uint64_t> all = {};
  std::optional<uint64_t> stalled = {};
  std::optional<double> ghz = {};  // The mean clock while the thread ran.
};

class CycleCounter {
 public:
  // Counts the calling thread, from now on.
  explicit CycleCounter(const CycleEvents& events = CycleEvents::of_machine());

  // Any thread may ask, even after the counted one has ended.
  Cycles read() const;

 private:
  Descriptor cycles_;
  Descriptor stalls_;
  bool counts_kernel_;
};

}  // namespace swell
