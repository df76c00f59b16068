// Runs a query of one node on threads of a program that embeds Swell. It forks nothing, and leaves
// the program's signals alone. Any thread may make any call.
#pragma once

#include <mutex>
#include <optional>
#include <thread>

#include "deploy/launch/ending.hpp"
#include "deploy/launch/node_process.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

// What `swell check` prints. Throws Failed.
std::string explain_locally(const LogicalPlan& plan);

class EmbeddedRun final : private NodeOwner {
 public:
  // `on_end` is called on the control thread, after all the others have ended.
  EmbeddedRun(LogicalPlan plan, std::function<void()> on_end);
  // Aborts, and waits.
  ~EmbeddedRun() override;

  // As a first and a second signal do to the program.
  void stop() { request(&Controls::stop); }
  void abort() { request(&Controls::abort); }

  // The figures so far, as --stats writes them.
  std::string stats();

  const StopEvent& started() const { return started_; }
  const std::string& explanation() const { return explanation_; }  // Once it has started.

  const StopEvent& ended() const { return ended_; }
  const Outcome& outcome() const { return outcome_; }  // These three, once it has ended.
  const Ending& ending() const { return ending_; }
  // In an earlier run, so that this one had nothing to do.
  bool had_succeeded() const {
    return !started_.is_set() && !outcome_.failure && outcome_.signal == 0;
  }

 private:
  using Request = std::function<void()> Controls::*;

  void run(const LogicalPlan& plan);
  void request(Request request);
  std::optional<Json> current_figures(Instant deadline);
  Cancellable attach(Controls controls) override;
  void on_start(const PhysicalPlan& plan, const Catalog& catalog) override;

  std::mutex mutex_;  // For the next three.
  std::optional<Controls> controls_;
  std::vector<Request> early_requests_;
  std::optional<Json> last_figures_;

  // The control thread writes each of these before it sets the event.
  std::string explanation_;
  StopEvent started_;
  Outcome outcome_;
  Ending ending_{};
  std::string final_stats_;
  StopEvent ended_;

  std::jthread control_;
};

}  // namespace swell
