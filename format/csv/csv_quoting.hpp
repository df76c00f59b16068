// How the cells of CSV are quoted. What the query does not say is settled at the first row that
// depends on it, however far into the split that is, from that row and the lines after it.
#pragma once

#include <optional>
#include <string_view>

#include "format/text/dialect.hpp"

namespace swell {

// The splitter and the cells of one input share this.
struct CsvQuoting {
  // Stands for no quote, since outside quotes a row holds no line end.
  static constexpr char none = '\n';

  char quote = '"';
  std::optional<char> escape = {};  // Besides a doubled quote, which is always one.
  bool knows_quote = true;
  bool knows_escape = true;
  bool doubts_lines = false;
  Guess guess = {};

  // `rows` starts with a row that opens a quote. `all` says that nothing follows it.
  void settle_quote(std::string_view rows, bool all, char delimiter);
  // The same, for a row in which a backslash stands before a closing quote.
  void settle_escape(std::string_view rows, bool all, char delimiter);

  // Makes a guess of it if the lines of one row could as well be rows themselves.
  void doubt_lines_of(std::string_view row, char delimiter);

  // True if the quote at `at`, which is inside a quoted cell, follows an odd number of escapes.
  bool is_escaped(std::string_view row, size_t at) const {
    return escape && (at - row.find_last_not_of(*escape, at - 1)) % 2 == 0;
  }
};

}  // namespace swell
