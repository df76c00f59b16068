#include "operators/exchange/partitioners.hpp"

#include <algorithm>
#include <deque>

#include "data/keys.hpp"
#include "expr/run/projection.hpp"

namespace swell {

namespace {

class HashPartitioner final : public Operator {
 public:
  HashPartitioner(const std::vector<expr::BoundExpressions>& keys, Partitions partitions)
      : keys_(keys.begin(), keys.end()),
        earlier_(partitions.earlier),
        passes_bad_rows_(partitions.passes_bad_rows),
        counts_(partitions.count) {}

  void on_batch(Port port, const Batch& batch, Output& output) override try {
    const size_t partitions = counts_.size();
    const size_t rows = batch.size();
    lists_.resize(std::max(lists_.size(), partitions * rows));
    std::ranges::fill(counts_, 0);
    size_t done = 0;
    keys_[port].for_each(batch, [&](const Batch& keys) {
      hash_rows(keys.columns, keys.rows, hashes_);
      deal(batch.rows.slice(static_cast<uint32_t>(done), keys.size()), rows);
      done += keys.size();
    });
    for (size_t partition = 0; partition < partitions; ++partition) {
      if (counts_[partition] == 0) continue;
      const auto list = arena_.allocate<uint32_t>(counts_[partition]);
      std::copy_n(&lists_[partition * rows], list.size(), list.begin());
      arena_.keep(batch);
      output.emit(partition * keys_.size() + port, arena_.seal(batch.columns, Selection::of(list)));
    }
  } catch (const RowError&) {
    if (!passes_bad_rows_ || batch.size() > 1) throw;
    output.emit(port, batch);
  }

 private:
  void deal(Selection rows, size_t room) {
    const size_t partitions = counts_.size();
    for (size_t i = 0; i < rows.count; ++i) {
      const size_t partition = partition_of(hashes_[i], partitions, earlier_);
      lists_[partition * room + counts_[partition]++] = rows[i];
    }
  }

  std::deque<expr::Projection> keys_;  // For each input.
  size_t earlier_;
  bool passes_bad_rows_;
  std::vector<uint64_t> hashes_;
  std::vector<uint32_t> lists_;  // Each partition's list of rows, with room for a whole batch.
  std::vector<size_t> counts_;
  Arena arena_;
};

class RoundRobin final : public Operator {
 public:
  explicit RoundRobin(size_t outputs) : outputs_(outputs) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    output.emit(batches_++ % outputs_, batch);
  }

 private:
  size_t outputs_;
  size_t batches_ = 0;
};

}  // namespace

std::unique_ptr<Operator> make_hash_partitioner(const std::vector<expr::BoundExpressions>& keys,
                                                Partitions partitions) {
  return std::make_unique<HashPartitioner>(keys, partitions);
}

std::unique_ptr<Operator> make_round_robin(size_t outputs) {
  return std::make_unique<RoundRobin>(outputs);
}

std::unique_ptr<Operator> make_merger() { return make_round_robin(1); }

}  // namespace swell
