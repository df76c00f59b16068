// The clocks of this process's cores, through cpufreq's files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/run/sysfs.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

// The clock as cpufreq, or else /proc/cpuinfo, last saw it.
struct ReportedClock {
  double ghz;
  const char* source;
};
std::optional<ReportedClock> reported_clock();

// Why the clocks cannot be set, and what would help. Empty if they can.
std::string cpufreq_trouble(const std::filesystem::path& sysfs = sysfs_root());

// Holds the cores' clocks, and puts their old limits back when it goes. If the process is killed,
// a small guardian process does so. If both are, the next holder finds the limits in a note.
class HeldClocks {
 public:
  // Throws std::runtime_error, with what would help.
  explicit HeldClocks(const std::filesystem::path& sysfs = sysfs_root());
  HeldClocks(const HeldClocks&) = delete;
  ~HeldClocks();

  // The clocks that the old limits allow, in GHz, slowest first.
  const std::vector<double>& clocks() const { return clocks_; }
  // Throws std::system_error.
  void set(double ghz);

 private:
  // Some cores that share a clock. Each limit is in kHz, as text.
  struct Policy {
    Descriptor lock;
    std::string min_file;
    std::string max_file;
    std::string note;
    std::string lowest;  // The lowest clock that the hardware allows.
    std::string old_min;
    std::string old_max;

    bool limit(const std::string& min, const std::string& max) const;
  };

  void take(const std::filesystem::path& folder);
  void start_guardian();
  void restore() const;

  std::vector<Policy> policies_;
  std::vector<double> clocks_;
  Descriptor lifeline_;
};

}  // namespace swell
