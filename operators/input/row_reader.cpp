#include "operators/input/row_reader.hpp"

namespace swell {

RowReader::RowReader(ByteStream& stream, std::optional<TextFormat> known, bool sampling)
    : stream_(stream),
      buffer_(stream, sampling),
      detected_(read_start(known)),
      splitter_(detected_.format) {}

std::optional<std::string_view> RowReader::take() {
  const auto row = splitter_.next(buffer_.unread(), stream_.end() == EndReason::complete);
  if (!row) return std::nullopt;
  buffer_.consume(row->bytes);
  return row->text;
}

void RowReader::rewind() {
  buffer_.rewind();
  read_start(format());
  splitter_ = RowSplitter(format());
}

Detected RowReader::read_start(std::optional<TextFormat> known) {
  for (;; buffer_.fill(never)) {
    if (const auto detected = detect(buffer_.unread(), stream_.end().has_value(), known)) {
      buffer_.consume(detected->mark_bytes);
      return *detected;
    }
  }
}

}  // namespace swell
