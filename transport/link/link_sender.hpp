// The upstream end of a link: numbers frames, and spends a credit on each.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "transport/core/connection.hpp"
#include "transport/core/counter.hpp"
#include "transport/core/grant.hpp"
#include "transport/core/instant.hpp"
#include "transport/core/link_options.hpp"

namespace swell {

struct LinkCounters {
  bool shares_memory = false;  // Set before the threads start.
  Counter frames;
  Counter bytes;
  Counter credit_messages;
  Counter reconnects;
  // The time that frames have waited for credit, and for the connection to take more. A stall in
  // progress has been counted up to the instant in its `_counted` field.
  Counter credit_stall_ns;
  std::atomic<Instant> credit_stall_counted{never};
  Counter write_stall_ns;
  std::atomic<Instant> write_stall_counted{never};
};

class LinkSender {
 public:
  LinkSender(std::unique_ptr<Connection> connection, uint32_t stream, const LinkOptions& options,
             LinkCounters& counters);

  // Call it only when a frame is waiting. Returns true if that frame may be sent now.
  bool make_room(Instant now);
  void send(Frame frame);
  // Writes what it can. True if anything has moved since the last call.
  bool flush();

  // Call before sleeping; returns false if the caller should not sleep. A grant wakes the thread
  // only if the sender is waiting for one.
  bool arm(WakeSet& wakes, bool frame_waiting);

 private:
  bool has_credit() const { return next_ < limit_; }
  bool has_buffer() const { return connection_->unfinished() < options_.send_buffers; }
  void read_grants();
  void on_grant(const Frame& frame);

  std::unique_ptr<Connection> connection_;
  uint32_t stream_;
  LinkOptions options_;
  LinkCounters& counters_;
  FrameNumber next_ = 0;
  FrameNumber limit_ = 0;
  bool moved_ = false;
  std::vector<Frame> grants_;
};

}  // namespace swell
