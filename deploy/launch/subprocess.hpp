// Runs other programs, with no shell between.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "transport/core/descriptor.hpp"
#include "transport/core/instant.hpp"

namespace swell {

struct Command {
  std::vector<std::string> words;
  std::string program = {};  // If it is not the first word, looked for in PATH.
  // Ctrl-C is never for it to act on, but one that may ask for a password must keep the terminal.
  bool keeps_terminal = false;
  // What it is given as each, or else /dev/null.
  int input = -1;
  int output = -1;
  int errors = -1;
  int also = -1;  // Left open for it.
};

// It is killed with this, and with this process.
class Subprocess {
 public:
  explicit Subprocess(Command command);
  Subprocess(const Subprocess&) = delete;
  ~Subprocess();

  void signal(int signal) const;
  bool running() { return !status_ && !reap(false); }
  // As waitpid() gives it.
  int wait();

 private:
  bool reap(bool block);

  pid_t pid_;
  std::optional<int> status_;
};

// "exited with status 1", or "was killed by SIGKILL".
std::string describe_exit(int status);

// SIGINT or SIGTERM came.
struct Interrupted {
  int signal;
};

// Until `done`, which is asked whenever a subprocess has ended. False if the deadline came first.
// Stop signals must be held. Throws Interrupted.
bool wait_for_subprocesses(Instant deadline, const std::function<bool()>& done);

// A file in memory, for a subprocess to write.
class Capture {
 public:
  Capture();
  int descriptor() const { return file_.get(); }
  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }
  std::string text() const;

 private:
  Descriptor file_;
};

}  // namespace swell
