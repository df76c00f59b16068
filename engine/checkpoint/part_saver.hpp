// How a part's own thread restores the part, and hands its state to the node's Keeper.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "engine/checkpoint/resumption.hpp"
#include "engine/graph/sink.hpp"

namespace swell {

// A part at a barrier, or at its end.
struct Snapshot final : StateWriter {
  Snapshot(uint64_t at_epoch, SavedPart from) : epoch(at_epoch), part(std::move(from)) {}

  void start_afresh() override { is_whole = true; }
  void write(size_t table, StateChange change, std::span<const Column> columns,
             Selection rows) override {
    if (rows.count > 0) blocks.emplace_back(table, change, columns, rows);
  }
  void expire(size_t table, EventTime before) override { part.horizons[table] = before; }
  void mark(const std::string& name, int64_t value) override { part.marks[name] = value; }
  void position(std::string bytes, std::string words) override {
    part.note = std::move(bytes);
    if (!words.empty()) part.place = std::move(words);
  }

  uint64_t epoch;
  SavedPart part;  // With no files.
  bool is_whole = false;
  bool is_last = false;  // It stands for every later epoch too.
  std::vector<StateBlock> blocks;
  // With the part's first snapshot, one of these has the restored rows.
  std::vector<StateFile> inherited;
  std::unique_ptr<StateFileWriter> base;
};

class PartSaver {
 public:
  struct Handlers {
    std::function<void(uint64_t epoch)> wanted;
    std::function<void(std::shared_ptr<Snapshot>)> saved;
    std::function<void()> committed;
  };

  // The names of the part's files start with `prefix`.
  PartSaver(std::shared_ptr<const Resumption> resumption, Storage& storage, std::string prefix,
            Handlers handlers);

  // The keeper's thread writes these three fields, and then rings the part's thread.
  std::atomic<uint64_t> barrier_due{0};   // The epoch whose barrier a source is to give.
  std::atomic<bool> drains_first{false};  // The barrier is a suspend's, and follows the last row.
  std::atomic<uint64_t> commit_due{0};    // The epoch that a source or a sink is to commit.

  bool is_committing() const { return committed_.load() < commit_due.load(); }
  const std::string& prefix() const { return prefix_; }
  Staging staging() const { return {storage_, prefix_}; }

  // The remaining calls are for the part's thread.

  // What the part has saved last, or else has taken over.
  const SavedPart& last() const { return last_; }
  uint64_t epoch() const { return epoch_; }

  void restore(Saveable& part);
  // The part has something that no checkpoint holds.
  void note_change() {
    if (!std::exchange(has_changed_, true)) handlers_.wanted(epoch_ + 1);
  }
  // `fill` describes the part. With no `epoch`, the part has had its last row.
  void save(std::optional<uint64_t> epoch, const std::function<void(Snapshot&)>& fill);
  void report_commit(uint64_t epoch) {
    committed_.store(epoch);
    handlers_.committed();
  }

 private:
  std::shared_ptr<const Resumption> resumption_;
  Storage& storage_;
  std::string prefix_;
  Handlers handlers_;
  SavedPart last_;
  std::vector<StateFile> inherited_;
  std::unique_ptr<StateFileWriter> base_;
  uint64_t epoch_ = 0;
  std::atomic<uint64_t> committed_{0};
  bool has_changed_ = false;
};

}  // namespace swell
