// The running state of aggregate functions, for many groups at once. A group's state can be merged
// into another's, and saved as bytes, which is how it crosses the network.
#pragma once

#include <memory>
#include <vector>

#include "data/event_time.hpp"
#include "operators/state/row_store.hpp"

namespace swell {

class Accumulator {
 public:
  virtual ~Accumulator() = default;
  virtual std::unique_ptr<Accumulator> clone() const = 0;
  virtual DataType result_type() const = 0;
  virtual size_t bytes() const = 0;

  // New groups have seen no row.
  virtual void resize(size_t groups) = 0;
  virtual void clear(uint32_t group) = 0;

  // Each row goes to the group at its own place in `groups`. `times` is null if there are none.
  virtual void add(Ids groups, const Batch& rows, const EventTime* times) = 0;
  // `other` is a clone, or this. Its rows count as having come later.
  virtual void merge(Ids groups, const Accumulator& other, Ids from) = 0;

  // Throws RowError.
  virtual Column results(Ids groups, Arena& arena) const = 0;

  // A text column, which absorb() merges into other groups. That throws Malformed.
  virtual Column save(Ids groups, Arena& arena) const = 0;
  virtual void absorb(Ids groups, const Column& saved, Selection rows) = 0;
};

// An aggregate may be split in two, with an exchange between.
enum class Phase {
  whole,
  partial,  // Takes rows, and gives saved states.
  final,    // Takes saved states, and gives results.
};

// All the aggregates of an operator. The calls are those of each.
class States {
 public:
  States() = default;
  States(const States& other) {
    for (const auto& each : other.all_) push_back(each->clone());
  }
  States(States&&) = default;
  States& operator=(States&&) = default;

  void push_back(std::unique_ptr<Accumulator> accumulator) {
    all_.push_back(std::move(accumulator));
  }
  size_t count() const { return all_.size(); }
  Accumulator& operator[](size_t index) { return *all_[index]; }
  const Accumulator& operator[](size_t index) const { return *all_[index]; }

  size_t bytes() const {
    size_t bytes = 0;
    for (const auto& each : all_) bytes += each->bytes();
    return bytes;
  }
  void resize(size_t groups) {
    for (const auto& each : all_) each->resize(groups);
  }
  void clear(uint32_t group) {
    for (const auto& each : all_) each->clear(group);
  }
  void add(Ids groups, const Batch& rows, const EventTime* times) {
    for (const auto& each : all_) each->add(groups, rows, times);
  }
  void merge(Ids groups, const States& other, Ids from) {
    for (size_t i = 0; i < all_.size(); ++i) all_[i]->merge(groups, other[i], from);
  }

 private:
  std::vector<std::unique_ptr<Accumulator>> all_;
};

// States whose groups come and go. A group here is called a slot.
class Slots {
 public:
  explicit Slots(States blank) : states_(std::move(blank)) {}

  States& states() { return states_; }
  size_t bytes() const { return states_.bytes(); }
  // Past the greatest that has been taken.
  uint32_t end() const { return end_; }

  uint32_t take() {
    if (free_.empty()) {
      states_.resize(end_ + 1);
      return end_++;
    }
    const uint32_t slot = free_.back();
    free_.pop_back();
    return slot;
  }

  void give_back(uint32_t slot) {
    states_.clear(slot);
    free_.push_back(slot);
  }

 private:
  States states_;
  uint32_t end_ = 0;
  std::vector<uint32_t> free_;
};

}  // namespace swell
