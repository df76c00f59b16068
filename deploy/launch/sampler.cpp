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
    scanner->take_share(
        jobs_[node.id].of_nodes = {static_cast<size_t>(copy), node.placement.size()});
    if (checkpoint)
      node.blaming([&] { scanner->start_from(saved_position(plan, node, *checkpoint)); });
    jobs_[node.id].is_live = node.source()->live;
    if (stopped_ || (stopped_live_ && node.source()->live)) scanner->stop();
    run(node, node.source()->blocks, [&opened = *scanner] { return opened.open(); });
  }
}

void Sampler::find_output(const PlanNode& op, const Schema& input) {
  if (!jobs_.contains(op.id))
    run(op, true,
        [find = op.traits()->find_output, input] { return SourceDescription{find(input)}; });
}

void Sampler::run(const PlanNode& node, bool may_wait, std::function<SourceDescription()> find) {
  const auto job = [this, node, find = std::move(find)] {
    Event event;
    try {
      const SourceDescription found = find();
      NodeReport report = report_on(node, found.schema, node_, workers_);
      if (node.source() && node.source()->has_splits) report.splits[node.id] = found.splits;
      event = Sampled{report.encode()};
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

std::unique_ptr<Scanner> Sampler::take(const StableId& id, SourceShare of_workers) {
  Job& job = jobs_.at(id);
  if (job.thread.joinable()) job.thread.join();
  if (of_workers.count == 1) return std::move(job.scanner);
  if (job.shares.empty()) {
    job.shares.push_back(std::move(job.scanner));
    while (job.shares.size() < of_workers.count) job.shares.push_back(job.shares[0]->sibling());
  }
  // Each node keeps its splits, however many workers it has.
  std::unique_ptr<Scanner> own = std::move(job.shares[of_workers.index]);
  own->take_share({job.of_nodes.index + job.of_nodes.count * of_workers.index,
                   job.of_nodes.count * of_workers.count});
  return own;
}

}  // namespace swell
