#include "operators/limit.hpp"

#include "engine/graph/stateful_operator.hpp"

namespace swell {
namespace {

class Limit final : public AdvancingOperator {
 public:
  Limit(uint64_t offset, uint64_t rows) : to_skip_(offset), to_give_(rows) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const uint32_t skipped = draw(to_skip_, batch.size());
    output.emit(0, batch.slice(skipped, draw(to_give_, batch.size() - skipped)));
  }

  Progress advance(EventTime /*now*/, Output& /*output*/) override {
    return to_give_ == 0 ? Progress::finished : Progress::done;
  }

 private:
  static uint32_t draw(uint64_t& left, uint32_t wanted) {
    const auto drawn = static_cast<uint32_t>(std::min<uint64_t>(left, wanted));
    left -= drawn;
    return drawn;
  }

  uint64_t to_skip_;
  uint64_t to_give_;
};

}  // namespace

std::unique_ptr<Operator> make_limit(uint64_t offset, uint64_t rows) {
  return std::make_unique<Limit>(offset, rows);
}

}  // namespace swell
