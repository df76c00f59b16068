// A Connection on two channels, one each way. Frames are received where they were written.
//
// The links that carry one stream share a Writer. Whichever is first to send a frame writes it, and
// each shows it to its own reader when its own credit allows.
#pragma once

#include <deque>
#include <memory>
#include <tuple>

#include "transport/core/connection.hpp"
#include "transport/shm/reader.hpp"
#include "transport/shm/writer.hpp"

namespace swell::shm {

// Registers one reader with a writer, for the lifetime of this object.
struct ReaderSlot {
  explicit ReaderSlot(std::shared_ptr<Writer> shared) : writer(std::move(shared)) {
    std::tie(reader, reader_socket) = writer->add_reader();
  }
  ~ReaderSlot() { writer->drop_reader(reader); }

  std::shared_ptr<Writer> writer;
  ReaderId reader = 0;
  Descriptor reader_socket;  // Held until it is passed to the peer.
};

class ShmConnection final : public Connection {
 public:
  ShmConnection(std::unique_ptr<ReaderSlot> out, Reader in, size_t frame_bytes)
      : out_(std::move(out)), in_(std::move(in)), frame_bytes_(frame_bytes) {}

  void send(Frame frame) override;
  bool flush() override;
  size_t unfinished() const override { return at_cap_.size(); }
  bool receive(std::vector<Frame>& frames) override;
  bool arm(WakeSet& wakes, bool for_frames) override;
  bool shares_memory() const override { return true; }

 private:
  bool write(const Frame& frame);

  std::unique_ptr<ReaderSlot> out_;
  Reader in_;
  size_t frame_bytes_;
  uint64_t written_ = 0;
  size_t unpublished_bytes_ = 0;
  size_t unannounced_bytes_ = 0;  // Published since the reader was last woken.
  std::deque<Frame> at_cap_;  // Frames that wait for room, on a link ahead of its stream's others.
};

}  // namespace swell::shm
