#include "deploy/remote/deployment.hpp"

#include <fcntl.h>

#include <deque>

#include <fmt/format.h>

#include "deploy/launch/restarts.hpp"
#include "deploy/launch/supervisor.hpp"
#include "deploy/monitor/survey.hpp"
#include "deploy/remote/input_relay.hpp"
#include "deploy/remote/provision.hpp"
#include "deploy/remote/remote_node.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// Empty if it writes no rows there.
std::optional<bool> rows_are_csv(const LogicalPlan& plan, NodeId node) {
  std::optional<bool> csv;
  for (const PlanNode& part : plan.nodes) {
    if (part.sink() && part.runs_on(node) && std::ranges::count(part.files(), "/dev/stdout") > 0)
      csv = csv.value_or(true) && part.sink()->quotes_line_ends;
  }
  return csv;
}

class RemoteNodes final : public NodeGroup {
 public:
  RemoteNodes(ControlLoop& loop, const Access& access, const LogicalPlan& plan,
              const Provisioned& provisioned, Job job)
      : loop_(loop),
        access_(access),
        plan_(plan),
        provisioned_(provisioned),
        job_(std::move(job)),
        log_(loop, Descriptor(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0))) {}

  void watch(ControlLoop& loop, Handlers handlers) override {
    handlers_ = std::move(handlers);
    loop.every(access_.longest_silence() / 10,
               [this] { std::ranges::for_each(nodes_, &RemoteNode::beat); });
    for (size_t i = 0; i < Access::most_logins_at_once; ++i) start_next();
  }

  // What has been read here must first reach the node that is to drain it.
  void stop(int signal) override {
    stop_signal_ = signal;
    std::ranges::for_each(nodes_, [this](RemoteNode& node) { tell_of_stop(node); });
    if (input_) input_->stop();
  }

  void abort() override {
    std::ranges::for_each(nodes_, &RemoteNode::abort);
    for (; job_.node < plan_.node_names.size(); ++job_.node)
      loop_.post([this, node = job_.node] { handlers_.ended(node, {}, {}); });
  }

  void kill() override { std::ranges::for_each(nodes_, &RemoteNode::kill); }

  std::vector<Json> figures() const override {
    std::vector<Json> all;
    for (const RemoteNode& node : nodes_) {
      if (Json figures = node.figures(); !figures.is_null()) all.push_back(std::move(figures));
    }
    return all;
  }

 private:
  void start_next() {
    if (job_.node == plan_.node_names.size()) return;
    const std::string& host = access_.hosts[job_.node];
    RemoteNode& node = nodes_.emplace_back(
        loop_,
        access_.command(host, run_script + std::string(" agent"), provisioned_.programs.at(host)),
        rows_are_csv(plan_, job_.node), handlers_for(job_.node));
    node.send({Order::Kind::job, job_.encode()});
    node.beat();
    if (stop_signal_ != 0) tell_of_stop(node);
    if (stop_signal_ == 0 && !input_ && plan_.uses("/dev/stdin", job_.node))
      relay_input(loop_, node);
    ++job_.node;
  }

  void tell_of_stop(RemoteNode& node) const {
    node.send(
        {input_ ? Order::Kind::signal_to_come : Order::Kind::signal, std::to_string(stop_signal_)});
  }

  RemoteNode::Handlers handlers_for(NodeId node) {
    return {[this, node](std::string_view line) {
              log_.write(fmt::format("[{}] {}\n", plan_.node_names[node], line));
            },
            [this](size_t bytes) {
              if (input_) input_->on_taken(bytes);
            },
            [this](const Failure& failure) { handlers_.failed(failure); },
            [this, node](const auto& outcome, const auto& death) {
              handlers_.ended(node, outcome, death);
            },
            [this] { start_next(); }};
  }

  void relay_input(ControlLoop& loop, RemoteNode& node) {
    const auto on_end = [this, &node](EndReason reason, const std::string& trouble) {
      input_.reset();
      if (reason == EndReason::failed) handlers_.failed({Failure::Kind::fault, trouble});
      if (reason == EndReason::complete) node.send({Order::Kind::end_of_input});
      if (stop_signal_ != 0) stop(stop_signal_);
    };
    input_.emplace(InputRelay::Handlers{
        [&loop, &node](std::string bytes) {
          loop.post(
              [&node, order = Order{Order::Kind::input, std::move(bytes)}] { node.send(order); });
        },
        [&loop, on_end](EndReason reason, const std::string& trouble) {
          loop.post([=] { on_end(reason, trouble); });
        }});
  }

  ControlLoop& loop_;
  const Access& access_;
  const LogicalPlan& plan_;
  const Provisioned& provisioned_;
  Job job_;  // The job of the next node to start.
  Handlers handlers_;
  Outbox log_;
  std::deque<RemoteNode> nodes_;
  std::optional<InputRelay> input_;
  int stop_signal_ = 0;
};

}  // namespace

RunResult run_remotely(const Access& access, const Document& query, const LogicalPlan& plan,
                       Watchers& watchers) try {
  const Provisioned provisioned = provision(access, query, plan);
  return run_with_restarts(plan, [&](const LogicalPlan& own) {
    ControlLoop loop;
    RemoteNodes group(loop, access, own, provisioned,
                      {query.file(), provisioned.query, access.cluster, 0, access.longest_silence(),
                       static_cast<int>(log_level()), watchers.show_progress != nullptr,
                       own.runtime.checkpoint ? own.runtime.checkpoint->restarts_so_far : 0});
    watchers.serve(loop, [&](Inquiry inquiry, auto done) {
      survey(loop, access.cluster, inquiry, std::move(done));
    });
    return supervise(loop, group, own.node_names, watchers.show_progress);
  });
} catch (const Interrupted& interruption) {
  return {
      {Failure{Failure::Kind::aborted, "stopped before any node had started"}, interruption.signal},
      {}};
}

}  // namespace swell
