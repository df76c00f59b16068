// All the accumulators of an operator, and which columns of its batches each one reads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/growing_array.hpp"
#include "expr/aggregates/accumulator.hpp"

namespace swell {

class States {
 public:
  // A column that is read as SQL's FILTER: only the rows where it is true are added.
  enum class Filter : bool { none, follows };
  struct Use {
    std::string text;  // As written, for messages.
    size_t first_column;
    size_t columns;
    Filter filter = Filter::none;
    std::string signature = {};  // Says which saved states are its own.
  };

  States() = default;
  States(const States& other);
  States(States&&) = default;
  States& operator=(States&&) = default;

  void push_back(AccumulatorPtr accumulator, Use use);
  size_t count() const { return all_.size(); }
  const std::string& signature(size_t index) const { return all_[index].use->signature; }
  Accumulator& operator[](size_t index) { return *all_[index].accumulator; }
  const Accumulator& operator[](size_t index) const { return *all_[index].accumulator; }

  // These are the calls of each accumulator.
  size_t bytes() const {
    size_t bytes = 0;
    for (const Entry& each : all_) bytes += each.accumulator->bytes();
    return bytes;
  }
  void resize(size_t groups) {
    for (const Entry& each : all_) each.accumulator->resize(groups);
  }
  void clear(uint32_t group) {
    for (const Entry& each : all_) each.accumulator->clear(group);
  }
  void add(Ids groups, const Batch& rows, const EventTime* times);
  void retract(Ids groups, const Batch& rows, const EventTime* times);
  void merge(Ids groups, const States& other, Ids from) {
    for (size_t i = 0; i < all_.size(); ++i) (*this)[i].merge(groups, other[i], from);
  }
  // Each takes a column for each accumulator.
  void save(Ids groups, Arena& arena, std::vector<Column>& columns) const {
    for (const Entry& each : all_) columns.push_back(each.accumulator->save(groups, arena));
  }
  void absorb(Ids groups, std::span<const Column> saved, Selection rows) {
    for (size_t i = 0; i < all_.size(); ++i) (*this)[i].absorb(groups, saved[i], rows);
  }

  // Throws RowError.
  Column results(size_t index, Ids groups, Arena& arena) const;

 private:
  struct Entry {
    AccumulatorPtr accumulator;
    std::shared_ptr<const Use> use;  // There may be a great many copies.
  };

  std::vector<Entry> all_;
};

// States whose groups come and go. A group here is called a slot.
class Slots {
 public:
  explicit Slots(States blank) : states_(std::move(blank)) {}

  States& states() { return states_; }
  size_t bytes() const { return states_.bytes() + free_.bytes(); }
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
  GrowingArray<uint32_t> free_;
};

}  // namespace swell
