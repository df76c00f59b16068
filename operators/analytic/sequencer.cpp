#include "operators/analytic/sequencer.hpp"

namespace swell {

void Sequencer::hold(uint32_t first) {
  runs_.resize(rows_.partitions());
  if (ahead_.needs_the_end) return held_.resize(rows_.size());
  for (uint32_t row = first; row < rows_.size(); ++row) unfiled_.push(rows_.time_of(row), row);
}

uint32_t Sequencer::next(EventTime now) {
  while (draining_ == no_row || !is_ready(runs_[draining_])) {
    if (ahead_.needs_the_end ? file_a_partition(now) : ripen() || file_by_time(now)) continue;
    if (frontier_ != max_time || swept_ == runs_.size()) return no_row;
    draining_ = swept_++;
  }
  return draining_;
}

bool Sequencer::is_ready(const Run& run) const {
  return run.ripe - run.partition.current() > (frontier_ == max_time ? 0 : ahead_.rows);
}

bool Sequencer::ripen() {
  if (unripe_.empty()) return false;
  const auto [time, partition] = unripe_.front();
  if (frontier_ != max_time && shifted(time, ahead_.time) >= frontier_) return false;
  unripe_.pop_front();
  if (ahead_.rows > 0) unready_.insert(unready_.end(), time);
  ++runs_[draining_ = partition].ripe;
  unsaved_.add(partition);
  return true;
}

// A piece ends between two times, since the rows of one time are sorted together.
bool Sequencer::file_by_time(EventTime now) {
  piece_.clear();
  while (unfiled_.next_time() < now &&
         (piece_.size() < rows_per_piece || unfiled_.next_time() == filed_time_)) {
    const auto [time, row] = unfiled_.pop();
    filed_time_ = time;
    piece_.push_back(row);
  }
  if (rows_.has_sort_keys()) {
    std::ranges::stable_sort(
        piece_, [this](uint32_t a, uint32_t b) { return std::is_lt(rows_.compare(a, b)); });
  }
  for (const uint32_t row : piece_) {
    file(rows_.partition_of(row), row);
    unripe_.push_back({rows_.time_of(row), rows_.partition_of(row)});
  }
  const EventTime before = std::exchange(frontier_, std::min(now, unfiled_.next_time()));
  return !piece_.empty() || frontier_ > before;
}

Sequencer::Held Sequencer::held(uint32_t row) const {
  const Text key = rows_.sort_key_of(row);
  const size_t in_prefix = rows_.goes_by_time() ? 0 : std::min(key.size(), sizeof(uint64_t));
  return {rows_.goes_by_time() ? static_cast<uint64_t>(rows_.time_of(row)) ^ uint64_t{1} << 63
                               : prefix_of(key),
          static_cast<uint32_t>(prefix_of(key.substr(in_prefix)) >> 32), row};
}

// A counting sort, after which each run's `ripe` is where its rows end in `held_`.
void Sequencer::deal_to_partitions() {
  for (uint32_t row = 0; row < rows_.size(); ++row) ++runs_[rows_.partition_of(row)].ripe;
  for (int64_t start = 0; Run & run : runs_) start += std::exchange(run.ripe, start);
  for (uint32_t row = 0; row < rows_.size(); ++row)
    held_[static_cast<size_t>(runs_[rows_.partition_of(row)].ripe++)] = held(row);
}

bool Sequencer::file_a_partition(EventTime now) {
  if (now != max_time || filed_ == held_.size()) return false;
  if (std::exchange(frontier_, max_time) != max_time) deal_to_partitions();
  draining_ = filed_partitions_++;
  Run& run = runs_[draining_];
  const std::span own(held_.begin() + filed_, held_.begin() + run.ripe);
  const auto is_before = [this](const Held& a, const Held& b) {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    if (a.more != b.more) return a.more < b.more;
    return std::pair(rows_.sort_key_of(a.row), a.row) < std::pair(rows_.sort_key_of(b.row), b.row);
  };
  if (!std::ranges::is_sorted(own, is_before)) std::ranges::sort(own, is_before);
  for (const Held& each : own) file(draining_, each.row);
  filed_ += own.size();
  run.ripe = run.partition.size();
  return true;
}

void Sequencer::file(uint32_t id, uint32_t row) {
  Partition& partition = runs_[id].partition;
  run_bytes_ -= partition.heap_bytes();
  partition.push_back(row);
  unsaved_.add(id);
  run_bytes_ += partition.heap_bytes();
}

void Sequencer::advance(uint32_t id, int64_t needed) {
  Partition& partition = runs_[id].partition;
  if (!unready_.empty())
    unready_.erase(unready_.find(rows_.time_of(partition[partition.current()])));
  run_bytes_ -= partition.heap_bytes();
  dropped_ += partition.advance(needed);
  run_bytes_ += partition.heap_bytes();
}

// The work goes by the number of partitions too, so it waits for a share of that many rows.
void Sequencer::tidy() {
  if (ahead_.needs_the_end || 2 * dropped_ <= rows_.size() + runs_.size() / 4) return;
  dropped_ = 0;
  rows_.retain(renumber_used(rows_.size(), [this](const auto& visit) {
    unfiled_.for_each_id(visit);
    for (Run& run : runs_) run.partition.for_each_held(keeps_first_, visit);
  }));
}

EventTime Sequencer::watermark(EventTime now) const {
  if (ahead_.needs_the_end && now != max_time) return min_time;
  return std::min({now, unripe_.empty() ? max_time : unripe_.front().time,
                   unready_.empty() ? max_time : *unready_.begin()});
}

size_t Sequencer::bytes() const {
  constexpr size_t per_tree_node = 48;
  return (runs_.size() * sizeof(Run) + unripe_.size() * sizeof(TimeQueue::Entry)) * 17 / 16 +
         run_bytes_ + unfiled_.bytes() + unready_.size() * per_tree_node + held_.bytes();
}

}  // namespace swell
