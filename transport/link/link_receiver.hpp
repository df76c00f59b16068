// The downstream end of a link: checks each frame, and grants credit as frames are released.
#pragma once

#include <memory>
#include <vector>

#include "transport/core/buffer_pool.hpp"
#include "transport/core/connection.hpp"
#include "transport/core/doorbell.hpp"
#include "transport/core/link_options.hpp"
#include "transport/link/grant.hpp"

namespace swell {

class LinkReceiver {
 public:
  // `bell` is that of the thread that makes the calls below.
  LinkReceiver(std::unique_ptr<Connection> connection, uint32_t stream, const LinkOptions& options,
               Doorbell& bell);

  // Replaces `frames` with some that have arrived. Each holds a credit until its last lease goes,
  // on whichever thread. True if anything moved.
  bool receive(std::vector<Frame>& frames);
  // How much has been received in all, where 1 is what can pile up unread without holding the
  // sender back.
  double intake() const { return intake_; }

  // If so, the sender needs its grants even after the last frame.
  bool resumable() const { return connection_->resumable(); }

  // Sends a grant if one is due. True if anything moved.
  bool grant();

  // Before sleeping. False if there is no need to.
  bool arm(WakeSet& wakes, bool for_frames);

 private:
  class Window;

  void check(const FrameHeader& header) const;
  bool sender_is_short() const { return granted_ - received_ < options_.every; }
  bool grant_is_due();

  std::unique_ptr<Connection> connection_;
  uint32_t stream_;
  LinkOptions options_;
  std::shared_ptr<Window> window_;
  BufferPool grant_pool_;
  FrameNumber released_ = 0;  // Every frame below this has been released.
  FrameNumber received_ = 0;
  FrameNumber granted_ = 0;
  bool must_confirm_ = false;
  double intake_ = 0;
};

}  // namespace swell
