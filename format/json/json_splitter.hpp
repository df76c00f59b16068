// Finds the rows of JSON that does not give each a line: the values of an array, or objects over
// several lines. It follows only strings and brackets, and leaves the rest to the parser.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "format/text/row_splitter.hpp"

namespace swell {

class JsonBrackets {
 public:
  // Between rows: how many of the bytes come before the next.
  size_t skip_gap(std::string_view bytes);
  // Where the row at the start of `bytes` ends. If that is not known yet, call again with the same
  // bytes and more.
  std::optional<size_t> find_end(std::string_view bytes);

  bool in_row() const { return scanned_ > 0; }
  void end_row();
  // At the end of the input. True if an array was left open.
  bool close_array() { return std::exchange(in_array_, false); }

 private:
  bool in_array_ = false;
  size_t scanned_ = 0;
  bool in_string_ = false;
  std::string open_;  // The brackets that are open, the outermost first.
};

class SpreadJsonSplitter final : public RowSplitter {
 public:
  using RowSplitter::RowSplitter;

 private:
  std::optional<Row> next_row(std::string_view bytes, bool at_end) override;

  JsonBrackets brackets_;
};

// In each of these, `text` is the start of an input.
bool starts_array_of_rows(std::string_view text);
bool leaves_object_open(std::string_view text);
// `lines` are the first whole ones of `text`.
bool is_spread_json(std::string_view text, std::string_view lines);

}  // namespace swell
