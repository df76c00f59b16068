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
  // LongRow.
  std::optional<std::string_view> take();
  // When take() gives nothing and the stream has not ended. False if the deadline came first.
  bool fill(Instant deadline) { return buffer_.fill(deadline); }
  // What has been read and not yet taken. After a stop, the part of a row that was cut off.
  std::string_view remainder() const { return buffer_.unread(); }

  uint64_t position() const { return buffer_.position(); }
  // The file and line of the row that was last taken or looked for.
  std::string place() const {
    return stream_.name() + ", line " + std::to_string(splitter_.line());
  }

  void rewind();
  void release() { buffer_.release(); }

 private:
  Detected read_start(std::optional<TextFormat> known);

  ByteStream& stream_;
  ReadBuffer buffer_;
  Detected detected_;
  RowSplitter splitter_;
};

}  // namespace swell
