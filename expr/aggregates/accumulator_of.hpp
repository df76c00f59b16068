// Makes most of an Accumulator from the state of one group.
//
// A State has merge(const State&). The members of a plain one are words with no gap between them,
// and are saved as they lie: their order is a part of the checkpoint format. Any other also has
// heap_bytes(), save(ByteWriter&) and load(ByteReader&). If making its result takes much memory,
// its `result_shares` says how many times its own. If it holds only one value, it says `is_small`.
#pragma once

#include <deque>

#include "data/column_builder.hpp"
#include "data/column_draft.hpp"
#include "data/growing_array.hpp"
#include "expr/aggregates/accumulator.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

template <class State>
class AccumulatorOf : public Accumulator {
 public:
  explicit AccumulatorOf(State blank = {}) : blank_(std::move(blank)) {}
  AccumulatorOf(const AccumulatorOf& other) : blank_(other.blank_), states_(other.states_) {
    // A copy of a state may have less room to spare.
    if constexpr (!is_plain) {
      for (const State& state : states_) heap_bytes_ += state.heap_bytes();
    }
  }

  size_t bytes() const override {
    if constexpr (is_plain) {
      return block_cost(sizeof *this) + states_.bytes();
    } else {
      constexpr size_t first_blocks = 1024;  // The first allocations: this object and its deque.
      return first_blocks + states_.size() * sizeof(State) * 17 / 16 + heap_bytes_ + result_bytes_;
    }
  }
  bool has_small_states() const override {
    return (is_plain && sizeof(State) <= 128) || requires { State::is_small; };
  }
  void resize(size_t groups) override { states_.resize(groups, blank_); }
  void clear(uint32_t group) override {
    change(group, [this](State& state) { std::exchange(state, blank_); });
  }

  void merge(Ids groups, const Accumulator& other, Ids from) override {
    const auto& theirs = static_cast<const AccumulatorOf&>(other).states_;
    for (size_t i = 0; i < groups.size(); ++i)
      change(groups[i], [&](State& state) { state.merge(theirs[from[i]]); });
  }

  Column save(Ids groups, Arena& arena) const override {
    if constexpr (is_plain) {
      return build_column<Text>(Layout::text, groups.size(), arena, [&](size_t i) {
        return std::optional(
            Text(reinterpret_cast<const char*>(&states_[groups[i]]), sizeof(State)));
      });
    } else {
      ColumnDraft saved(Layout::text);
      for (const uint32_t group : groups) {
        ByteWriter out;
        states_[group].save(out);
        saved.append(Text(reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()));
      }
      return saved.copy_to(arena);
    }
  }

  void absorb(Ids groups, const Column& saved, Selection rows) override {
    for (size_t i = 0; i < groups.size(); ++i) {
      ByteReader in(std::as_bytes(std::span(saved.text(rows[i]))));
      State theirs = blank_;
      if constexpr (is_plain) {
        std::memcpy(&theirs, in.take(sizeof theirs).data(), sizeof theirs);
      } else {
        theirs.load(in);
      }
      change(groups[i], [&](State& state) { state.merge(theirs); });
    }
  }

 protected:
  size_t groups() const { return states_.size(); }
  const State& state_of(uint32_t group) const { return states_[group]; }

  void change(uint32_t group, auto how) {
    State& state = states_[group];
    if constexpr (!is_plain) heap_bytes_ -= state.heap_bytes();
    how(state);
    if constexpr (!is_plain) heap_bytes_ += state.heap_bytes();
    if constexpr (requires { State::result_shares; }) {
      // Room is counted for the result of the largest state, for as long as it is that.
      const size_t needed = State::result_shares * state.heap_bytes();
      if (needed > result_bytes_) largest_ = group;
      if (group == largest_) result_bytes_ = needed;
    }
  }

 private:
  static constexpr bool is_plain = std::is_trivially_copyable_v<State>;

  State blank_;
  // Neither needs room for a second copy when it grows.
  std::conditional_t<is_plain, GrowingArray<State>, std::deque<State>> states_;
  size_t heap_bytes_ = 0;
  uint32_t largest_ = 0;
  size_t result_bytes_ = 0;
};

}  // namespace swell
