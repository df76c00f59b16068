#include "operators/input/row_splitter.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/data/limits.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/input_error.hpp"

namespace swell {
namespace {

bool starts_cell(std::string_view row, size_t at) {
  while (at > 0 && row[at - 1] == ' ') --at;
  return at == 0 || row[at - 1] == ',';
}

}  // namespace

std::optional<RowSplitter::Row> RowSplitter::next(std::string_view bytes, bool at_end) {
  if (scanned_ == 0) line_ = lines_ended_ + 1;
  if (bytes.empty()) return std::nullopt;
  if (std::exchange(after_cr_, false) && bytes[0] == '\n') return Row{{}, 1};

  scanned_ = format_ == TextFormat::csv ? find_csv_end(bytes)
                                        : std::min(bytes.find('\n', scanned_), bytes.size());
  std::string_view text = bytes.substr(0, scanned_);
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (text.size() > max_row_bytes) {
    throw LongRow(fmt::format("the row is longer than the limit of {} MiB{}", max_row_bytes >> 20,
                              in_quotes_ ? "; is a quote never closed?" : ""));
  }
  const bool ended = scanned_ < bytes.size();
  if (!ended && !at_end) return std::nullopt;

  const Row row{text, scanned_ + (ended ? 1 : 0)};
  after_cr_ = ended && bytes[scanned_] == '\r';
  ++lines_ended_;
  scanned_ = after_quotes_ = 0;
  in_quotes_ = false;
  return row;
}

size_t RowSplitter::find_csv_end(std::string_view bytes) {
  for (size_t at = scanned_;; ++at) {
    at = find_any<'"', '\n', '\r'>(bytes, at);
    if (at == bytes.size()) return at;
    if (bytes[at] != '"') {
      if (!in_quotes_) return at;
      if (bytes[at] == '\r' || bytes[at - 1] != '\r') ++lines_ended_;
    } else if (in_quotes_) {
      in_quotes_ = false;
      after_quotes_ = at + 1;
    } else {
      // A doubled quote closes and opens again. One in the middle of a bare cell is just text.
      in_quotes_ = at == after_quotes_ || starts_cell(bytes, at);
    }
  }
}

}  // namespace swell
