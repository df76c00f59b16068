// Turns frames back into a stream's messages. Batches view the frame that they came in.
#pragma once

#include <optional>
#include <vector>

#include "data/arena.hpp"
#include "engine/wire/message.hpp"
#include "transport/core/frame.hpp"

namespace swell {

class Unpacker {
 public:
  explicit Unpacker(StreamOutlet& out, bool takes_barriers = false)
      : out_(out), takes_barriers_(takes_barriers) {}

  // Keeps no lease on the frame but those in `out`. Throws Malformed.
  void unpack(Frame frame);
  bool ended() const { return ended_; }
  // The latest Held, which is not passed on since the receiver may add to it.
  Duration held() const { return held_; }

 private:
  void check_order(const FrameHeader& header) const;
  void append_fragment(Bytes fragment);
  void unpack_message(FrameKind kind, Bytes message, Lease lease);

  StreamOutlet& out_;
  bool takes_barriers_;
  // Taken from the schema of `out_`, once the first data has come.
  std::optional<std::vector<Layout>> layouts_;
  bool timed_ = false;
  bool ended_ = false;
  Duration held_{};
  Watermark passed_on_;
  Arena arena_;
  std::vector<Batch> batches_;

  // A message that continues over frames is copied here: it may need more credits than there are.
  BufferPool pool_;
  Buffer gathered_;
  size_t gathered_bytes_ = 0;
  std::optional<FrameKind> gathering_;
};

}  // namespace swell
