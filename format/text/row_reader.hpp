// The rows of one split of text, before their cells are looked at.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/bytes/read_buffer.hpp"
#include "format/text/split_merger.hpp"

namespace swell {

class RowReader {
 public:
  // `stream` has a split open. `merger` is the same object if it is a SplitMerger, and else null.
  // The arguments must outlive the reader. With `sampling`, it waits for enough to tell the
  // dialect, and rewind() must be called before any row that starts past sample_bytes is asked for.
  // Throws InputError.
  RowReader(PullConnector& stream, SplitMerger* merger, const ReadOptions& options,
            const FormatChoice& formats, bool sampling);

  // False while too little has come. Once the first row has, it may wait a moment for more.
  bool find_dialect();
  // This and the calls below need the dialect to have been found.
  const Dialect& dialect() const { return *dialect_; }

  // The next row if it has been read already, valid until the next call of any kind. Throws
  // LongRow, or BadRow for one that is cut short.
  std::optional<std::string_view> take();
  // Reads more, when take() gives nothing and the stream has not ended. False if the deadline came
  // first.
  bool fill(Instant deadline);
  // The same, for a sample: false once a live input has paused, or has had its time.
  bool fill_soon();
  std::optional<EndReason> end() const { return decoded_.end(); }

  const DecodedStream& decoded() const { return decoded_; }

  // What has been read and not yet taken. After a stop, the part of a row that was cut off.
  std::string_view remainder() const { return buffer_.unread(); }
  uint64_t position() const { return buffer_.position(); }

  // The place of the row that was last taken or looked for. Only merged rows have a split().
  SplitState* split() const { return split_.get(); }
  uint64_t line() const { return splitter_ ? splitter_->line() : 1; }
  std::string place() const {
    return (split_ ? split_->name : stream_.name()) + ", line " + std::to_string(line());
  }
  // The row that was last taken or cut, valid as long as the result of take().
  std::string_view text() const { return text_; }
  // The row that was last taken is cut to its first line, and the rest is to be taken again.
  void keep_first_line();
  // The row that was last taken is to be taken again, as several. False if it cannot be.
  bool divide_line();

  // The row was read by an earlier run, and comes again only for any header in it.
  bool is_repeated() const { return is_repeated_; }

  // How far rows have been taken from a replayable split, for checkpoints.
  struct Bookmark {
    uint64_t position = 0;
    uint64_t digest = 0;
    LineCount count = {};
  };
  bool is_within_line() const { return splitter_ && splitter_->is_within_line(); }
  Bookmark bookmark() {
    return {position(), buffer_.digest(), splitter_ ? splitter_->count() : LineCount()};
  }
  // Passes over the rest of those rows. False if the split's bytes are not the same.
  bool skip_to(const Bookmark& mark);

  void rewind();
  void release() { buffer_.release(); }

 private:
  std::optional<Dialect> probe();
  std::optional<TextDecoder> text_decoder() const;
  std::optional<std::string_view> take_merged();
  std::optional<std::string_view> take_within(std::string_view bytes, bool at_end);

  PullConnector& stream_;
  SplitMerger* merger_;
  const ReadOptions& options_;
  const FormatChoice& formats_;
  DecodedStream decoded_;
  ReadBuffer buffer_;
  bool sampling_;
  Instant last_arrival_;
  Instant sample_ends_ = never;

  std::optional<Dialect> dialect_;
  std::unique_ptr<RowSplitter> splitter_;
  std::string_view text_;
  bool is_repeated_ = false;
  std::shared_ptr<SplitState> split_;
  size_t segments_begun_ = 0;  // Counts among the segments that the merger still lists.
};

}  // namespace swell
