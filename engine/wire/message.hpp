// What a stream carries: batches and watermarks, then its end.
#pragma once

#include <algorithm>
#include <atomic>
#include <utility>
#include <variant>

#include "data/batch.hpp"
#include "data/limits.hpp"
#include "data/match.hpp"
#include "engine/graph/source.hpp"
#include "engine/queue/outlet.hpp"
#include "engine/wire/slices.hpp"
#include "engine/wire/tap.hpp"
#include "transport/core/counter.hpp"

namespace swell {

// From here on, the stream's rows may have been held this long to gather them into waves. It is a
// message of its own so that it passes a filter that passes no row.
struct Held {
  Duration most;
};

// The rows before it are in the checkpoint of that epoch, and those after it are not.
struct Barrier {
  uint64_t epoch;
};

// Whoever acts on a message does so through match(), so that a new kind cannot be dropped.
using Message = std::variant<Batch, Held, EndReason, Watermark, Barrier>;

// The outlet of a stream, which holds its batches to the node's `batch` setting.
class StreamOutlet : public Outlet<Message> {
 public:
  explicit StreamOutlet(uint32_t batch_rows = max_batch_rows) : batch_rows_(batch_rows) {}

  // A consumer that `takes_any_size` slices batches for itself, or joins them in frames.
  void connect(Lane<Message>& lane, bool takes_any_size = false) {
    Outlet::connect(lane);
    must_slice_ |= !takes_any_size;
  }

  // Called once, by the control thread, before the stream's gate opens on any node.
  void bind(Schema schema) {
    schema_ = std::move(schema);
    bound_.store(true, std::memory_order_release);
  }
  // Null until then.
  const Schema* schema() const {
    return bound_.load(std::memory_order_acquire) ? &schema_ : nullptr;
  }

  // Any thread may use these.
  uint64_t rows() const { return rows_.get(); }
  Tap& tap() { return tap_; }

  void emit(Held held) { push(held, 0); }
  void emit(Watermark watermark) { push(watermark, 0); }
  void emit(Barrier barrier) { push(barrier, 0); }
  void emit(EndReason reason) { push(reason, 0); }
  void emit(Batch batch) {
    rows_.add(batch.size());
    if (tap_.wants() && schema()) tap_.take(batch, schema_);
    const size_t weight = batch.weight;
    if (batch.size() <= batch_rows_ || !must_slice_) return push(std::move(batch), weight);
    for_each_slice(batch, batch_rows_, [this](const Batch& slice) { push(slice, slice.weight); });
  }

 private:
  uint32_t batch_rows_;
  bool must_slice_ = false;
  Schema schema_;
  std::atomic<bool> bound_{false};
  Counter rows_;
  Tap tap_;
};

inline bool have_room(std::span<StreamOutlet* const> outlets) {
  return std::ranges::all_of(outlets, [](StreamOutlet* outlet) { return outlet->has_room(); });
}

inline Armed arm_all(std::span<StreamOutlet* const> outlets, WakeSet& wakes) {
  Armed armed = Armed::open;
  for (StreamOutlet* outlet : outlets) armed = std::max(armed, outlet->arm(wakes));
  return armed;
}

}  // namespace swell
