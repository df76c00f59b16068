// The upstream end of a link: numbers frames, and spends a credit on each. If the connection can be
// resumed, it keeps each frame until a grant says that it has arrived.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "transport/core/connection.hpp"
#include "transport/core/counter.hpp"
#include "transport/core/instant.hpp"
#include "transport/core/link_options.hpp"
#include "transport/link/grant.hpp"

namespace swell {

struct LinkCounters {
  bool shares_memory = false;  // Set before the threads start.
  Counter frames;
  Counter bytes;
  Counter credit_messages;
  Counter reconnects;
  // How long frames have waited with no credit, and with a connection that took no more. The wait
  // that is going on, if any, has been counted up to the instant beside it.
  Counter credit_stall_ns;
  std::atomic<Instant> credit_stall_counted{never};
  Counter write_stall_ns;
  std::atomic<Instant> write_stall_counted{never};
};

class LinkSender {
 public:
  LinkSender(std::unique_ptr<Connection> connection, uint32_t stream, const LinkOptions& options,
             LinkCounters& counters);

  // Call it only with a frame waiting. True if that frame may be sent now. A grant wakes only a
  // sender that has need of one.
  bool make_room(Instant now);
  void send(Frame frame);
  // Writes what it can. True if anything has moved since the last call.
  bool flush();

  // Before sleeping. False if there is no need to.
  bool arm(WakeSet& wakes, bool frame_waiting);

 private:
  bool has_credit() const { return next_ < limit_ && !resuming_; }
  bool has_buffer() const { return connection_->unfinished() < options_.send_buffers; }
  bool awaits_grant() const { return resuming_ || to_confirm_ > first_kept(); }
  FrameNumber first_kept() const { return next_ - kept_.size(); }
  void read_grants();
  void on_grant(const Frame& frame);

  std::unique_ptr<Connection> connection_;
  uint32_t stream_;
  LinkOptions options_;
  LinkCounters& counters_;
  FrameNumber next_ = 0;
  FrameNumber limit_ = 0;
  bool moved_ = false;
  std::deque<Frame> kept_;
  FrameNumber to_confirm_ = 0;  // Past the last frame that asked to be confirmed.
  bool resuming_ = false;       // The first grant on a new connection says where to go on from.
  std::vector<Frame> grants_;
};

}  // namespace swell
