// How long a connector bears with a server that is away, and how often it tries again.
#pragma once

#include <string>

#include "client/core/server_error.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

struct RetryOptions {
  std::string label;   // Names the source or sink in the log.
  std::string server;  // For messages, so it holds no secret.
  Duration limit = std::chrono::minutes(5);
};

// Thrown in place of a pause once the StopEvent is set.
class RetryCancelled : public std::runtime_error {
 public:
  RetryCancelled() : std::runtime_error("stopped while waiting for a server") {}
};

// A server that has never answered may be a wrong address, so it gets only a few seconds.
class Retry {
 public:
  // `stop` must outlive this.
  Retry(RetryOptions options, const StopEvent& stop) : options_(std::move(options)), stop_(stop) {}

  // Also for a server that has answered an earlier run.
  void note_answer();
  // Notes that the server has been away `since` then, and gives the pause before the next try.
  // Warns once for each outage. Throws std::runtime_error past the limit.
  Duration note_failure(const std::string& why, Instant since);
  // Throws RetryCancelled.
  void pause(Duration length) const;

  // Calls `attempt` until it does not throw ServerAway.
  auto persist(const auto& attempt) {
    for (;;) {
      const Instant began = Clock::now();
      try {
        if constexpr (std::is_void_v<decltype(attempt())>) {
          attempt();
          return note_answer();
        } else {
          auto result = attempt();
          note_answer();
          return result;
        }
      } catch (const ServerAway& away) {
        pause(note_failure(away.what(), began));
      }
    }
  }

 private:
  RetryOptions options_;
  const StopEvent& stop_;
  bool has_answered_ = false;
  Instant away_since_ = never;
  Duration pause_{};
};

}  // namespace swell
