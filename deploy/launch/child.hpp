// A node that runs in a child process, and reports through a pipe as lines of JSON.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "deploy/launch/result.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

struct Pipe {
  Pipe();

  Descriptor reader;
  Descriptor writer;
};

class Child {
 public:
  // Forks. The child runs `body` and exits; it dies with the parent, even if that is killed.
  explicit Child(const std::function<RunResult(const ShowProgress&)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int descriptor() const { return reports_.get(); }
  // Takes what the child has written. False once it has ended.
  bool read();
  void signal(int signal) const;

  bool running() const { return pid_ > 0; }
  // The latest, or null.
  const Json& figures() const { return figures_; }
  const std::optional<Outcome>& outcome() const { return outcome_; }
  // If it did not end by itself: "was killed by SIGKILL".
  const std::optional<std::string>& death() const { return death_; }

 private:
  void reap();

  pid_t pid_ = 0;
  Descriptor reports_;
  std::string unread_;
  Json figures_;
  std::optional<Outcome> outcome_;
  std::optional<std::string> death_;
};

}  // namespace swell
