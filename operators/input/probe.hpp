// Finds an input's dialect from the first of its lines. The result depends on those alone, and not
// on how many more have come.
#pragma once

#include <string_view>

#include "operators/input/dialect.hpp"
#include "operators/input/text_options.hpp"

namespace swell {

class Probe {
 public:
  // `text` is the start of the input, and `all` says that nothing follows it. Both arguments must
  // outlive this.
  Probe(std::string_view text, bool all, TextFormat format, const TextOptions& options);

  // It has the first row, and with `sampling` the first that can be data.
  bool can_tell(bool sampling) const;
  // No more text could change the result. Unless `sampling`, it leaves out the lines after a header
  // that the query has confirmed, so that a live input need not wait for them.
  bool is_sure(bool sampling);
  // Leaves out all but the first row.
  void shorten();

  // After the lines that the query skips.
  std::string_view text() const { return text_; }
  Dialect dialect() const;

 private:
  TextFormat format_;
  const TextOptions& options_;
  std::string_view text_;
  bool all_skipped_ = false;
  bool full_;
  size_t first_row_end_ = 0;
  size_t lines_end_ = 0;
  size_t rows_ = 0;  // Whole lines that are not blank.
};

}  // namespace swell
