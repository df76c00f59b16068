// The rows of a stream of text, before their cells are looked at.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "operators/input/read_buffer.hpp"
#include "operators/input/row_splitter.hpp"
#include "operators/input/windows_text.hpp"

namespace swell {

class RowReader {
 public:
  // `stream` is open, and both must outlive this. With `sampling`, it waits for enough to tell the
  // dialect, and rewind() must be called before any row that starts past sample_bytes is asked for.
  // Throws InputError.
  RowReader(ByteStream& stream, const TextOptions& options, bool sampling);

  // False while too little has come. Once the first row has, it may wait a moment for more.
  bool find_dialect();
  // The rest need it to have been found.
  const Dialect& dialect() const { return *dialect_; }

  // The next row if it has been read already, valid until the next call of any kind. Throws
  // LongRow, or BadRow for one that is cut short.
  std::optional<std::string_view> take();
  // When take() gives nothing and the stream has not ended. False if the deadline came first.
  bool fill(Instant deadline);
  // The same, for a sample: false once a live input has paused, or has had its time.
  bool fill_soon();
  std::optional<EndReason> end() const { return decoded_.end(); }

  const DecodedStream& decoded() const { return decoded_; }
  bool is_windows_text() const { return windows_text_ && windows_text_->was_needed(); }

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
  std::optional<Dialect> probe();
  void begin_rows();
  std::optional<std::string_view> take_from(Feed& feed);
  std::optional<std::string_view> take_within(std::string_view bytes, bool at_end);

  ByteStream& stream_;
  const TextOptions& options_;
  DecodedStream decoded_;
  ReadBuffer buffer_;
  bool sampling_;
  Instant last_arrival_;
  Instant sample_ends_ = never;

  std::optional<Dialect> dialect_;
  size_t mark_bytes_ = 0;
  RowSplitter splitter_{Dialect()};
  std::optional<WindowsText> windows_text_;  // Unless the encoding is known.
  std::string_view text_;
  std::shared_ptr<InputOrigin> origin_;
  size_t pieces_begun_ = 0;  // Of those that the feed still lists.
};

}  // namespace swell
