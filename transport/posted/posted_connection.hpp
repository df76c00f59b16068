// A Connection on an Endpoint. Frames are received in place, and staged for sending.
//
// A buffer is posted again before anything else is sent, so it is waiting before the grant that
// lets the peer fill it has left: no frame arrives without a posted buffer.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "transport/core/connection.hpp"
#include "transport/core/socket.hpp"
#include "transport/posted/endpoint.hpp"
#include "transport/posted/region.hpp"

namespace swell {

class PostedConnection final : public Connection {
 public:
  // `socket` carries nothing more. Its closing is how the loss of the peer shows, since not every
  // kind of endpoint reports that.
  PostedConnection(std::shared_ptr<Region> region, std::unique_ptr<Endpoint> endpoint,
                   Socket socket, size_t frame_bytes);

  void send(Frame frame) override;
  bool flush() override;
  size_t unfinished() const override;
  bool receive(std::vector<Frame>& frames) override;
  bool arm(WakeSet& wakes, bool for_frames) override;

  // True once there is a buffer for each credit.
  bool post_receives();
  // Call it once, before any frame is sent.
  void fit_messages_to(size_t peer_buffer_bytes);

 private:
  struct Sending {
    size_t frames = 0;
    std::vector<Lease> leases;
  };

  bool poll();
  bool start_send();
  bool has_arrival() const { return !posted_.empty() && lengths_[posted_.front()]; }

  // These two members outlive the endpoint, which may use their memory until it is closed.
  std::shared_ptr<Region> region_;
  std::vector<Sending> sending_;  // For each send slot.
  std::unique_ptr<Endpoint> endpoint_;
  Socket socket_;
  size_t frame_bytes_;
  std::vector<Completion> completed_;

  std::vector<SlotId> unposted_;
  std::deque<SlotId> posted_;                   // In the order that frames will fill them.
  std::vector<std::optional<size_t>> lengths_;  // The length of the message in each receive slot.

  size_t wanted_;  // Posted buffers.
  std::deque<Frame> queued_;
  size_t frames_under_way_ = 0;
  size_t message_bytes_ = 0;
  std::vector<Bytes> message_;
  std::vector<SlotId> free_sends_;  // The most recently used is last.
};

}  // namespace swell
