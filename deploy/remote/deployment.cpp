#include "deploy/remote/deployment.hpp"

#include <fcntl.h>

#include <deque>

#include <spdlog/spdlog.h>

#include "deploy/launch/supervisor.hpp"
#include "deploy/remote/input_relay.hpp"
#include "deploy/remote/provision.hpp"
#include "deploy/remote/remote_node.hpp"

namespace swell {
namespace {

// Empty if it writes no rows there.
std::optional<bool> rows_are_csv(const Plan& plan, NodeId node) {
  std::optional<bool> csv;
  for (PartId id = 0; id < plan.facts.size(); ++id) {
    const PartFacts& part = plan.facts[id];
    if (plan.graph.parts[id].node == node && part.is_sink &&
        std::ranges::count(part.files, "/dev/stdout") > 0) {
      csv = csv.value_or(true) && part.writes_csv;
    }
  }
  return csv;
}

class RemoteCrew final : public Crew {
 public:
  RemoteCrew(ControlLoop& loop, const Access& access, const Plan& plan,
             const Provisioned& provisioned, Job job)
      : access_(access),
        plan_(plan),
        log_(loop, Descriptor(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0))) {
    for (job.node = 0; job.node < plan.graph.nodes.size(); ++job.node) {
      const std::string& host = access.hosts[job.node];
      nodes_.emplace_back(
          loop,
          access.command(host, run_script + std::string(" agent"), provisioned.programs.at(host)),
          rows_are_csv(plan, job.node), handlers_for(job.node));
      nodes_.back().send({Order::Kind::job, job.encode()});
      nodes_.back().beat();
    }
  }

  void watch(ControlLoop& loop, Handlers handlers) override {
    handlers_ = std::move(handlers);
    loop.every(access_.longest_silence() / 10,
               [this] { std::ranges::for_each(nodes_, &RemoteNode::beat); });
    for (NodeId node = 0; node < nodes_.size() && !input_; ++node) {
      if (plan_.uses("/dev/stdin", node)) relay_input(loop, nodes_[node]);
    }
  }

  // What has been read here must first reach the node that is to drain it.
  void stop(int signal) override {
    stop_signal_ = signal;
    if (input_) return input_->stop();
    for (RemoteNode& node : nodes_) node.send({Order::Kind::signal, std::to_string(signal)});
  }

  void abort() override { std::ranges::for_each(nodes_, &RemoteNode::abort); }
  void kill() override { std::ranges::for_each(nodes_, &RemoteNode::kill); }

  std::vector<Json> figures() const override {
    std::vector<Json> all;
    for (const RemoteNode& node : nodes_) {
      if (Json figures = node.figures(); !figures.is_null()) all.push_back(std::move(figures));
    }
    return all;
  }

 private:
  RemoteNode::Handlers handlers_for(NodeId node) {
    return {[this, node](std::string_view line) {
              log_.write(fmt::format("[{}] {}\n", plan_.graph.nodes[node], line));
            },
            [this](size_t bytes) {
              if (input_) input_->on_taken(bytes);
            },
            [this](const Failure& failure) { handlers_.failed(failure); },
            [this, node](const auto& outcome, const auto& death) {
              handlers_.ended(node, outcome, death);
            }};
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

  const Access& access_;
  const Plan& plan_;
  Handlers handlers_;
  Outbox log_;
  std::deque<RemoteNode> nodes_;
  std::optional<InputRelay> input_;
  int stop_signal_ = 0;
};

}  // namespace

RunResult run_remotely(const Access& access, const Document& query, const Plan& plan,
                       const ShowProgress& show_progress) try {
  const Provisioned provisioned = provision(access, query, plan);
  ControlLoop loop;
  RemoteCrew crew(loop, access, plan, provisioned,
                  {query.file(), provisioned.query, access.cluster, 0, access.longest_silence(),
                   spdlog::get_level(), show_progress != nullptr});
  return supervise(loop, crew, plan.graph, show_progress);
} catch (const Interrupted& interruption) {
  return {
      {Failure{Failure::Kind::aborted, "stopped before any node had started"}, interruption.signal},
      {}};
}

}  // namespace swell
