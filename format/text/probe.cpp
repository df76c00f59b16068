#include "format/text/probe.hpp"

#include "data/limits.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"

namespace swell {
namespace {

constexpr size_t probe_rows = 200;
constexpr size_t probe_bytes = size_t{1} << 20;

}  // namespace

Probe::Probe(std::string_view text, bool all, const ReadOptions& options) : text_(text) {
  for (uint64_t left = options.skip_lines.value_or(0); left > 0 && !text_.empty(); --left)
    text_.remove_prefix(std::min(next_line(text_), text_.size()));
  if (text.size() - text_.size() > max_row_bytes - probe_bytes)
    throw InputError("the lines to skip are past the limit of 15 MiB", "skip_lines");
  all_skipped_ = all && !text.empty() && text_.empty();

  const bool ended = all && text_.size() <= probe_bytes;
  text_ = text_.substr(0, probe_bytes);
  for (size_t end = 0; rows_ < probe_rows && (end = next_line(text_, lines_end_)) != text_.npos;
       lines_end_ = end) {
    const std::string_view line = text_.substr(lines_end_, end - lines_end_);
    if (!trim(line).empty() && line[0] != options.comment_mark() && rows_++ == 0)
      first_row_end_ = end;
  }
  full_ = all || rows_ == probe_rows || text_.size() == probe_bytes;
  if (rows_ == 0 || (ended && rows_ < probe_rows)) lines_end_ = text_.size();
}

void Probe::shorten() {
  if (rows_ > 0) lines_end_ = first_row_end_;
}

}  // namespace swell
