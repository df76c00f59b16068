#include "deploy/launch/subprocess.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

namespace swell {

Subprocess::Subprocess(Command command) {
  std::vector<char*> arguments(command.words.size() + 1);
  std::ranges::transform(command.words, arguments.begin(),
                         [](std::string& word) { return word.data(); });
  const std::string program = command.program.empty() ? command.words[0] : command.program;
  const std::string missing = "cannot run " + program + "; is it installed?\n";
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (command.keeps_terminal) {
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
  } else {
    setpgid(0, 0);
  }
  sigset_t ended;
  sigemptyset(&ended);
  sigaddset(&ended, SIGCHLD);
  sigprocmask(SIG_UNBLOCK, &ended, nullptr);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int standard = 0; const int given : {command.input, command.output, command.errors}) {
    dup2(given >= 0 ? given : nothing, standard++);
  }
  fcntl(command.also, F_SETFD, 0);
  if (getppid() == parent) execvp(program.c_str(), arguments.data());
  std::ignore = write(STDERR_FILENO, missing.data(), missing.size());
  _exit(127);
}

Subprocess::~Subprocess() {
  signal(SIGKILL);
  wait();
}

void Subprocess::signal(int signal) const {
  if (!status_) kill(pid_, signal);
}

int Subprocess::wait() {
  while (!status_) reap(true);
  return *status_;
}

bool Subprocess::reap(bool block) {
  int status = 0;
  const pid_t ended = waitpid(pid_, &status, block ? 0 : WNOHANG);
  if (ended > 0 || (ended < 0 && errno != EINTR)) status_ = status;
  return status_.has_value();
}

std::string describe_exit(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const char* name = sigabbrev_np(WTERMSIG(status));
  return name ? fmt::format("was killed by SIG{}", name)
              : fmt::format("was killed by signal {}", WTERMSIG(status));
}

bool wait_for_subprocesses(Instant deadline, const std::function<bool()>& done) {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&awaited, signal);
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  while (!done()) {
    const Duration left = deadline - Clock::now();
    if (left <= Duration()) return false;
    const timespec timeout = to_timespec(left);
    const int signal = sigtimedwait(&awaited, nullptr, &timeout);
    if (signal == SIGINT || signal == SIGTERM) throw Interrupted{signal};
  }
  return true;
}

Capture::Capture() : file_(memfd_create("swell-output", MFD_CLOEXEC)) {
  if (!file_) throw std::system_error(errno, std::generic_category(), "cannot make a file");
}

std::string Capture::text() const {
  std::ostringstream text;
  text << std::ifstream(path()).rdbuf();
  return text.str();
}

}  // namespace swell
