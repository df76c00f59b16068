// The downstream end of a link: checks each frame, and grants credit as frames are released.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "transport/core/buffer_pool.hpp"
#include "transport/core/connection.hpp"
#include "transport/core/doorbell.hpp"
#include "transport/core/grant.hpp"
#include "transport/core/link_options.hpp"

namespace swell {

class LinkReceiver {
 public:
  // `bell` belongs to the thread that makes the calls below.
  LinkReceiver(std::unique_ptr<Connection> connection, uint32_t stream, const LinkOptions& options,
               Doorbell& bell);

  // Replaces `frames` with some that have arrived. Each holds a credit until its last lease goes,
  // on whichever thread. True if anything moved.
  bool receive(std::vector<Frame>& frames);
  // The total received so far, in units of the backlog that can wait unread without stalling the
  // sender.
  double intake() const { return intake_; }

  // If true, the sender needs grants even after the last frame, to release the frames that it
  // has retained or lent.
  bool owes_grants() const { return has_loans() || connection_->resume_status().resumable; }

  // Sends a grant if one is due. True if anything moved.
  bool grant();

  // Call before sleeping. Returns false if the caller should not sleep.
  bool arm(WakeSet& wakes, bool for_frames);

 private:
  class CreditRing;

  void check(const FrameHeader& header) const;
  // The credits that the sender may have, and how many of them make a grant.
  FrameNumber window() const;
  FrameNumber every() const;
  FrameNumber limit() const { return std::max(granted_, released_ + window()); }
  bool sender_is_short() const { return granted_ - received_ < every(); }
  bool has_loans() const { return told_released_ < lent_until_; }
  bool grant_is_due();

  std::unique_ptr<Connection> connection_;
  uint32_t stream_;
  LinkOptions options_;
  std::shared_ptr<CreditRing> ring_;
  BufferPool grant_pool_;
  FrameNumber released_ = 0;  // Every frame below this has been released.
  FrameNumber received_ = 0;
  FrameNumber granted_ = 0;
  FrameNumber told_released_ = 0;  // As the latest grant said.
  FrameNumber lent_until_ = 0;     // One past the last frame whose body was lent.
  size_t usual_frame_bytes_ = 0;   // A moving mean.
  double intake_ = 0;
};

}  // namespace swell
