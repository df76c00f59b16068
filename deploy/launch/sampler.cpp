#include "deploy/launch/sampler.hpp"

#include "plan/resume/saved_parts.hpp"

namespace swell {

void Sampler::open_sources(const LogicalPlan& plan, const Manifest* checkpoint) {
  // A node with no source must still tell its number of workers.
  loop_.post([this] { report_(Sampled{NodeReport{node_, workers_}.encode()}); });
  for (const PlanNode& node : plan.nodes) {
    if (!node.source() || !node.runs_on(node_)) continue;
    std::unique_ptr<Scanner>& scanner = jobs_[node.id].scanner;
    scanner = node.blaming(node.source()->make);
    const auto copy = std::ranges::find(node.placement, node_) - node.placement.begin();
    scanner->take_share({static_cast<size_t>(copy), node.placement.size()});
    if (checkpoint)
      node.blaming([&] { scanner->start_from(saved_position(plan, node, *checkpoint)); });
    jobs_[node.id].is_live = node.source()->live;
    if (stopped_ || (stopped_live_ && node.source()->live)) scanner->stop();
    run(node, node.source()->blocks, [&opened = *scanner] { return opened.open().schema; });
  }
}

void Sampler::find_output(const PlanNode& op, const Schema& input) {
  if (!jobs_.contains(op.id)) run(op, true, std::bind_front(op.traits()->find_output, input));
}

void Sampler::run(const PlanNode& node, bool may_wait, std::function<Schema()> find) {
  const auto job = [this, node, find = std::move(find)] {
    Event event;
    try {
      event = Sampled{report_on(node, find(), node_, workers_).encode()};
    } catch (const std::exception&) {
      Failure failure = Failure::from_current_exception(node.setting.label());
      // A bad row would wait for the rows before it to drain, and none has moved.
      if (failure.kind == Failure::Kind::row) failure.kind = Failure::Kind::fault;
      event = failure;
    }
    loop_.post([this, event] { report_(event); });
  };
  if (!may_wait) return job();
  jobs_[node.id].thread = std::jthread(job);
}

void Sampler::stop() {
  stopped_ = true;
  for (auto& [id, job] : jobs_) {
    if (job.scanner) job.scanner->stop();
  }
}

void Sampler::stop_live_sources() {
  stopped_live_ = true;
  for (auto& [id, job] : jobs_) {
    if (job.scanner && job.is_live) job.scanner->stop();
  }
}

std::unique_ptr<Scanner> Sampler::take(const StableId& id) {
  Job& job = jobs_.at(id);
  if (job.thread.joinable()) job.thread.join();
  return std::move(job.scanner);
}

}  // namespace swell
