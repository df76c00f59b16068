#include "deploy/remote/agent.hpp"

#include <fcntl.h>
#include <poll.h>

#include <csignal>

#include <fmt/format.h>

#include "deploy/launch/child.hpp"
#include "deploy/launch/listeners.hpp"
#include "deploy/launch/signals.hpp"
#include "deploy/remote/session.hpp"
#include "deploy/remote/streams.hpp"
#include "engine/run/wall_clock.hpp"
#include "query/read/query.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr Duration time_to_abort = std::chrono::seconds(2);
constexpr int beats_to_give_up = 10;

// False at the end.
bool read_more(std::string& bytes) {
  std::array<char, 65536> chunk;
  const ssize_t count = ::read(STDIN_FILENO, chunk.data(), chunk.size());
  if (count > 0) bytes.append(chunk.data(), static_cast<size_t>(count));
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

// The node has no way to the deployer but through this, so nothing there can hold up its
// heartbeats.
class NodeAgent {
 public:
  NodeAgent(const Job& job, std::string unread)
      : job_(job),
        unread_(std::move(unread)),
        child_([this](const ShowProgress& to_parent) { return be_node(to_parent); }),
        input_(loop_, std::move(input_pipe_.writer),
               [this](size_t bytes) { report({{"taken", bytes}}); }),
        reports_(loop_, Descriptor(dup(STDERR_FILENO)), [this](size_t) { leave_if_done(); }) {
    input_pipe_.reader = {};
    log_.writer = {};
  }

  void run() {
    loop_.watch(child_.descriptor(), [this] { return on_report(); });
    read_lines(
        loop_, log_.reader,
        [this](std::string_view line) { reports_.write(std::string(line) + "\n"); },
        [this] {
          log_ended_ = true;
          leave_if_done();
        });
    watch_stop_signals(
        loop_, [this](int signal) { child_.signal(signal); }, [this](int) { abort(); });
    loop_.every(job_.longest_silence / beats_to_give_up, [this] {
      if (++silent_beats_ != beats_to_give_up) return;
      death_ = fmt::format("was cut off: it heard nothing of `swell deploy` for {}s",
                           to_seconds(job_.longest_silence));
      abort();
    });
    take_orders();
    loop_.run();
  }

 private:
  RunResult be_node(const ShowProgress& to_parent) {
    dup2(input_pipe_.reader.get(), STDIN_FILENO);
    dup2(log_.writer.get(), STDERR_FILENO);
    input_pipe_.writer = {};
    lifeline_.writer = {};
    set_log_level(static_cast<LogLevel>(job_.log_level));
    LogicalPlan plan = read_query(Document::of(job_.query_file, job_.query));
    if (plan.runtime.checkpoint) plan.runtime.checkpoint->restarts_so_far = job_.restarts;
    try {
      NodeLaunch launch = launch_in(job_.cluster, plan, job_.node);
      launch.lifeline = std::move(lifeline_.reader);
      if (job_.shows_progress) launch.show_progress = to_parent;
      launch.show_first_checkpoint = to_parent;
      return run_node(plan, job_.cluster, std::move(launch));
    } catch (const std::exception&) {
      return {{Failure::from_current_exception("node '" + plan.node_names[job_.node] + "'")}, {}};
    }
  }

  void take_orders() {
    while (const auto order = Order::take(unread_)) {
      if (order->kind == Order::Kind::input) input_.write(order->body);
      if (order->kind == Order::Kind::end_of_input) input_.finish();
      if (order->kind == Order::Kind::signal) child_.signal(std::stoi(order->body));
      if (order->kind == Order::Kind::signal_to_come) {
        const auto signal = static_cast<char>(std::stoi(order->body));
        std::ignore = ::write(lifeline_.writer.get(), &signal, 1);
      }
      if (order->kind == Order::Kind::beat) {
        report({{"echo", std::stoll(order->body)},
                {"clock", WallClock::of_system().unix_ns(Clock::now())}});
      }
    }
    orders_ = loop_.when_ready(STDIN_FILENO, POLLIN, [this] {
      silent_beats_ = 0;
      read_more(unread_) ? take_orders() : abort();
    });
  }

  bool on_report() {
    if (child_.read()) {
      if (reports_.waiting() == 0 && !child_.figures().is_null())
        report({{"figures", child_.figures()}});
      return true;
    }
    Json last = child_.outcome() ? to_report(*child_.outcome()) : Json::object();
    if (!child_.figures().is_null()) last["figures"] = child_.figures();
    if (const auto& death = death_ ? death_ : child_.death()) last["death"] = *death;
    report(last);
    return false;
  }

  void report(const Json& what) { reports_.write(std::string(report_mark) + line_of(what)); }

  void leave_if_done() {
    if (!child_.running() && log_ended_ && reports_.waiting() == 0) loop_.stop();
  }

  void abort() {
    lifeline_.writer = {};
    loop_.after(time_to_abort, [this] { loop_.stop(); });
  }

  const Job& job_;
  std::string unread_;
  Pipe lifeline_;
  Pipe input_pipe_;
  Pipe log_;
  Child child_;
  ControlLoop loop_;  // After the child, which must not share it.
  Outbox input_;
  Outbox reports_;
  Cancellable orders_;
  int silent_beats_ = 0;
  std::optional<std::string> death_;  // If it was this that ended the node, unasked.
  bool log_ended_ = false;
};

}  // namespace

int run_agent() {
  std::string unread;
  std::optional<Order> first;
  while (!(first = Order::take(unread))) {
    if (isatty(STDIN_FILENO) || !read_more(unread))
      throw UsageError("this command is for `swell deploy` to run");
  }
  const Job job = Job::decode(first->body);
  if (::write(STDOUT_FILENO, rows_mark.data(), rows_mark.size()) != std::ssize(rows_mark)) return 1;
  hold_stop_signals();
  NodeAgent(job, std::move(unread)).run();
  return 0;
}

}  // namespace swell
