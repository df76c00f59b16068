#include "deploy/launch/source_sampler.hpp"

namespace swell {

SourceSampler::SourceSampler(ControlLoop& loop, const LogicalPlan& plan, NodeId node,
                             size_t workers, Report report)
    : loop_(loop), report_(std::move(report)), early_{node, workers} {
  for (const PlanNode& each : plan.nodes) {
    if (!each.source() || !each.runs_on(node)) continue;
    entries_.emplace(each.id, Entry{each});
    if (!each.source()->learns_columns) ++early_sources_;
  }
}

void SourceSampler::open_early_sources() {
  for (auto& [id, entry] : entries_) {
    try {
      entry.scanner = entry.node.source()->make();
    } catch (const std::exception&) {
      throw Failed(Failure::from_current_exception(entry.node.setting.label()));
    }
    if (stopped_) entry.scanner->stop();
  }
  for (auto& [id, entry] : entries_) {
    if (!entry.node.source()->learns_columns) open(entry);
  }
  if (early_sources_ == 0) loop_.post([this] { report_if_early_are_open(); });
}

void SourceSampler::open_late_sources() {
  for (auto& [id, entry] : entries_) {
    if (entry.node.source()->learns_columns) open(entry);
  }
}

void SourceSampler::open(Entry& entry) {
  const auto sample = [this, &node = entry.node, &scanner = *entry.scanner] {
    try {
      loop_.post([this, &node, schema = scanner.open().schema] { on_opened(node, schema); });
    } catch (const std::exception&) {
      loop_.post([this, failure = Failure::from_current_exception(node.setting.label())] {
        report_(failure);
      });
    }
  };
  if (!entry.node.source()->blocks) return sample();
  entry.opener = std::jthread(sample);
}

void SourceSampler::on_opened(const PlanNode& node, const Schema& schema) {
  if (node.source()->learns_columns) {
    const NodeReport late{early_.node, early_.workers, {{node.id, schema}}};
    return report_(Sampled{node.gate, late.encode()});
  }
  early_.sources[node.id] = schema;
  report_if_early_are_open();
}

void SourceSampler::report_if_early_are_open() {
  if (early_.sources.size() == early_sources_) report_(Sampled{0, early_.encode()});
}

void SourceSampler::stop() {
  stopped_ = true;
  for (auto& [id, entry] : entries_) {
    if (entry.scanner) entry.scanner->stop();
  }
}

std::unique_ptr<Scanner> SourceSampler::take(const StableId& id) {
  Entry& entry = entries_.at(id);
  if (entry.opener.joinable()) entry.opener.join();
  return std::move(entry.scanner);
}

}  // namespace swell
