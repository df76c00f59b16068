// Keeps a few rows of a stream as text, for someone who is watching. It takes them from the
// stream's first batch, and from a later one only when it is asked to.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "data/batch.hpp"
#include "data/event_time.hpp"
#include "data/schema.hpp"

namespace swell {

struct TappedRow {
  std::vector<std::optional<std::string>>
      cells;            // For each field that has values. They may be cut short.
  EventTime watermark;  // The watermark of the stream's producer when the row was tapped.
  bool is_delete = false;
};

// A field that a TappedRow has a cell for.
inline bool is_tapped(const Field& field) { return !field.pruned && !field.is_marker(); }

class Tap {
 public:
  static constexpr size_t most_rows = 5;
  static constexpr size_t most_cells = 64;

  // Before the stream flows. A tap on late or bad rows takes from every batch, since those are few.
  void take_always(const std::atomic<EventTime>& watermark) { watermark_ = &watermark; }

  // On the stream's thread.
  bool wants() const { return is_wanted_.load(std::memory_order_relaxed); }
  void take(const Batch& batch, const Schema& schema);

  // On any thread. Gives the latest rows, and asks for newer ones.
  std::vector<TappedRow> read();

 private:
  std::atomic<bool> is_wanted_{true};
  const std::atomic<EventTime>* watermark_ = nullptr;
  std::mutex mutex_;
  std::deque<TappedRow> rows_;
};

}  // namespace swell
