#include "operators/analytic/window_function.hpp"

namespace swell {
namespace {

class RebuiltAggregate final : public WindowFunction {
 public:
  explicit RebuiltAggregate(const WindowInput& input)
      : input_(input),
        frame_(input.frame()),
        arguments_(input.call.arguments().size()),
        states_(make_states({*input.call.aggregate}, 0)),
        results_(std::array{input.call.type().layout()}) {}

  void resize(size_t partitions) override {
    states_.resize(partitions);
    extents_.resize(partitions);
  }
  size_t bytes() const override { return states_.bytes() + extents_.bytes(); }

  // The last result stays, since the next row may have the same frame.
  void begin_piece() override {
    if (results_.size() > 1) results_.retain(std::array{results_.size() - 1});
    given_.clear();
    text_bytes_ = 0;
  }

  int64_t step(uint32_t id, const Partition& partition) override {
    const Positions held = extents_[id];
    const Positions wanted = extents_[id] = frame_.after(held, partition);
    const bool repeats = std::exchange(last_partition_, id) == id && wanted == held;
    if (!repeats && !failure_) {
      if (wanted.begin != held.begin) states_.clear(id);
      add(id, partition, {wanted.begin == held.begin ? held.end : wanted.begin, wanted.end});
      keep_result(id);
    }
    if (!failure_) {
      given_.push_back(results_.size() - 1);
      text_bytes_ += results_.text_bytes(given_.back());
    }
    return frame_.slides() ? wanted.begin : wanted.end;
  }

  size_t text_bytes() const override { return text_bytes_; }

  Column results(size_t first, size_t count, Arena& arena) override {
    if (first + count > given_.size()) std::rethrow_exception(failure_);
    return results_.take(0, Ids(given_).subspan(first, count), arena);
  }

  void save(uint32_t id, ByteWriter& out) override {
    extents_[id].save(out);
    if (!frame_.slides()) save_group(states_, id, out);
  }
  void restore(uint32_t id, ByteReader& in, const Partition& partition) override {
    extents_[id] = Positions::load(in);
    frame_.slides() ? add(id, partition, extents_[id]) : restore_group(states_, id, in);
  }

 private:
  void add(uint32_t id, const Partition& partition, Positions extent) {
    while (!extent.empty()) {
      rows_.clear();
      for (int64_t at = extent.begin; at < extent.end && rows_.size() < rows_per_piece; ++at)
        rows_.push_back(partition[at]);
      rows_.resize(input_.rows.values().piece_of(rows_));
      extent.begin += std::ssize(rows_);
      groups_.assign(rows_.size(), id);
      arena_.clear();
      states_.add(groups_, input_.arguments_of(rows_, arguments_, arena_), nullptr);
      if (!extent.empty()) input_.recount();
    }
  }

  void keep_result(uint32_t id) try {
    arena_.clear();
    results_.append(std::array{states_.results(0, std::array{id}, arena_)}, Selection::all(1));
  } catch (const RowError&) {
    failure_ = std::current_exception();
  }

  WindowInput input_;
  FrameFinder frame_;
  size_t arguments_;
  States states_;                    // A group for each partition.
  GrowingArray<Positions> extents_;  // The rows that each group holds.

  RowStore results_;
  std::vector<uint32_t> given_;  // The result of each row of the piece, up to any failure.
  size_t text_bytes_ = 0;
  uint32_t last_partition_ = no_row;
  std::exception_ptr failure_;

  std::vector<uint32_t> rows_;
  std::vector<uint32_t> groups_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<WindowFunction> make_rebuilt_aggregate(const WindowInput& input) {
  return std::make_unique<RebuiltAggregate>(input);
}

}  // namespace swell
