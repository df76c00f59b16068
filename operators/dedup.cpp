#include "operators/dedup.hpp"

#include "engine/graph/stateful_operator.hpp"
#include "expr/run/condition.hpp"
#include "expr/run/projection.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/state_tables.hpp"
#include "operators/state/timing.hpp"
#include "operators/state/unsaved.hpp"

namespace swell {
namespace {

class Dedup final : public StatefulOperator, public KeyExpirer, public Saveable {
 public:
  explicit Dedup(const DedupSpec& spec)
      : fields_(spec.input.fields.size()),
        within_(spec.within),
        is_ttl_(spec.is_ttl),
        key_values_(spec.keys),
        keys_(layouts_of(spec.keys)),
        key_columns_(key_columns(spec.keys, spec.input)) {}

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
        if (passes || is_ttl_) unsaved_.add(key);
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
    unsaved_.retain(kept);
    if (kept_ < keys_.size()) keys_.retain(kept);
    return Progress::done;
  }

  uint64_t expired_keys() const override { return expired_; }
  size_t state_bytes() const override { return keys_.bytes() + barred_until_.bytes(); }
  const char* state_hint() const override {
    return "give it a short `within`, so that keys can be let go, or divide them among several "
           "nodes";
  }

  bool outlasts_end() const override { return true; }

  std::vector<StateTable> state_tables() const override {
    if (!within_) return {keyed_table("keys for ever", StateTable::Kind::log, key_columns_, {})};
    StateTable table = keyed_table("keys for a time", StateTable::Kind::map, key_columns_,
                                   number_columns({"barred until"}));
    table.time = table.keys;
    return {table};
  }

  void restore(size_t /*table*/, const Batch& rows) override {
    keys_.insert(rows.columns, rows.rows, ids_);
    if (!within_) return;
    barred_until_.resize(keys_.size());
    for (size_t i = 0; i < ids_.size(); ++i)
      barred_until_[ids_[i]] = number_at(rows, key_columns_.size(), i);
  }

  void resume(const Marks& marks) override {
    forgotten_until_ = marks.get("forgotten until");
    unsaved_.start();
  }

  void save(StateWriter& out) override {
    out.mark("forgotten until", forgotten_until_);
    out.expire(0, shifted(forgotten_until_, Duration(1)));
    unsaved_.take([&](Ids keys) {
      Arena arena;
      std::vector<Column> columns = keys_.keys().columns_of(keys, arena);
      if (within_)
        columns.push_back(
            number_column(keys, arena, [this](uint32_t key) { return barred_until_[key]; }));
      out.put(0, columns, all_of(keys));
    });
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
  StateColumns key_columns_;
  Unsaved unsaved_;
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
