// The rows that a source skips: counts them, warns of the first, and makes a stream of them all.
#pragma once

#include "format/cell/batch_builder.hpp"
#include "transport/core/counter.hpp"

namespace swell {

class BadRows {
 public:
  explicit BadRows(std::string source);

  static Schema schema();

  struct Row {
    std::string_view input;  // The name of the row's split.
    bool several;            // The source may have other splits, so an error must name this one.
    uint64_t line;
    std::string_view text;

    std::string place() const { return std::string(input) + ", line " + std::to_string(line); }
  };

  void add(const Row& row, const std::string& error);
  bool empty() const { return builder_.empty(); }
  bool full() const { return builder_.full(); }
  Batch finish() { return builder_.finish(); }

  // Any thread may ask.
  uint64_t count() const { return count_.get(); }

 private:
  std::string source_;
  BatchBuilder builder_;
  Counter count_;
};

}  // namespace swell
