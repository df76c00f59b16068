#include "deploy/launch/supervisor.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "deploy/launch/signals.hpp"

namespace swell {
namespace {

class Supervisor {
 public:
  Supervisor(ControlLoop& loop, NodeGroup& group, const std::vector<std::string>& nodes)
      : loop_(loop), group_(group), nodes_(nodes), running_(nodes.size()) {}

  RunResult run(const ShowProgress& show_progress) {
    group_.watch(loop_, {[this](NodeId node, const auto& outcome, const auto& death) {
                           on_ended(node, outcome, death);
                         },
                         [this](const Failure& failure) { on_failure(failure); }});
    watch_stop_signals(
        loop_,
        [this](int signal) {
          is_stopping_ = true;
          group_.stop(signal);
        },
        [this](int signal) {
          abort_signal_ = signal;
          on_failure({Failure::Kind::aborted, "aborted by a second signal"});
        });
    if (show_progress) loop_.every(progress_interval, [&] { show_progress(group_.figures()); });
    loop_.run();
    if (abort_signal_ != 0) outcome_.signal = abort_signal_;
    const auto& failure = outcome_.failure;
    const bool is_loss =
        failure && (failure->kind == Failure::Kind::lost_peer || failure->message == first_death_);
    return {outcome_, group_.figures(), is_loss && !is_stopping_};
  }

 private:
  void on_ended(NodeId node, const std::optional<Outcome>& outcome,
                const std::optional<std::string>& death) {
    if (death && !killed_) {
      const std::string message = fmt::format("lost node '{}': it {}", nodes_[node], *death);
      first_death_ = first_death_.value_or(message);
      on_failure({Failure::Kind::fault, message});
    }
    if (outcome) {
      if (outcome->failure) on_failure(*outcome->failure);
      outcome_.signal = std::max(outcome_.signal, outcome->signal);
    }
    if (--running_ == 0) loop_.stop();
  }

  // The other nodes have been told, unless they are stuck or had yet to connect.
  void on_failure(const Failure& failure) {
    if (!outcome_.failure || failure.kind < outcome_.failure->kind) outcome_.failure = failure;
    // After a bad row every node has drained, but its last rows may still be on their way here.
    if (failure.kind == Failure::Kind::row) return;
    group_.abort();
    // The time to report. One that is cut off cannot.
    loop_.after(std::chrono::seconds(failure.kind == Failure::Kind::lost_peer ? 1 : 2), [this] {
      killed_ = true;
      group_.kill();
    });
  }

  ControlLoop& loop_;
  NodeGroup& group_;
  const std::vector<std::string>& nodes_;
  size_t running_;
  Outcome outcome_;
  int abort_signal_ = 0;
  bool killed_ = false;
  bool is_stopping_ = false;
  std::optional<std::string> first_death_;
};

}  // namespace

RunResult supervise(ControlLoop& loop, NodeGroup& group, const std::vector<std::string>& nodes,
                    const ShowProgress& show_progress) {
  return Supervisor(loop, group, nodes).run(show_progress);
}

}  // namespace swell
