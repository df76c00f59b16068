#include "deploy/power/cpufreq.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <iterator>
#include <system_error>
#include <thread>

#include <fmt/format.h>

#include "deploy/machine/saved_costs.hpp"
#include "plan/settings/files.hpp"
#include "transport/core/checked.hpp"

namespace swell {
namespace {

constexpr double khz_in_a_ghz = 1e6;

std::vector<uint64_t> numbers_in(const std::filesystem::path& file) {
  std::ifstream in(file);
  return {std::istream_iterator<uint64_t>(in), {}};
}

bool is_own_core(uint64_t core) {
  cpu_set_t own;
  return sched_getaffinity(0, sizeof own, &own) == 0 && CPU_ISSET(core, &own);
}

std::vector<std::filesystem::path> own_policies(const std::filesystem::path& sysfs) {
  std::vector<std::filesystem::path> folders;
  std::error_code none;
  for (const std::filesystem::path& folder :
       std::filesystem::directory_iterator(sysfs / "devices/system/cpu/cpufreq", none)) {
    if (std::ranges::any_of(numbers_in(folder / "affected_cpus"), is_own_core))
      folders.push_back(folder);
  }
  std::ranges::sort(folders);
  return folders;
}

// It may be called between fork() and _exit().
bool write_setting(const std::string& file, const std::string& text) {
  const Descriptor out(open(file.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  return out && write(out.get(), text.data(), text.size()) == std::ssize(text);
}

// The guardian of a node that has just died may still be at work.
bool lock_soon(const Descriptor& folder) {
  for (int tries = 0; tries < 50;
       ++tries, std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) return true;
  }
  return false;
}

}  // namespace

std::optional<ReportedClock> reported_clock() {
  static const std::vector<std::filesystem::path> policies = own_policies(sysfs_root());
  if (const auto khz =
          policies.empty() ? std::nullopt : read_word<double>(policies[0] / "scaling_cur_freq"))
    return ReportedClock{*khz / khz_in_a_ghz, "cpufreq"};
  static const std::optional<ReportedClock> nominal = []() -> std::optional<ReportedClock> {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line) && !line.empty();) {
      if (line.starts_with("cpu MHz"))
        return ReportedClock{std::strtod(&line[line.find(':') + 1], nullptr) / 1000, "cpuinfo"};
    }
    return std::nullopt;
  }();
  return nominal;
}

std::string cpufreq_trouble(const std::filesystem::path& sysfs) {
  const std::vector<std::filesystem::path> policies = own_policies(sysfs);
  if (policies.empty())
    return "the kernel has no cpufreq driver for these cores; a virtual machine leaves the clock "
           "to its host, and a real one needs frequency control enabled in its firmware";
  for (const std::filesystem::path& policy : policies) {
    if (!std::ranges::all_of(numbers_in(policy / "affected_cpus"), is_own_core))
      return fmt::format(
          "the clock of {} is shared with cores that this process may not use; widen its affinity",
          policy.string());
    for (const char* name : {"scaling_min_freq", "scaling_max_freq"}) {
      if (access((policy / name).c_str(), W_OK) != 0)
        return fmt::format(
            "{} cannot be written; run as root, or let this user write each policy's "
            "scaling_min_freq and scaling_max_freq",
            (policy / name).string());
    }
  }
  return "";
}

HeldClocks::HeldClocks(const std::filesystem::path& sysfs) {
  if (const std::string trouble = cpufreq_trouble(sysfs); !trouble.empty())
    throw std::runtime_error(trouble);
  const std::vector<std::filesystem::path> folders = own_policies(sysfs);
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
  for (const std::filesystem::path& folder : folders) {
    take(folder);
    least = std::max<uint64_t>(least, std::stoull(policies_.back().old_min));
    most = std::min<uint64_t>(most, std::stoull(policies_.back().old_max));
  }
  // A driver that lists none takes any clock.
  std::vector<uint64_t> steps = numbers_in(folders[0] / "scaling_available_frequencies");
  if (steps.empty()) {
    for (uint64_t step = 0; step <= 8; ++step) steps.push_back(least + (most - least) * step / 8);
  }
  std::ranges::sort(steps);
  for (const uint64_t khz : steps) {
    const double ghz = static_cast<double>(khz) / khz_in_a_ghz;
    if (khz >= least && khz <= most && (clocks_.empty() || ghz > 1.01 * clocks_.back()))
      clocks_.push_back(ghz);
  }
  if (clocks_.size() < 2)
    throw std::runtime_error(
        "the cores' limits allow only one clock; widen scaling_min_freq and scaling_max_freq");

  const std::string boot = read_word<std::string>("/proc/sys/kernel/random/boot_id").value_or("-");
  for (const Policy& policy : policies_) {
    std::filesystem::create_directories(std::filesystem::path(policy.note).parent_path());
    replace_file(policy.note, fmt::format("{} {} {}\n", boot, policy.old_min, policy.old_max));
  }
  start_guardian();
}

void HeldClocks::take(const std::filesystem::path& folder) {
  Policy policy{Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
                folder / "scaling_min_freq",
                folder / "scaling_max_freq",
                machine_file("limits-" + folder.filename().string(), ".txt"),
                {},
                {},
                {}};
  if (!lock_soon(policy.lock))
    throw std::runtime_error("another process of Swell's holds the clock of " + folder.string() +
                             "; give each node cores of its own");
  if (policy.note.empty())
    throw std::runtime_error("there is nowhere to note the old limits; set HOME or XDG_CACHE_HOME");
  const auto khz_in = [](const std::filesystem::path& file) {
    const auto khz = read_word<uint64_t>(file);
    if (!khz) throw std::runtime_error("cannot read " + file.string());
    return std::to_string(*khz);
  };
  policy.lowest = khz_in(folder / "cpuinfo_min_freq");
  policy.old_min = khz_in(policy.min_file);
  policy.old_max = khz_in(policy.max_file);
  // Limits that are still equal were left by a holder that was killed with its guardian.
  std::string boot;
  if (uint64_t min = 0, max = 0;
      std::ifstream(policy.note) >> boot >> min >> max && policy.old_min == policy.old_max &&
      boot == read_word<std::string>("/proc/sys/kernel/random/boot_id")) {
    policy.old_min = std::to_string(min);
    policy.old_max = std::to_string(max);
  }
  policies_.push_back(std::move(policy));
}

// Older kernels refuse a minimum above the maximum, even for a moment.
bool HeldClocks::Policy::limit(const std::string& min, const std::string& max) const {
  return write_setting(min_file, lowest) && write_setting(max_file, max) &&
         write_setting(min_file, min);
}

void HeldClocks::set(double ghz) {
  const std::string khz = std::to_string(std::llround(ghz * khz_in_a_ghz));
  for (const Policy& policy : policies_) {
    if (!policy.limit(khz, khz))
      throw std::system_error(errno, std::generic_category(), "cannot write " + policy.max_file);
  }
}

void HeldClocks::restore() const {
  for (const Policy& policy : policies_) {
    if (policy.limit(policy.old_min, policy.old_max)) unlink(policy.note.c_str());
  }
}

// The guardian is nobody's child and has a session of its own, so no signal to the run reaches it.
void HeldClocks::start_guardian() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot make a socket");
  lifeline_ = Descriptor(ends[0]);
  const Descriptor far(ends[1]);
  std::vector<int> kept{far.get()};
  for (const Policy& policy : policies_) kept.push_back(policy.lock.get());
  std::ranges::sort(kept);

  if (const pid_t child = checked(fork(), "cannot start a process"); child > 0) {
    int status = 0;
    if (waitpid(child, &status, 0) == child && status != 0)
      throw std::runtime_error("cannot start the clocks' guardian");
    return;
  }
  setsid();
  if (const pid_t guardian = fork(); guardian != 0) _exit(guardian < 0 ? 1 : 0);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  close(lifeline_.get());
  unsigned from = 0;
  for (const int descriptor : kept) {
    if (std::cmp_less(from, descriptor))
      close_range(from, static_cast<unsigned>(descriptor) - 1, 0);
    from = static_cast<unsigned>(descriptor) + 1;
  }
  close_range(from, ~0U, 0);
  if (char dismissed = 0; read(far.get(), &dismissed, 1) != 1) restore();
  _exit(0);
}

HeldClocks::~HeldClocks() {
  restore();
  send(lifeline_.get(), "", 1, MSG_NOSIGNAL);
}

}  // namespace swell
