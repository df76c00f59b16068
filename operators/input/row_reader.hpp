// The rows of a stream of text, before their cells are looked at.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/data/text_format.hpp"
#include "operators/input/byte_stream.hpp"
#include "operators/input/detection.hpp"
#include "operators/input/read_buffer.hpp"
#include "operators/input/row_splitter.hpp"

namespace swell {

class RowReader {
 public:
  // `stream` is open. Waits for enough of it to tell its format. With `sampling`, rewind() must be
  // called before any row that starts past sample_bytes is asked for. Throws InputError.
  RowReader(ByteStream& stream, std::optional<TextFormat> known, bool sampling);

  TextFormat format() const { return detected_.format; }

  // The next row if it has been read already, valid until the next call of any kind. Throws
  // LongRow, or BadRow for one that a Feed has cut.
  std::optional<std::string_view> take();
  // When take() gives nothing and the stream has not ended. False if the deadline came first.
  bool fill(Instant deadline) { return buffer_.fill(deadline); }
  // What has been read and not yet taken. After a stop, the part of a row that was cut off.
  std::string_view remainder() const { return buffer_.unread(); }

  uint64_t position() const { return buffer_.position(); }
  // Of the row that was last taken or looked for. Only a Feed's rows have an origin.
  InputOrigin* origin() const { return origin_.get(); }
  uint64_t line() const { return splitter_.line(); }
  std::string place() const {
    return (origin_ ? origin_->name : stream_.name()) + ", line " + std::to_string(line());
  }
  // Of the row that was last taken, or cut, and as long as that is valid.
  std::string_view text() const { return text_; }

  // The row that was last taken is cut to its first line, and the rest is to be taken again.
  void keep_first_line();

  void rewind();
  void release() { buffer_.release(); }

 private:
  std::optional<std::string_view> take_from(Feed& feed);
  std::optional<std::string_view> take_within(std::string_view bytes, bool at_end);
  Detected read_start(std::optional<TextFormat> known);

  ByteStream& stream_;
  ReadBuffer buffer_;
  Detected detected_;
  RowSplitter splitter_;
  std::string_view text_;
  bool sampling_;
  std::shared_ptr<InputOrigin> origin_;
  size_t pieces_begun_ = 0;  // Of those that the feed still lists.
};

}  // namespace swell
