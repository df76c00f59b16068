// A short queue between the engine and a thread of the program that embeds it. One side gives
// items and ends; the other takes them and closes. Every call is safe on any thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "transport/core/event_flag.hpp"

namespace swell {

template <class T>
class Handoff {
 public:
  // The giver's side.

  // Adds the item, and then waits until there is room for another. False if the item will never be
  // taken.
  bool give(T item) {
    std::unique_lock lock(mutex_);
    if (has_ended_) return false;
    items_.push_back(std::move(item));
    news_.raise();
    changed_.wait(lock, [this] { return items_.size() < capacity || has_ended_; });
    return !is_closed_;
  }

  // The taker is still given the items so far, and then any `failure`. Only the first call counts.
  void end(std::exception_ptr failure = {}) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(has_ended_, true)) std::swap(failure_, failure);
    news_.raise();
    changed_.notify_all();
  }

  // Waits until the taker has dealt with every item. False if it has closed first, or after end().
  bool await_taker() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return (items_.empty() && !is_in_use_) || has_ended_; });
    return items_.empty() && !is_in_use_ && !has_lost_items_;
  }

  // The taker's side.

  // Says that the last item has been dealt with. Gives nothing if no item is waiting; descriptor()
  // can then be read once there is one, or an end.
  std::optional<T> take() {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
    is_in_use_ = !items_.empty();
    if (items_.empty() && !has_ended_) news_.lower();
    if (items_.empty()) return std::nullopt;
    std::optional<T> item(std::move(items_.front()));
    items_.pop_front();
    return item;
  }

  int descriptor() const { return news_.descriptor(); }

  // True once no item is left, and none will come. Throws the giver's failure in place of that.
  bool is_over() const {
    const std::scoped_lock lock(mutex_);
    if (!has_ended_ || !items_.empty()) return false;
    if (failure_) std::rethrow_exception(failure_);
    return true;
  }

  // Takes no more. `has_dealt_with_last` is about the item that take() last gave.
  void close(bool has_dealt_with_last = true) {
    std::deque<T> dropped;  // Freeing an item may call the program, so that waits for the unlock.
    const std::scoped_lock lock(mutex_);
    has_lost_items_ |= !items_.empty() || (is_in_use_ && !has_dealt_with_last);
    is_in_use_ = false;
    dropped.swap(items_);
    is_closed_ = has_ended_ = true;
    news_.raise();
    changed_.notify_all();
  }

 private:
  static constexpr size_t capacity = 4;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  EventFlag news_;
  std::deque<T> items_;
  std::exception_ptr failure_;
  bool has_ended_ = false;
  bool is_closed_ = false;
  bool is_in_use_ = false;  // The taker has an item, and has not come back for another.
  bool has_lost_items_ = false;
};

}  // namespace swell
