#include "deploy/launch/node_checkpoints.hpp"

#include <algorithm>
#include <random>

#include "engine/run/wall_clock.hpp"
#include "plan/resume/resume.hpp"
#include "transport/core/log.hpp"

namespace swell {

namespace {

uint64_t random_id() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

// The last write of a run that has been killed may land only now.
Manifest take_over(Storage& storage) {
  constexpr int most_tries = 20;
  for (int tries = 1;; ++tries) {
    try {
      storage.claim(true);
      return begin_run(storage, random_id());
    } catch (const TakenOver&) {
      if (tries == most_tries) throw;
    }
  }
}

}  // namespace

NodeCheckpoints::NodeCheckpoints(ControlLoop& loop, const LogicalPlan& query, NodeId node,
                                 std::optional<Node>& engine, Handlers handlers)
    : loop_(loop),
      query_(query),
      options_(*query.runtime.checkpoint),
      node_(node),
      engine_(engine),
      handlers_(std::move(handlers)),
      storage_(open_storage(options_.path, options_.uses_role)),
      coordinator_(query.node_names.size(), node == 0, options_.suspends, *this),
      stats_{.restarts = options_.restarts_so_far} {
  if (drains_samples()) coordinator_.drain_samples(query.gates());
  for (const PlanNode& each : query.nodes) {
    if (each.source() && each.source()->starts_at_end) coordinator_.hurry(each.gate);
  }
}

bool NodeCheckpoints::drains_samples() const {
  return std::ranges::any_of(query_.nodes, [](const PlanNode& node) {
    return node.source() && node.source()->learns_columns &&
           node.source()->resuming == Resuming::loses_rows;
  });
}

std::string NodeCheckpoints::lead() {
  Manifest manifest = take_over(*storage_);
  const auto is_left_out = [this](const std::string& name) {
    return std::ranges::count(options_.drop_state, name) == 0;
  };
  if (std::erase_if(manifest.dropped, is_left_out) > 0) write_manifest(*storage_, manifest);
  for (const std::string& name : manifest.dropped)
    log_info("--drop-state {} has been done already; to do it again, first start once without it",
             name);
  if (has_succeeded(query_, manifest))
    log_info(
        "this query has succeeded already, so there is nothing to do; to run it again, remove {}",
        options_.path.string());
  return manifest.encode();
}

void NodeCheckpoints::start(const std::string& manifest) {
  if (node_ != 0) storage_->claim(false);
  start_ = Manifest::decode(manifest, "of the first node");
  remove_leftovers(*storage_, *start_);
  if (start_->number == 0) return;
  stats_.restored_from = start_->number;
  stats_.completed_at = start_->time;
}

void NodeCheckpoints::resume(PhysicalPlan& plan) {
  const auto may_make = [&](size_t index) {
    return query_.is_script || plan.logical.nodes[index].runs_on(node_);
  };
  const std::set<GateId> gates = resume_from(*start_, plan, may_make);
  if (std::exchange(has_resumed_, true)) return;
  for (const GateId gate : gates) coordinator_.await(gate);
  if (node_ == 0 && start_->number > 0) log_info("going on from checkpoint {}", start_->number);
}

CheckpointSetup NodeCheckpoints::setup(const std::map<StableId, uint64_t>& source_bytes) {
  Manifest next = *start_;
  next.text_digest = digest_of_meaning(query_);
  next.dropped = options_.drop_state;
  next.source_bytes = source_bytes;
  return {*storage_, next};
}

void NodeCheckpoints::note_success() {
  if (node_ != 0 || start_->has_succeeded) return;
  Manifest last = read_manifest(*storage_).value();
  last.has_succeeded = true;
  write_manifest(*storage_, last);
}

std::optional<CheckpointStats> NodeCheckpoints::stats() const {
  return node_ == 0 ? std::optional(stats_) : std::nullopt;
}

void NodeCheckpoints::start_rest() {
  loop_.after(options_.every, [this] { coordinator_.on_rested(); });
}

void NodeCheckpoints::begin_checkpoint(uint64_t epoch, const std::vector<GateId>& gates,
                                       bool suspends) {
  begun_at_ = loop_.now();
  engine_->keeper().begin(epoch, gates, suspends);
}

void NodeCheckpoints::record_checkpoint(uint64_t epoch, std::vector<std::string> reports) {
  bytes_ = 0;
  for (const std::string& report : reports) bytes_ += NodeShare::bytes_in(report) + report.size();
  engine_->keeper().record(epoch, std::move(reports), WallClock::of_system().unix_ns(loop_.now()));
}

void NodeCheckpoints::commit_checkpoint(uint64_t epoch, bool is_last, const std::string& report) {
  engine_->keeper().commit(epoch, is_last, report);
  stats_.completed = epoch;
  stats_.last_bytes = bytes_;
  stats_.last_duration = loop_.now() - begun_at_;
  stats_.completed_at = WallClock::of_system().unix_ns(loop_.now());
  handlers_.completed(epoch);
}

}  // namespace swell
