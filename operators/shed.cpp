#include "operators/shed.hpp"

#include "data/scramble.hpp"
#include "engine/graph/saveable.hpp"
#include "expr/run/condition.hpp"

namespace swell {
namespace {

class Shed final : public Operator, public Saveable {
 public:
  Shed(double fraction, uint64_t seed)
      : threshold_(static_cast<uint64_t>(fraction * 0x1p53)), place_(scramble(seed + 1)) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    mask_.resize(batch.size());
    for (uint8_t& kept : mask_) kept = scramble(++place_) >> 11 >= threshold_;
    output.emit(0, expr::narrow(batch, mask_, batch, arena_));
  }

  void save(StateWriter& out) override { out.mark("place", static_cast<int64_t>(place_)); }
  void resume(const Marks& marks) override {
    place_ = static_cast<uint64_t>(marks.get("place", static_cast<int64_t>(place_)));
  }

 private:
  uint64_t threshold_;  // A fraction, in units of 2^-53.
  uint64_t place_;
  std::vector<uint8_t> mask_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_shed(double fraction, uint64_t seed) {
  return std::make_unique<Shed>(fraction, seed);
}

}  // namespace swell
