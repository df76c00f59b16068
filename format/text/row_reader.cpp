#include "format/text/row_reader.hpp"

#include "data/suggestion.hpp"
#include "format/bytes/input_error.hpp"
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
      decoded_(stream, text_decoder()),
      buffer_(decoded_, sampling, options.is_resumable && stream.is_replayable()),
      sampling_(sampling) {
  while (sampling && !find_dialect()) fill(never);
}

// A merger has decoded its splits already.
std::optional<TextDecoder> RowReader::text_decoder() const {
  if (merger_) return std::nullopt;
  return TextDecoder(options_.encoding, [this](std::string_view sample) {
    const std::string start = std::string(buffer_.unread()) += sample;
    const RowFormat& format =
        dialect_ ? *dialect_->format : formats_.best_for(Probe(start, false, options_).text());
    return format.traits().may_be_windows_text;
  });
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
  if (dialect_) splitter_ = dialect_->format->make_splitter(*dialect_, 1);
  return dialect_.has_value();
}

std::optional<Dialect> RowReader::probe() {
  for (;;) {
    if (buffer_.unread().substr(0, 2).find('\0') != std::string_view::npos)
      throw InputError(R"(this is not text; if it is, set "encoding")");
    Probe probe(buffer_.unread(), end().has_value(), options_);
    const RowFormat& format = formats_.best_for(probe.text());
    if (!format.can_tell_dialect(probe, sampling_)) return std::nullopt;
    // A fill that fails leaves the text where it is, since none has been consumed.
    if (format.settle_dialect(probe, sampling_, options_) || !fill_soon())
      return format.dialect_of(probe, options_);
  }
}

std::optional<std::string_view> RowReader::take() {
  return merger_ ? take_merged() : take_within(buffer_.unread(), end() == EndReason::complete);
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
    is_repeated_ = next.is_repeated;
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

bool RowReader::divide_line() {
  if (!splitter_->divide_line(text_.size())) return false;
  buffer_.put_back(static_cast<size_t>(buffer_.unread().data() - text_.data()));
  return true;
}

bool RowReader::skip_to(const Bookmark& mark) {
  if (position() > mark.position) buffer_.put_back(position() - mark.position);
  while (position() < mark.position) {
    // Only the splitter knows where it is among brackets.
    if (dialect_->spread && take()) continue;
    if (!dialect_->spread)
      buffer_.consume(std::min(buffer_.unread().size(), mark.position - position()));
    if (position() < mark.position && (end() || !fill(never))) return false;
  }
  if (!dialect_->spread) splitter_->go_on_from(mark.count);
  return buffer_.digest() == mark.digest;
}

void RowReader::rewind() {
  buffer_.rewind();
  sampling_ = false;
  splitter_ = dialect_->format->make_splitter(*dialect_, 1);
  for (; segments_begun_ > 0; --segments_begun_)
    merger_->segments()[segments_begun_ - 1].split->parser_state.reset();
}

}  // namespace swell
