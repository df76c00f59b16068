#include "operators/limit.hpp"

#include "engine/graph/stateful_operator.hpp"

namespace swell {
namespace {

class Limit final : public AdvancingOperator, public Saveable {
 public:
  Limit(uint64_t offset, uint64_t rows) : to_skip_(offset), to_give_(rows) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    seen_ += batch.size();
    const uint32_t skipped = draw(to_skip_, batch.size());
    output.emit(0, batch.slice(skipped, draw(to_give_, batch.size() - skipped)));
  }

  Progress advance(EventTime /*now*/, Output& /*output*/) override {
    return to_give_ == 0 ? Progress::finished : Progress::done;
  }

  bool outlasts_end() const override { return true; }
  void save(StateWriter& out) override { out.mark("rows", static_cast<int64_t>(seen_)); }
  void resume(const Marks& marks) override {
    seen_ = static_cast<uint64_t>(marks.get("rows", 0));
    draw(to_give_, seen_ - draw(to_skip_, seen_));
  }

 private:
  template <class Count>
  static Count draw(uint64_t& left, Count wanted) {
    const auto drawn = static_cast<Count>(std::min<uint64_t>(left, wanted));
    left -= drawn;
    return drawn;
  }

  uint64_t to_skip_;
  uint64_t to_give_;
  uint64_t seen_ = 0;
};

}  // namespace

std::unique_ptr<Operator> make_limit(uint64_t offset, uint64_t rows) {
  return std::make_unique<Limit>(offset, rows);
}

}  // namespace swell
