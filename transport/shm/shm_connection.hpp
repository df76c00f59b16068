// A Connection on two channels, one each way. Frames are received where they were written.
//
// The links that carry one stream share a Writer. Whichever is first to send a frame writes it, and
// each shows it to its own reader when its own credit allows.
#pragma once

#include <deque>
#include <memory>
#include <tuple>

#include "transport/core/connection.hpp"
#include "transport/shm/lending.hpp"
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
  // The descriptors of lent memory cross `socket`. `directory` is that of all the node's links.
  ShmConnection(std::unique_ptr<ReaderSlot> out, Reader in, Descriptor socket,
                std::shared_ptr<PageDirectory> directory, size_t frame_bytes);

  void send(Frame frame) override;
  bool flush() override;
  size_t unfinished() const override { return at_cap_.size(); }
  bool receive(std::vector<Frame>& frames) override;
  bool arm(WakeSet& wakes, bool for_frames) override;
  bool shares_memory() const override { return true; }
  ResumeStatus resume_status() const override { return {.awaits_grant = lender_.has_loans()}; }

 private:
  bool write(const Frame& frame);
  bool is_worth_lending(const Frame& frame) const;
  bool read(std::vector<Frame>& frames);
  Frame frame_in(Record record);

  std::unique_ptr<ReaderSlot> out_;
  Reader in_;
  Descriptor socket_;
  std::shared_ptr<PageDirectory> directory_;
  Lender lender_{*directory_, socket_};
  Borrower borrower_{*directory_, socket_};
  size_t frame_bytes_;
  bool has_sent_end_ = false;
  size_t last_flush_bytes_ = 0;
  uint64_t written_ = 0;
  size_t unpublished_bytes_ = 0;
  size_t unannounced_bytes_ = 0;  // Published since the reader was last woken.
  std::deque<Frame> at_cap_;  // Frames that wait for room, on a link ahead of its stream's others.
};

}  // namespace swell::shm
