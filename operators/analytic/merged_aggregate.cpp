// A frame is a queue made of two stacks of states. Each state of the front stack covers its own row
// and the later rows of that stack, and one total covers the back stack. So a row's result is two
// merges, and nothing is ever subtracted, which keeps sums of floats exact to their frame.
//
// A step only notes the adds and merges that it needs. Those of a whole piece then run as two calls
// of the accumulator.
#include "operators/analytic/window_function.hpp"

namespace swell {
namespace {

// The stacks of one partition. Each slot is no_row if its stack is empty.
struct TwoStacks {
  Positions extent = {};
  int64_t front_end = 0;    // The position after the rows of the front stack.
  uint32_t front = no_row;  // The slot of the frame's oldest row.
  uint32_t back = no_row;   // The slot of the frame's newest row.
  uint32_t back_total = no_row;
};

class MergedAggregate final : public WindowFunction {
 public:
  explicit MergedAggregate(const WindowInput& input)
      : input_(input),
        frame_(input.frame()),
        arguments_(input.call.arguments().size()),
        gives_text_(input.call.type().layout() == Layout::text),
        slots_(make_states({*input.call.aggregate}, 0)) {}

  void resize(size_t partitions) override { stacks_.resize(partitions); }
  size_t bytes() const override { return slots_.bytes() + below_.bytes() + stacks_.bytes(); }

  void begin_piece() override {
    for (const uint32_t slot : results_) slots_.give_back(slot);
    results_.clear();
  }

  int64_t step(uint32_t id, const Partition& partition) override {
    TwoStacks& stacks = stacks_[id];
    const Positions held = stacks.extent;
    const Positions wanted = stacks.extent = frame_.after(held, partition);
    for (int64_t at = held.begin; at < std::min(wanted.begin, held.end); ++at)
      pop(stacks, held.end);
    for (int64_t at = std::max(held.end, wanted.begin); at < wanted.end; ++at)
      push(stacks, partition[at]);

    results_.push_back(slots_.take());
    for (const uint32_t part : {stacks.front, stacks.back_total}) {
      if (part != no_row) merge(results_.back(), part);
    }
    return frame_.slides() ? wanted.begin : wanted.end;
  }

  size_t text_bytes() const override { return results_.size() * longest_text_; }

  Column results(size_t first, size_t count, Arena& arena) override {
    run();
    return slots_.states().results(0, Ids(results_).subspan(first, count), arena);
  }

  // A frame that slides is rebuilt from its rows, in the same two stacks, so that its sums of
  // floats round as they would have.
  void save(uint32_t id, ByteWriter& out) override {
    const TwoStacks& stacks = stacks_[id];
    stacks.extent.save(out);
    if (frame_.slides()) return out.put(stacks.front_end);
    if (stacks.back_total != no_row) save_group(slots_.states(), stacks.back_total, out);
  }

  void restore(uint32_t id, ByteReader& in, const Partition& partition) override {
    TwoStacks& stacks = stacks_[id];
    stacks.extent = Positions::load(in);
    if (!frame_.slides()) {
      if (in.remaining() > 0) restore_group(slots_.states(), stacks.back_total = slots_.take(), in);
      return;
    }
    const auto front_end = in.get<int64_t>();
    for (int64_t at = stacks.extent.begin; at < stacks.extent.end;) {
      push(stacks, partition[at]);
      if (++at == front_end) flip(stacks, at);
    }
  }

 private:
  void push(TwoStacks& stacks, uint32_t row) {
    const uint32_t slot = slots_.take();
    added_rows_.push_back(row);
    added_slots_.push_back(slot);
    if (stacks.back_total == no_row) stacks.back_total = slots_.take();
    merge(stacks.back_total, slot);
    if (frame_.slides()) {
      below_.resize(slots_.end());
      below_[slot] = std::exchange(stacks.back, slot);
    } else {
      spent_.push_back(slot);
    }

    const size_t text = input_.rows.values().text_bytes(row);
    if (gives_text_) longest_text_ = std::max(longest_text_, text);
    added_bytes_ += text;
    if (added_rows_.size() == rows_per_piece || added_bytes_ > bytes_per_piece) run();
  }

  // The back stack, which ends at `end`, becomes the front one.
  void flip(TwoStacks& stacks, int64_t end) {
    stacks.front_end = end;
    spent_.push_back(std::exchange(stacks.back_total, no_row));
    while (stacks.back != no_row) {
      const uint32_t slot = std::exchange(stacks.back, below_[stacks.back]);
      if (stacks.front != no_row) merge(slot, stacks.front);
      below_[slot] = std::exchange(stacks.front, slot);
    }
  }

  void pop(TwoStacks& stacks, int64_t end) {
    if (stacks.front == no_row) flip(stacks, end);
    spent_.push_back(std::exchange(stacks.front, below_[stacks.front]));
  }

  void merge(uint32_t slot, uint32_t later) {
    merged_slots_.push_back(slot);
    merged_from_.push_back(later);
  }

  // Each add is to a new slot, so the adds may all go first.
  void run() {
    States& states = slots_.states();
    if (!added_rows_.empty())
      states.add(added_slots_, input_.arguments_of(added_rows_, arguments_, arena_), nullptr);
    states.merge(merged_slots_, states, merged_from_);
    for (const uint32_t slot : spent_) slots_.give_back(slot);
    for (auto* list : {&added_rows_, &added_slots_, &merged_slots_, &merged_from_, &spent_})
      list->clear();
    added_bytes_ = 0;
    arena_.clear();
    input_.recount();
  }

  WindowInput input_;
  FrameFinder frame_;
  size_t arguments_;
  bool gives_text_;
  size_t longest_text_ = 0;  // The longest text of any row so far, and so of any result.

  Slots slots_;
  GrowingArray<uint32_t> below_;  // For each slot in a stack.
  GrowingArray<TwoStacks> stacks_;
  std::vector<uint32_t> results_;  // A slot for each row of the piece.

  // What run() is to do.
  std::vector<uint32_t> added_rows_;
  std::vector<uint32_t> added_slots_;
  size_t added_bytes_ = 0;
  std::vector<uint32_t> merged_slots_;
  std::vector<uint32_t> merged_from_;
  std::vector<uint32_t> spent_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<WindowFunction> make_merged_aggregate(const WindowInput& input) {
  return std::make_unique<MergedAggregate>(input);
}

}  // namespace swell
