#include "deploy/launch/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include <fmt/format.h>

#include "deploy/launch/subprocess.hpp"

namespace swell {
namespace {

// A write fails only if the parent has gone, and then the child is about to be killed.
void write_line(const Descriptor& pipe, const Json& report) { write_whole(pipe, line_of(report)); }

Json final_report(const RunResult& result) {
  Json report = to_report(result.outcome);
  if (!result.nodes.empty()) report["figures"] = result.nodes[0];
  return report;
}

[[noreturn]] void be_child(pid_t parent, const Descriptor& pipe,
                           const std::function<RunResult(const ShowProgress&)>& body) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  RunResult result;
  try {
    result = body([&](std::span<const Json> nodes) { write_line(pipe, {{"figures", nodes[0]}}); });
  } catch (const std::exception&) {
    result.outcome.failure = failure_to_start();
  }
  write_line(pipe, final_report(result));
  std::exit(0);
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

Child::Child(const std::function<RunResult(const ShowProgress&)>& body) {
  Pipe pipe;
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ == 0) be_child(parent, pipe.writer, body);
  reports_ = std::move(pipe.reader);
}

Child::~Child() {
  if (!running()) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Child::signal(int signal) const {
  if (running()) kill(pid_, signal);
}

bool Child::read() {
  std::array<char, 65536> chunk;
  const ssize_t length = ::read(reports_.get(), chunk.data(), chunk.size());
  if (length < 0 && (errno == EAGAIN || errno == EINTR)) return true;
  if (length <= 0) {
    reap();
    return false;
  }
  unread_.append(chunk.data(), static_cast<size_t>(length));
  for (size_t end = 0; (end = unread_.find('\n')) != std::string::npos; unread_.erase(0, end + 1)) {
    const Json report = Json::parse(std::string_view(unread_).substr(0, end));
    if (report.contains("figures")) figures_ = report["figures"];
    if (report.contains("signal")) outcome_ = outcome_in(report);
  }
  return true;
}

void Child::reap() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  if (status != 0 || !outcome_) death_ = describe_exit(status);
}

}  // namespace swell
