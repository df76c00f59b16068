#include "operators/input/probe.hpp"

#include "data/limits.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/csv_dialect.hpp"
#include "operators/input/input_error.hpp"
#include "operators/input/json_splitter.hpp"

namespace swell {
namespace {

constexpr size_t probe_rows = 200;
constexpr size_t probe_bytes = size_t{1} << 20;

}  // namespace

Probe::Probe(std::string_view text, bool all, TextFormat format, const TextOptions& options)
    : format_(format), options_(options), text_(text) {
  for (uint64_t left = options.skip_lines.value_or(0); left > 0 && !text_.empty(); --left)
    text_.remove_prefix(std::min(next_line(text_), text_.size()));
  if (text.size() - text_.size() > max_row_bytes - probe_bytes)
    throw InputError("the lines to skip are past the limit of 15 MiB", "skip_lines");
  all_skipped_ = all && !text.empty() && text_.empty();

  const bool ended = all && text_.size() <= probe_bytes;
  text_ = text_.substr(0, probe_bytes);
  for (size_t end = 0; rows_ < probe_rows && (end = next_line(text_, lines_end_)) != text_.npos;
       lines_end_ = end) {
    if (!trim(text_.substr(lines_end_, end - lines_end_)).empty() && rows_++ == 0)
      first_row_end_ = end;
  }
  full_ = all || rows_ == probe_rows || text_.size() == probe_bytes;
  if (rows_ == 0 || (ended && rows_ < probe_rows)) lines_end_ = text_.size();
}

bool Probe::can_tell(bool sampling) const {
  if (format_ == TextFormat::jsonl) return full_ || rows_ > 0 || starts_array_of_rows(text_);
  return full_ || rows_ >= (sampling && options_.header != false ? 2 : 1);
}

bool Probe::is_sure(bool sampling) {
  const std::string_view first = text_.substr(0, first_row_end_);
  if (format_ == TextFormat::jsonl)
    return full_ || starts_array_of_rows(text_) || !leaves_object_open(first);
  if (sampling || rows_ == 0 ||
      (options_.header != false && !names_listed_columns(first, options_)))
    return full_;
  shorten();
  return true;
}

void Probe::shorten() {
  if (rows_ > 0) lines_end_ = first_row_end_;
}

Dialect Probe::dialect() const {
  const std::string_view lines = text_.substr(0, lines_end_);
  Dialect dialect = format_ == TextFormat::csv
                        ? find_csv_dialect(lines, options_)
                        : Dialect{.format = format_, .spread = is_spread_json(text_, lines)};
  dialect.skip_lines += options_.skip_lines.value_or(0);
  dialect.all_skipped = all_skipped_;
  return dialect;
}

}  // namespace swell
