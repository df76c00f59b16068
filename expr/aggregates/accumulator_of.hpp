// Makes most of an Accumulator from the state of one group.
//
// A State has merge(const State&). One that is not plain bytes also has heap_bytes(),
// save(ByteWriter&) and load(ByteReader&).
#pragma once

#include "data/column_builder.hpp"
#include "expr/aggregates/accumulator.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

template <class State>
class AccumulatorOf : public Accumulator {
 public:
  explicit AccumulatorOf(State blank = {}) : blank_(std::move(blank)) {}

  size_t bytes() const override { return states_.size() * sizeof(State) + heap_bytes_; }
  void resize(size_t groups) override { states_.resize(groups, blank_); }
  void clear(uint32_t group) override {
    change(group, [this](State& state) { std::exchange(state, blank_); });
  }

  void merge(Ids groups, const Accumulator& other, Ids from) override {
    const State* theirs = static_cast<const AccumulatorOf&>(other).states_.data();
    for (size_t i = 0; i < groups.size(); ++i)
      change(groups[i], [&](State& state) { state.merge(theirs[from[i]]); });
  }

  Column save(Ids groups, Arena& arena) const override {
    ByteWriter out;
    std::vector<size_t> ends{0};
    for (const uint32_t group : groups) {
      if constexpr (is_plain) {
        out.put_bytes(std::as_bytes(std::span(&states_[group], 1)));
      } else {
        states_[group].save(out);
      }
      ends.push_back(out.bytes().size());
    }
    const std::string_view all(reinterpret_cast<const char*>(out.bytes().data()), ends.back());
    return build_column<std::string_view>(Layout::text, groups.size(), arena, [&](size_t i) {
      return std::optional(all.substr(ends[i], ends[i + 1] - ends[i]));
    });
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
  }

 private:
  static constexpr bool is_plain = std::is_trivially_copyable_v<State>;

  State blank_;
  std::vector<State> states_;
  size_t heap_bytes_ = 0;
};

}  // namespace swell
