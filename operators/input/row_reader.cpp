#include "operators/input/row_reader.hpp"

#include "data/suggestion.hpp"
#include "operators/input/detection.hpp"
#include "operators/input/input_error.hpp"
#include "operators/input/probe.hpp"

namespace swell {
namespace {

// Of a live input's sample.
constexpr std::chrono::milliseconds longest_pause{200};
constexpr std::chrono::seconds longest_sample{1};

}  // namespace

RowReader::RowReader(ByteStream& stream, const TextOptions& options, bool sampling)
    : stream_(stream),
      options_(options),
      decoded_(stream, options.encoding),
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
  if (const Feed* feed = stream_.feed()) {
    dialect_ = feed->dialect();
    if (!dialect_ && end()) dialect_ = {feed->format().value_or(TextFormat::jsonl)};
  } else {
    dialect_ = probe();
  }
  if (dialect_) begin_rows();
  return dialect_.has_value();
}

std::optional<Dialect> RowReader::probe() {
  for (;;) {
    const bool all = end().has_value();
    auto detected = detect(buffer_.unread(), all, options_.format);
    if (!detected) return std::nullopt;
    mark_bytes_ = detected->mark_bytes;
    const std::string_view text = buffer_.unread().substr(mark_bytes_);
    if (options_.skip_lines > 0)
      detected = detect(Probe(text, all, TextFormat::csv, options_).text(), all, options_.format);
    if (!detected) return std::nullopt;
    Probe probe(text, all, detected->format, options_);
    if (!probe.can_tell(sampling_)) return std::nullopt;
    // A fill that fails leaves the text where it is, since none has been consumed.
    if (probe.is_sure(sampling_) || !fill_soon()) return probe.dialect();
  }
}

void RowReader::begin_rows() {
  splitter_ = RowSplitter(*dialect_);
  buffer_.consume(mark_bytes_);
  if (dialect_->format == TextFormat::csv && !stream_.feed() && !options_.encoding &&
      !decoded_.transcoder() && mark_bytes_ == 0)
    windows_text_.emplace();
}

std::optional<std::string_view> RowReader::take() {
  if (Feed* feed = stream_.feed()) return take_from(*feed);
  const auto row = take_within(buffer_.unread(), end() == EndReason::complete);
  return row && windows_text_ ? windows_text_->convert(*row) : row;
}

std::optional<std::string_view> RowReader::take_within(std::string_view bytes, bool at_end) {
  text_ = {};
  const auto row = splitter_.next(bytes, at_end);
  if (!row) return std::nullopt;
  buffer_.consume(row->bytes);
  return text_ = row->text;
}

std::optional<std::string_view> RowReader::take_from(Feed& feed) {
  if (buffer_.unread().empty()) return std::nullopt;
  if (pieces_begun_ == 0 || feed.pieces[pieces_begun_ - 1].end == position()) {
    for (; !sampling_ && pieces_begun_ > 0; --pieces_begun_) feed.pieces.pop_front();
    const Piece& next = feed.pieces[pieces_begun_++];
    origin_ = next.origin;
    splitter_ = RowSplitter(origin_->dialect, next.line);
  }
  const Piece& piece = feed.pieces[pieces_begun_ - 1];
  const std::string_view bytes = buffer_.unread().substr(0, piece.end - position());
  const bool whole = position() + bytes.size() == piece.end;
  if (piece.fault.empty() && !origin_->dialect.spread) return take_within(bytes, whole);
  if (!whole) return std::nullopt;
  text_ = bytes;
  buffer_.consume(bytes.size());
  if (piece.fault.empty()) return text_;
  throw BadRow(piece.fault + ": " + quote(bytes));
}

void RowReader::keep_first_line() {
  const size_t next = next_line(text_);
  if (next == text_.npos) return;
  buffer_.put_back(static_cast<size_t>(buffer_.unread().data() - text_.data()) - next);
  text_ = text_.substr(0, text_.find_first_of("\r\n"));
  splitter_.go_on_from_next_line();
}

void RowReader::rewind() {
  buffer_.rewind();
  sampling_ = false;
  while (!stream_.feed() && buffer_.unread().size() < std::max<size_t>(mark_bytes_, 1) && !end())
    fill(never);
  mark_bytes_ = std::min(mark_bytes_, buffer_.unread().size());
  begin_rows();
  for (; pieces_begun_ > 0; --pieces_begun_)
    stream_.feed()->pieces[pieces_begun_ - 1].origin->layout.reset();
}

}  // namespace swell
