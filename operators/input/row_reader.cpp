#include "operators/input/row_reader.hpp"

#include "engine/data/suggestion.hpp"
#include "operators/input/input_error.hpp"

namespace swell {

RowReader::RowReader(ByteStream& stream, std::optional<TextFormat> known, bool sampling)
    : stream_(stream),
      buffer_(stream, sampling),
      detected_(read_start(known)),
      splitter_(detected_.format),
      sampling_(sampling) {}

std::optional<std::string_view> RowReader::take() {
  if (Feed* feed = stream_.feed()) return take_from(*feed);
  return take_within(buffer_.unread(), stream_.end() == EndReason::complete);
}

std::optional<std::string_view> RowReader::take_within(std::string_view bytes, bool at_end) {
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
    splitter_ = RowSplitter(format(), next.line);
  }
  const Piece& piece = feed.pieces[pieces_begun_ - 1];
  const std::string_view bytes = buffer_.unread().substr(0, piece.end - position());
  const bool whole = position() + bytes.size() == piece.end;
  if (piece.fault.empty()) return take_within(bytes, whole);
  if (!whole) return std::nullopt;
  text_ = bytes;
  buffer_.consume(bytes.size());
  throw BadRow(piece.fault + ": " + quote(bytes));
}

void RowReader::keep_first_line() {
  const size_t end = text_.find_first_of("\r\n");
  if (end == std::string_view::npos) return;
  const size_t next = end + (text_.substr(end).starts_with("\r\n") ? 2 : 1);
  buffer_.put_back(static_cast<size_t>(buffer_.unread().data() - text_.data()) - next);
  text_ = text_.substr(0, end);
  splitter_.go_on_from_next_line();
}

void RowReader::rewind() {
  buffer_.rewind();
  read_start(format());
  splitter_ = RowSplitter(format());
  sampling_ = false;
  for (; pieces_begun_ > 0; --pieces_begun_)
    stream_.feed()->pieces[pieces_begun_ - 1].origin->layout.reset();
}

Detected RowReader::read_start(std::optional<TextFormat> known) {
  if (const Feed* feed = stream_.feed()) {
    while (!feed->format() && !stream_.end()) buffer_.fill(never);
    return {feed->format().value_or(TextFormat::jsonl), 0};
  }
  for (;; buffer_.fill(never)) {
    if (const auto detected = detect(buffer_.unread(), stream_.end().has_value(), known)) {
      buffer_.consume(detected->mark_bytes);
      return *detected;
    }
  }
}

}  // namespace swell
