#include "deploy/launch/embedded_run.hpp"

#include <csignal>
#include <future>

#include "deploy/launch/listeners.hpp"
#include "deploy/launch/resolved_options.hpp"
#include "deploy/monitor/endpoint.hpp"
#include "deploy/monitor/stats.hpp"
#include "engine/run/runner.hpp"
#include "plan/explain/explain.hpp"
#include "transport/core/log.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

// Threads inherit this. So the program's own threads get its signals, and a closed pipe or a file
// that is too large is an error from write().
void block_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF, interrupt_signal})
    sigdelset(&signals, own);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
}

}  // namespace

std::string explain_locally(const LogicalPlan& plan) {
  std::vector<size_t> workers(plan.node_names.size());
  for (NodeId node = 0; node < workers.size(); ++node) workers[node] = workers_of(plan, {}, node);
  return concealed(explain_as_text(dry_run(plan, workers, [](NodeId) { return false; }), {}));
}

EmbeddedRun::EmbeddedRun(LogicalPlan plan, std::function<void()> on_end)
    : control_([this, plan = std::move(plan), on_end = std::move(on_end)]() mutable {
        block_signals();
        pthread_setname_np(pthread_self(), "control");
        run(std::exchange(plan, {}));
        std::exchange(on_end, {})();
        ended_.set();
      }) {}

EmbeddedRun::~EmbeddedRun() { abort(); }

void EmbeddedRun::run(const LogicalPlan& plan) {
  RunResult result;
  try {
    if (plan.is_explained) {
      explanation_ = explain_locally(plan);
      started_.set();
    } else {
      NodeLaunch launch{.owner = this};
      if (const auto address = metrics_address({}, plan, 0))
        launch.metrics = listen_for_metrics(*address);
      result = run_node(plan, {}, std::move(launch));
    }
  } catch (const std::exception&) {
    result.outcome.failure = failure_to_start();
  }
  outcome_ = result.outcome;
  if (had_succeeded()) log_warning("the query has succeeded already, so it gives no rows");
  ending_ = ending_of(outcome_, plan, false);
  final_stats_ = stats_text(ending_, run_figures(result.nodes));
}

void EmbeddedRun::request(Request request) {
  const std::scoped_lock lock(mutex_);
  controls_ ? controls_->loop.post(*controls_.*request) : early_requests_.push_back(request);
}

Cancellable EmbeddedRun::attach(Controls controls) {
  const std::scoped_lock lock(mutex_);
  for (const Request request : early_requests_) controls.loop.post(controls.*request);
  controls_.emplace(std::move(controls));
  return {this, [this](void*) {
            const std::scoped_lock detaching(mutex_);
            controls_.reset();
          }};
}

void EmbeddedRun::on_start(const PhysicalPlan& plan, const Catalog& catalog) {
  DryRun shown{plan, catalog, {}, {}};
  for (const PlanNode& node : plan.logical.nodes) shown.findings[node.id] = "";
  explanation_ = concealed(explain_as_text(shown, {}));
  started_.set();
}

// Nothing unless the loop answers by the deadline.
std::optional<Json> EmbeddedRun::current_figures(Instant deadline) try {
  std::future<Json> answer;
  if (const std::scoped_lock lock(mutex_); controls_) {
    const auto ask = std::make_shared<std::packaged_task<Json()>>(controls_->figures);
    answer = ask->get_future();
    controls_->loop.post([ask] { (*ask)(); });
  }
  if (!answer.valid() || answer.wait_until(deadline) != std::future_status::ready)
    return std::nullopt;
  return run_figures(std::array{answer.get()});
} catch (const std::future_error&) {
  return std::nullopt;
}

// The caller may be a function of the query, for which an ending control thread waits. So each wait
// here has a deadline, after which the last figures stand.
std::string EmbeddedRun::stats() {
  const Instant deadline = Clock::now() + std::chrono::seconds(1);
  const bool had_started = started_.is_set();
  const std::optional<Json> figures = current_figures(deadline);
  while (had_started && !figures && !ended_.is_set() && Clock::now() < deadline)
    ended_.wait(-1, deadline);
  if (ended_.is_set()) return final_stats_;
  const std::scoped_lock lock(mutex_);
  if (figures) last_figures_ = figures;
  return stats_text({exit_done, "running"}, last_figures_.value_or(run_figures({})));
}

}  // namespace swell
