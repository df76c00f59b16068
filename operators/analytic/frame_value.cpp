#include "operators/analytic/window_function.hpp"

namespace swell {
namespace {

class FrameValue final : public WindowFunction {
 public:
  explicit FrameValue(const WindowInput& input)
      : takes_first_(input.call.kind == WindowCall::Kind::first_value),
        frame_(input.frame()),
        values_(input.rows.values()),
        column_(input.place.first_argument) {}

  void resize(size_t partitions) override { extents_.resize(partitions); }
  size_t bytes() const override { return extents_.bytes(); }

  void begin_piece() override {
    picked_.clear();
    text_bytes_ = 0;
  }

  int64_t step(uint32_t id, const Partition& partition) override {
    const Positions extent = extents_[id] = frame_.after(extents_[id], partition);
    picked_.push_back(extent.empty() ? no_row
                                     : partition[takes_first_ ? extent.begin : extent.end - 1]);
    if (!extent.empty()) text_bytes_ += values_.text_bytes(picked_.back());
    return frame_.slides() ? extent.begin : extent.end - 1;
  }

  size_t text_bytes() const override { return text_bytes_; }
  Column results(size_t first, size_t count, Arena& arena) override {
    return values_.take(column_, Ids(picked_).subspan(first, count), arena);
  }

  void save(uint32_t id, ByteWriter& out) override { extents_[id].save(out); }
  void restore(uint32_t id, ByteReader& in, const Partition& /*partition*/) override {
    extents_[id] = Positions::load(in);
  }

 private:
  bool takes_first_;
  FrameFinder frame_;
  const RowStore& values_;
  size_t column_;
  GrowingArray<Positions> extents_;  // The latest of each partition.
  std::vector<uint32_t> picked_;     // For each row of the piece.
  size_t text_bytes_ = 0;
};

}  // namespace

std::unique_ptr<WindowFunction> make_frame_value(const WindowInput& input) {
  return std::make_unique<FrameValue>(input);
}

}  // namespace swell
