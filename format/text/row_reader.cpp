#include "format/text/row_reader.hpp"

#include "data/suggestion.hpp"
#include "format/bytes/input_error.hpp"
#include "format/text/detection.hpp"
#include "format/text/probe.hpp"

namespace swell {
namespace {

// The limits on the wait for a live input's sample.
constexpr std::chrono::milliseconds longest_pause{200};
constexpr std::chrono::seconds longest_sample{1};

}  // namespace

RowReader::RowReader(PullConnector& stream, SplitMerger* merger, const ReadOptions& options,
                     const FormatChoice& formats, bool sampling)
    : stream_(stream),
      merger_(merger),
      options_(options),
      formats_(formats),
      decoded_(stream, options.encoding, /*already_text=*/merger != nullptr),
      buffer_(decoded_, sampling),
      sampling_(sampling) {
  while (sampling && !find_dialect()) fill(never);
}

bool RowReader::fill(Instant deadline) {
  if (!buffer_.fill(deadline)) return false;
  if (deadline == never) sample_ends_ = never;
  if (sampling_ || !dialect_) last_arrival_ = Clock::now();
  return true;
}

bool RowReader::fill_soon() {
  if (stream_.seekable()) return fill(never);
  if (sample_ends_ == never) sample_ends_ = Clock::now() + longest_sample;
  return Clock::now() < sample_ends_ && fill(std::min(sample_ends_, last_arrival_ + longest_pause));
}

bool RowReader::find_dialect() {
  if (dialect_) return true;
  if (merger_) {
    dialect_ = merger_->dialect();
    if (!dialect_ && end())
      dialect_ =
          formats_.known_or_assumed().dialect_of(Probe({}, /*all=*/true, options_), options_);
  } else {
    dialect_ = probe();
  }
  if (dialect_) begin_rows();
  return dialect_.has_value();
}

std::optional<Dialect> RowReader::probe() {
  for (;;) {
    const bool all = end().has_value();
    auto detected = detect(buffer_.unread(), all, formats_);
    if (!detected) return std::nullopt;
    mark_bytes_ = detected->mark_bytes;
    const std::string_view text = buffer_.unread().substr(mark_bytes_);
    if (options_.skip_lines > 0)
      detected = detect(Probe(text, all, options_).text(), all, formats_);
    if (!detected) return std::nullopt;
    const RowFormat& format = *detected->format;
    Probe probe(text, all, options_);
    if (!format.can_tell_dialect(probe, sampling_)) return std::nullopt;
    // A fill that fails leaves the text where it is, since none has been consumed.
    if (format.settle_dialect(probe, sampling_, options_) || !fill_soon())
      return format.dialect_of(probe, options_);
  }
}

void RowReader::begin_rows() {
  splitter_ = dialect_->format->make_splitter(*dialect_, 1);
  buffer_.consume(mark_bytes_);
  if (dialect_->format->traits().may_be_windows_text && !merger_ && !options_.encoding &&
      !decoded_.transcoder() && mark_bytes_ == 0)
    windows_text_.emplace();
}

std::optional<std::string_view> RowReader::take() {
  if (merger_) return take_merged();
  const auto row = take_within(buffer_.unread(), end() == EndReason::complete);
  return row && windows_text_ ? windows_text_->convert(*row) : row;
}

std::optional<std::string_view> RowReader::take_within(std::string_view bytes, bool at_end) {
  text_ = {};
  const auto row = splitter_->next(bytes, at_end);
  if (!row) return std::nullopt;
  buffer_.consume(row->bytes);
  return text_ = row->text;
}

std::optional<std::string_view> RowReader::take_merged() {
  auto& segments = merger_->segments();
  if (buffer_.unread().empty()) return std::nullopt;
  if (segments_begun_ == 0 || segments[segments_begun_ - 1].end == position()) {
    for (; !sampling_ && segments_begun_ > 0; --segments_begun_) segments.pop_front();
    const SplitMerger::Segment& next = segments[segments_begun_++];
    split_ = next.split;
    // A split that ended before its format was known has one bad row, and no dialect.
    const Dialect& dialect = split_->dialect ? *split_->dialect : *dialect_;
    splitter_ = dialect.format->make_splitter(dialect, next.line);
  }
  const SplitMerger::Segment& segment = segments[segments_begun_ - 1];
  const std::string_view bytes = buffer_.unread().substr(0, segment.end - position());
  const bool whole = position() + bytes.size() == segment.end;
  if (segment.fault.empty() && !split_->dialect->spread) return take_within(bytes, whole);
  if (!whole) return std::nullopt;
  text_ = bytes;
  buffer_.consume(bytes.size());
  if (segment.fault.empty()) return text_;
  throw BadRow(segment.fault + ": " + quote(bytes));
}

void RowReader::keep_first_line() {
  const size_t next = next_line(text_);
  if (next == text_.npos) return;
  buffer_.put_back(static_cast<size_t>(buffer_.unread().data() - text_.data()) - next);
  text_ = text_.substr(0, text_.find_first_of("\r\n"));
  splitter_->go_on_from_next_line();
}

void RowReader::rewind() {
  buffer_.rewind();
  sampling_ = false;
  while (!merger_ && buffer_.unread().size() < std::max<size_t>(mark_bytes_, 1) && !end())
    fill(never);
  mark_bytes_ = std::min(mark_bytes_, buffer_.unread().size());
  begin_rows();
  for (; segments_begun_ > 0; --segments_begun_)
    merger_->segments()[segments_begun_ - 1].split->parser_state.reset();
}

}  // namespace swell
