// Joins the splits of a PushConnector into one stream of whole rows in UTF-8, so that the rows of
// two splits never mix. To its reader it is a PullConnector with one split.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>

#include "format/bytes/connector.hpp"
#include "format/text/format_choice.hpp"
#include "format/text/split_state.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {

class SplitMerger final : public PullConnector {
 public:
  // A stretch of the stream that holds whole rows of one split, or else the start of a bad row.
  struct Segment {
    std::shared_ptr<SplitState> split;
    uint64_t line;             // The number of its first line in the split.
    uint64_t end;              // Its end in the stream.
    std::string fault = {};    // Why the row is bad.
    bool is_repeated = false;  // See RowReader::is_repeated().
  };

  // The arguments must outlive the merger.
  SplitMerger(PushConnector& connector, const ReadOptions& options, FormatChoice& formats)
      : connector_(connector), options_(options), formats_(formats) {}

  std::string name() const override { return connector_.name(); }
  void discover() override { connector_.discover(); }
  std::vector<Split> splits() const override { return {{name(), total_}}; }
  uint64_t unread_bytes() const override { return connector_.unread_bytes(); }
  int descriptor() const override { return connector_.descriptor(); }

  void open_split(size_t index) override;
  size_t read(std::span<char> room, Instant deadline, bool mid_row) override;
  std::optional<EndReason> end() const override { return end_; }
  bool seekable() const override { return false; }
  void rewind() override {}
  size_t capacity() const override { return size_t{64} << 10; }  // What a socket starts with.
  void stop() override { stop_.set(); }
  bool stopping() const override { return stop_.is_set(); }

  // The dialect of the first split to have a row.
  const std::optional<Dialect>& dialect() const { return dialect_; }
  // These cover all the bytes that read() has given or is about to. The reader drops used ones.
  std::deque<Segment>& segments() { return segments_; }

  // As in PushConnector. save() needs every row so far to have been taken, so hold() stops the
  // connector from adding more until then. It says whether read() has given all.
  bool start_from(const std::string& position);
  bool hold();
  std::string save(ByteWriter& out);

 private:
  friend class SplitFramer;

  void put(const std::shared_ptr<SplitState>& split, uint64_t line, std::string_view bytes,
           std::string fault = {});

  PushConnector& connector_;
  const ReadOptions& options_;
  FormatChoice& formats_;
  std::optional<Dialect> dialect_;
  std::string head_;  // The text that it was found from.
  bool is_held_ = false;
  bool is_repeating_ = false;
  std::deque<Segment> segments_;
  std::string ready_;
  size_t given_ = 0;    // The bytes of `ready_` that read() has given.
  uint64_t total_ = 0;  // The length of the stream so far.
  StopEvent stop_;
  bool finished_ = false;  // The connector has been told of the stop.
  std::optional<EndReason> end_;
};

}  // namespace swell
