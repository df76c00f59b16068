#include "format/text/split_framer.hpp"

#include <utility>

#include "data/limits.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

constexpr size_t bytes_kept_of_a_cut_row = 4096;

}  // namespace

SplitFramer::SplitFramer(SplitMerger& merger, const Split& split)
    : merger_(merger),
      split_(std::make_shared<SplitState>(SplitState{split.name, split.is_generation})),
      decoder_(merger.options_.encoding) {}

void SplitFramer::add(std::string_view bytes) { add_text(decoder_.decode(bytes, false)); }

void SplitFramer::end() {
  add_text(decoder_.decode({}, true));
  pass_on(true);
}

std::string SplitFramer::save() const {
  ByteWriter out;
  decoder_.save(out);
  out.put_text(head_);
  (splitter_ ? splitter_->count() : LineCount()).save(out);
  out.put_text(held_);
  out.put(skipping_);
  return out.text();
}

void SplitFramer::restore(const std::string& saved) {
  ByteReader in(saved);
  decoder_.load(in);
  held_ = in.get_text();
  const LineCount count = LineCount::load(in);
  if (!held_.empty() && (start(false) || start(true))) {
    merger_.is_repeating_ = true;
    if (!split_->dialect->spread) pass_on(false);
    merger_.is_repeating_ = false;
    splitter_ = split_->dialect->format->make_splitter(*split_->dialect, count.lines + 1);
    if (split_->dialect->spread && trim(head_).starts_with('[')) splitter_->next("[", false);
    splitter_->go_on_from(count);
  }
  held_ = in.get_text();
  skipping_ = in.get<bool>();
}

void SplitFramer::add_text(std::string_view bytes) {
  if (skipping_) {
    const size_t end = bytes.find('\n');
    skipping_ = end == std::string_view::npos;
    bytes.remove_prefix(skipping_ ? bytes.size() : end + 1);
  }
  held_ += bytes;
  pass_on(false);
}

// True once the dialect is known.
bool SplitFramer::start(bool at_end) {
  if (!merger_.formats_.known() && !find_format(at_end)) return false;

  const RowFormat& format = *merger_.formats_.known();
  Probe probe(held_, at_end, merger_.options_);
  if (!format.can_tell_dialect(probe, /*sampling=*/false) || trim(held_).empty()) return false;
  // How much of a client's text has come is a matter of chance.
  if (!split_->is_generation) probe.shorten();
  std::optional<Dialect>& dialect = split_->dialect;
  if (merger_.dialect_ && format.traits().shares_dialect) {
    dialect = merger_.dialect_;
    dialect->skip_lines = merger_.options_.skip_lines.value_or(0);
  } else {
    dialect = format.dialect_of(probe, merger_.options_);
  }
  if (merger_.options_.is_resumable)
    head_.assign(std::as_const(held_).data(), std::to_address(probe.lines().end()));
  if (!merger_.dialect_) {
    merger_.dialect_ = dialect;
    merger_.head_ = head_;
  }
  splitter_ = format.make_splitter(*dialect, 1);
  return true;
}

bool SplitFramer::find_format(bool at_end) {
  std::string_view text = Probe(held_, at_end, merger_.options_).text();
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (trim(held_).empty() && held_.size() > bytes_kept_of_a_cut_row) held_.clear();
  if (text.empty()) return false;
  const RowFormat& format = merger_.formats_.best_for(text);
  // A word on its own, such as a health check's, must not choose the format of all that follows.
  if (format.resemblance(text) < Resemblance::likely && text.size() < bytes_kept_of_a_cut_row) {
    if (at_end)
      merger_.put(split_, 1, std::exchange(held_, {}), "it came before the format was known");
    return false;
  }
  merger_.formats_.settle(format);
  return true;
}

void SplitFramer::pass_on(bool at_end) {
  if (!splitter_ && !start(at_end)) return;
  size_t begin = 0;
  size_t end = 0;
  uint64_t line = 0;
  std::string fault;
  try {
    while (const auto row = splitter_->next(std::string_view(held_).substr(end), at_end)) {
      // A segment starts with no blank line, which might be the second half of a line end.
      if (begin == end) line = splitter_->line();
      if (begin == end && row->text.empty()) begin += row->bytes;
      end += row->bytes;
      if (!split_->dialect->spread) continue;
      // The reader is to see none of the brackets around the rows.
      merger_.put(split_, line, row->text);
      begin = end;
    }
  } catch (const LongRow& error) {
    fault = error.what();
  } catch (const BadRow& error) {
    merger_.put(split_, splitter_->line(), "[", error.what());
  }
  merger_.put(split_, line, std::string_view(held_).substr(begin, end - begin));
  held_.erase(0, end);
  if (held_.empty() && held_.capacity() > size_t{1} << 20) held_.shrink_to_fit();
  if (splitter_->lines_in_quotes() >= lines_in_a_suspect_quote &&
      std::exchange(warned_of_line_, splitter_->line()) != splitter_->line()) {
    log_warning(
        "{}, line {}: a quote is still open, so the lines after it are held back until it closes",
        split_->name, splitter_->line());
  }
  if (fault.empty() || cut_at_stray_quote()) return;
  // The row may have ended in the very bytes that took it past the limit.
  const std::string rest = held_.substr(max_row_bytes);
  cut(fault);
  add_text(rest);
}

// The lines that an open quote has swallowed are most likely good rows.
bool SplitFramer::cut_at_stray_quote() {
  if (splitter_->lines_in_quotes() == 0) return false;
  const size_t end = find_any(held_, 0, {'\r', '\n'});
  merger_.put(split_, splitter_->line(),
              std::string_view(held_).substr(0, std::min(end, bytes_kept_of_a_cut_row)),
              "a quote is never closed");
  held_.erase(0, next_line(held_));
  splitter_->go_on_from_next_line();
  pass_on(false);
  return true;
}

void SplitFramer::cut(const std::string& reason) {
  if (!splitter_) add_text(decoder_.decode({}, true));
  if (!splitter_) start(true);
  if (!splitter_) return;
  while (cut_at_stray_quote()) continue;
  if (trim(held_).empty()) return;
  merger_.put(split_, splitter_->line(), std::string_view(held_).substr(0, bytes_kept_of_a_cut_row),
              reason);
  splitter_ = split_->dialect->format->make_splitter(*split_->dialect, splitter_->line() + 1);
  std::string().swap(held_);
  skipping_ = true;
}

}  // namespace swell
