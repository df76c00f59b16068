// A node's share of each checkpoint, off the data path. It gathers the snapshots of the node's
// parts and writes them, has the sinks commit, and merges and removes old files.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <set>

#include "engine/checkpoint/job_queue.hpp"
#include "engine/checkpoint/part_saver.hpp"
#include "engine/graph/event.hpp"
#include "engine/graph/graph.hpp"

namespace swell {

// What a node needs in order to take checkpoints.
struct CheckpointSetup {
  Storage& storage;
  Manifest manifest;  // As this run is to write it, apart from its parts, its number and its time.
};

// The calls are for the control thread. They only post jobs.
class Keeper {
 public:
  // `writing` and `merging` are two threads, so that a long merge delays no checkpoint. `ring`
  // wakes the parts' threads.
  Keeper(CheckpointSetup setup, JobQueue& writing, JobQueue& merging, const Report& report,
         std::function<void()> ring);

  // Before the part's gate opens.
  PartSaver& add(PartId id, const Part& part);

  // Only the parts behind `gates` take part.
  void begin(uint64_t epoch, std::vector<GateId> gates, bool suspends);
  // Writes the manifest, from what each node has reported.
  void record(uint64_t epoch, std::vector<std::string> reports, int64_t time);
  // A run's first checkpoint comes with its `parts`, which say what earlier runs' files are still
  // used.
  void commit(uint64_t epoch, bool is_last, const std::string& parts);
  // Ends a merge that is under way.
  void cancel() { cancelled_.store(true); }

 private:
  // All but the saver is for the writing thread.
  struct Kept {
    explicit Kept(GateId behind, auto&&... for_saver)
        : gate(behind), saver(std::forward<decltype(for_saver)>(for_saver)...) {}

    GateId gate;
    PartSaver saver;
    std::deque<std::shared_ptr<Snapshot>> waiting = {};
    SavedPart written = {};
    uint64_t written_epoch = 0;
    bool is_over = false;
    uint64_t files_made = 0;
    uint64_t merge_generation = 0;  // Rises when the files that a merge reads become void.
    bool is_merging = false;

    std::vector<std::string> obsolete = {};   // The last complete checkpoint may list these.
    std::vector<std::string> removable = {};  // The checkpoint under way does not.

    std::string next_name() { return saver.prefix() + std::to_string(++files_made) + ".state"; }
    void make_obsolete(size_t first, size_t count);
  };

  void write_if_all_saved();
  uint64_t write(Kept& kept);

  void merge(Kept& kept);
  void report_if_committed();

  CheckpointSetup setup_;
  JobQueue& writing_;
  JobQueue& merging_;
  const Report& report_;
  std::function<void()> ring_;
  std::map<PartId, std::unique_ptr<Kept>> all_;  // Only the control thread uses this map.
  std::atomic<bool> cancelled_{false};

  // Only the writing thread uses these members:
  std::vector<Kept*> taking_part_;
  uint64_t open_epoch_ = 0;  // The epoch whose snapshots are awaited, if any.
  uint64_t last_epoch_ = 0;  // Set while the run's last commit is awaited.
};

// What one node reports of a checkpoint.
struct NodeShare {
  uint64_t bytes_written;
  std::vector<SavedPart> parts;

  std::string encode() const;
  // Throws Malformed.
  static NodeShare decode(const std::string& bytes);
  static uint64_t bytes_in(const std::string& bytes) { return ByteReader(bytes).get<uint64_t>(); }
};

}  // namespace swell
