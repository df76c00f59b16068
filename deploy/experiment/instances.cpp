#include "deploy/experiment/instances.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <fstream>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "transport/core/descriptor.hpp"

namespace swell {
namespace {

Descriptor unnamed_file() {
  Descriptor file(memfd_create("swell-bench", MFD_CLOEXEC));
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot make a file");
  return file;
}

std::string path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

class Instance {
 public:
  explicit Instance(std::vector<std::string> words) {
    words.insert(words.end() - 2, {"--stats", path_of(stats_)});
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);  // Ctrl-C is for us to act on.
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(log_.get(), STDERR_FILENO);
    fcntl(stats_.get(), F_SETFD, 0);
    if (getppid() == parent) execv("/proc/self/exe", arguments.data());
    _exit(1);
  }
  Instance(const Instance&) = delete;
  ~Instance() {
    if (!running()) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  bool running() {
    if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
    return pid_ > 0;
  }

  Json stats(Duration limit) {
    const auto failure = [](const std::string& why) {
      return Json{{"status", "failed"}, {"error", why}};
    };
    if (running()) {
      Json stats =
          failure(fmt::format("it was still running at the timeout of {}s", to_seconds(limit)));
      stats["timed_out"] = true;
      return stats;
    }
    Json stats = Json::parse(std::ifstream(path_of(stats_)), nullptr, false);
    if (stats.is_object()) return stats;
    std::string said;
    std::getline(std::ifstream(path_of(log_)), said);
    return failure("it ended without its stats" + (said.empty() ? "" : ": " + said));
  }

 private:
  Descriptor stats_ = unnamed_file();
  Descriptor log_ = unnamed_file();
  pid_t pid_ = 0;
};

}  // namespace

std::vector<Json> run_instances(const std::filesystem::path& query,
                                const std::vector<std::string>& overrides, size_t count,
                                Duration limit) {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&awaited, signal);
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);

  std::vector<std::string> words{"swell", "run", "--quiet"};
  for (const std::string& assignment : overrides) words.push_back("--set=" + assignment);
  words.insert(words.end(), {"--", query.string()});
  std::deque<Instance> instances;
  while (instances.size() < count) instances.emplace_back(words);

  const Instant deadline = Clock::now() + limit;
  for (Duration left = limit;
       left > Duration() && std::ranges::any_of(instances, &Instance::running);
       left = deadline - Clock::now()) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
    const timespec timeout{seconds.count(), (left - seconds).count()};
    const int signal = sigtimedwait(&awaited, nullptr, &timeout);
    if (signal == SIGINT || signal == SIGTERM) throw Interrupted{signal};
  }
  std::vector<Json> stats;
  stats.reserve(count);
  for (Instance& instance : instances) stats.push_back(instance.stats(limit));
  return stats;
}

}  // namespace swell
