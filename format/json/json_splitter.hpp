// Finds the rows of JSON. Where lines do not tell them apart, it follows only strings and brackets,
// and leaves the rest to the parser.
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

// A row is a line, unless the parser finds several objects on it.
class JsonLineSplitter final : public RowSplitter {
 public:
  using RowSplitter::RowSplitter;

  bool divide_line(size_t length) override;

 private:
  std::optional<Row> next_row(std::string_view bytes, bool at_end) override;
  Row next_piece(std::string_view line);

  bool gave_piece_ = false;  // The last row was part of a line.
};

// The values of an array, or objects over several lines.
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
// The first line is not whole yet, and already has a second object.
bool has_joined_objects(std::string_view text);
bool looks_like_json(std::string_view text);
// `lines` are the first whole ones of `text`.
bool is_spread_json(std::string_view text, std::string_view lines);

}  // namespace swell
