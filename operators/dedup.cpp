#include "operators/dedup.hpp"

#include "engine/graph/stateful_operator.hpp"
#include "expr/run/condition.hpp"
#include "expr/run/projection.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/timing.hpp"

namespace swell {
namespace {

class Dedup final : public StatefulOperator, public KeyExpirer {
 public:
  explicit Dedup(const DedupSpec& spec)
      : fields_(spec.input.fields.size()),
        within_(spec.within),
        is_ttl_(spec.is_ttl),
        key_values_(spec.keys),
        keys_(layouts_of(spec.keys)) {}

  void on_batch(Port /*port*/, const Batch& batch, Output& output) override {
    const auto [timely, late] = sift(batch, is_ttl_ ? min_time : forgotten_until_, arena_);
    mask_.clear();
    key_values_.for_each(timely, [&, &timely = timely](const Batch& keys) {
      uint32_t unseen = keys_.size();
      keys_.insert(keys.columns, keys.rows, ids_);
      if (within_) barred_until_.resize(keys_.size(), min_time);
      for (const uint32_t key : ids_) {
        const bool passes =
            within_ ? admit(key, times_of(timely)[timely.rows[mask_.size()]]) : key == unseen;
        unseen += key == unseen ? 1 : 0;
        mask_.push_back(passes ? 1 : 0);
      }
    });
    if (timely.size() > 0) output.emit(0, expr::narrow(timely, mask_, timely, arena_));
    if (late.size() > 0) output.emit(late_port, late.first_columns(fields_));
  }

  // Keys are dropped only when they have doubled, so that none is moved often.
  Progress advance(EventTime now, Output& /*output*/) override {
    if (!within_ || keys_.size() <= 2 * kept_) return Progress::done;
    GrowingArray<uint32_t> kept;
    for (uint32_t key = 0; key < keys_.size(); ++key) {
      if (barred_until_[key] <= now) {
        forgotten_until_ = std::max(forgotten_until_, barred_until_[key]);
      } else {
        barred_until_[kept.size()] = barred_until_[key];
        kept.push_back(key);
      }
    }
    kept_ = kept.size();
    expired_ += keys_.size() - kept_;
    barred_until_.resize(kept_);
    if (kept_ < keys_.size()) keys_.retain(kept);
    return Progress::done;
  }

  uint64_t expired_keys() const override { return expired_; }
  size_t state_bytes() const override { return keys_.bytes() + barred_until_.bytes(); }
  const char* state_hint() const override {
    return "give it a short `within`, so that keys can be let go, or divide them among several "
           "nodes";
  }

 private:
  bool admit(uint32_t key, EventTime time) {
    EventTime& until = barred_until_[key];
    const bool passes = time >= until;
    if (passes && until != min_time) ++expired_;
    if (passes || is_ttl_) until = std::max(until, shifted(time, *within_));
    return passes;
  }

  size_t fields_;
  std::optional<Duration> within_;
  bool is_ttl_;
  uint64_t expired_ = 0;
  expr::Projection key_values_;

  KeyTable keys_;
  GrowingArray<EventTime> barred_until_;  // For each key.
  size_t kept_ = 0;                       // When keys were last dropped.
  EventTime forgotten_until_ = min_time;  // A row before this may repeat a dropped key.

  std::vector<uint32_t> ids_;
  std::vector<uint8_t> mask_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_dedup(const DedupSpec& spec) {
  return std::make_unique<Dedup>(spec);
}

}  // namespace swell
