// The upstream end of a link: numbers frames, and spends a credit on each.
#pragma once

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
  Counter credit_stall_ns;  // How long frames have waited with no credit.
};

class LinkSender {
 public:
  LinkSender(std::unique_ptr<Connection> connection, uint32_t stream, const LinkOptions& options,
             LinkCounters& counters);

  // Call it only with a frame waiting. True if that frame may be sent now. Grants are read only
  // here, and only when the credits have run out, so they never wake a sender that has no need.
  bool make_room(Instant now);
  void send(Frame frame);
  // Writes what it can. True if anything has moved since the last call.
  bool flush();

  // Before sleeping. False if there is no need to.
  bool arm(WakeSet& wakes, bool frame_waiting);

 private:
  bool has_credit() const { return next_ < limit_; }
  bool has_buffer() const { return connection_->unfinished() < options_.send_buffers; }
  void on_grant(const Frame& frame);

  std::unique_ptr<Connection> connection_;
  uint32_t stream_;
  LinkOptions options_;
  LinkCounters& counters_;
  FrameNumber next_ = 0;
  FrameNumber limit_ = 0;
  bool moved_ = false;
  std::optional<Instant> stalled_since_;
  std::vector<Frame> grants_;
};

}  // namespace swell
