// Cuts a stream of bytes into rows and counts its lines. It resumes where it left off, so neither
// the rows nor the time taken depend on how the bytes arrive. A row ends at LF or CRLF, unless a
// format overrides next_row().
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "data/limits.hpp"
#include "format/text/dialect.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

inline constexpr uint64_t lines_in_a_suspect_quote = 100;

// How far the lines of a split have been counted, between two rows.
struct LineCount {
  uint64_t lines = 0;
  bool after_cr = false;

  void save(ByteWriter& out) const {
    out.put(lines);
    out.put(after_cr);
  }
  static LineCount load(ByteReader& in) { return {in.get<uint64_t>(), in.get<bool>()}; }
};

class RowSplitter {
 public:
  struct Row {
    std::string_view text;  // Without its line end.
    size_t bytes;           // The length with its line end.
  };

  RowSplitter(const Dialect& dialect, uint64_t first_line)
      : lines_ended_(first_line - 1),
        skip_lines_(dialect.skip_lines),
        comment_(dialect.comment),
        cr_ends_lines_(dialect.cr_ends_lines),
        line_(first_line) {}
  virtual ~RowSplitter() = default;

  // The row at the start of `bytes`, which may be blank. If that is not whole yet, call again with
  // the same bytes and more. A line that is skipped is a blank row. Throws LongRow, and BadRow if
  // the input is `at_end` in the middle of what encloses the rows.
  std::optional<Row> next(std::string_view bytes, bool at_end) {
    if (scanned_ == 0) line_ = lines_ended_ + 1;
    if (!bytes.empty() && std::exchange(after_cr_, false) && bytes[0] == '\n') return Row{{}, 1};
    const bool is_comment = comment_ && undivided_ == 0 && bytes.starts_with(*comment_);
    return line_ <= skip_lines_ || is_comment ? skip_line(bytes, at_end) : next_row(bytes, at_end);
  }

  // Where the row that was last given or looked for begins, from 1.
  uint64_t line() const { return line_; }
  uint64_t next_line() const { return lines_ended_ + 1; }

  // Takes the last row to have been only its first line. The next call has the bytes after that.
  void go_on_from_next_line() { go_on_after(line_); }
  // Takes the last row, a line of `length` bytes, to be several. The next call has its bytes again.
  // False if the format cannot divide it.
  virtual bool divide_line(size_t /*length*/) { return false; }
  // Counts the lines of the rows given so far. It does not say where they end in a divided line.
  LineCount count() const { return {scanned_ == 0 ? lines_ended_ : line_ - 1, after_cr_}; }
  bool is_within_line() const { return undivided_ > 0; }
  // The next call has the bytes that came after those rows.
  void go_on_from(LineCount count) {
    go_on_after(count.lines);
    after_cr_ = count.after_cr;
  }

  // The line ends that the row in progress holds within quotes.
  uint64_t lines_in_quotes() const { return in_quotes_ ? lines_ended_ + 1 - line_ : 0; }

 protected:
  // As next(), once past the lines that are skipped.
  virtual std::optional<Row> next_row(std::string_view bytes, bool at_end);
  // The row whose line end is at `end`. That is the size of `bytes` if none has been found.
  std::optional<Row> row_ending_at(size_t end, std::string_view bytes, bool at_end);
  [[noreturn]] static void refuse_length(const char* hint);
  // Forgets the row in progress. The next row starts on the line after this one.
  void go_on_after(uint64_t line) {
    lines_ended_ = line;
    after_cr_ = in_quotes_ = false;
    scanned_ = 0;
  }

  uint64_t lines_ended_;
  size_t scanned_ = 0;      // The bytes of the row in progress that are known to hold no end.
  bool in_quotes_ = false;  // A quote is open after those bytes.
  size_t undivided_ = 0;    // What is left of a line that holds several rows.

 private:
  std::optional<Row> skip_line(std::string_view bytes, bool at_end);

  uint64_t skip_lines_;
  std::optional<char> comment_;
  bool cr_ends_lines_;
  uint64_t line_;
  bool after_cr_ = false;  // The last row ended in CR, so an LF now ends no further line.
};

// Inline, since the splitters of the formats call it for every row.
inline std::optional<RowSplitter::Row> RowSplitter::row_ending_at(size_t end,
                                                                  std::string_view bytes,
                                                                  bool at_end) {
  if (bytes.empty()) return std::nullopt;
  scanned_ = end;
  std::string_view text = bytes.substr(0, end);
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (text.size() > max_row_bytes)
    refuse_length(in_quotes_ ? R"(; is a quote never closed? If quotes are text, set "quote": "")"
                             : "");
  const bool ended = end < bytes.size();
  if (!ended && !at_end) return std::nullopt;

  after_cr_ = ended && bytes[end] == '\r';
  ++lines_ended_;
  scanned_ = 0;
  in_quotes_ = false;
  return Row{text, end + (ended ? 1 : 0)};
}

}  // namespace swell
