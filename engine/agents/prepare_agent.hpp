// Packs a stream into frames, once for all the links that carry it, in the prepare stage. A frame
// is due when it is full or the lane is empty, so frames grow with the load and no row is held.
#pragma once

#include "engine/run/agent.hpp"
#include "engine/wire/packer.hpp"

namespace swell {

class PrepareAgent final : public Agent {
 public:
  PrepareAgent(Lane<Message>& input, size_t frame_bytes, bool coalesce, bool may_hold_credits)
      : input_(input), packer_(frame_bytes, coalesce, out_, may_hold_credits) {}

  void connect(Lane<Frame>& link) { out_.connect(link); }

  bool step(Instant /*now*/) override {
    bool progressed = false;
    while (input_.has_item() && out_.has_room()) {
      if (const auto* coming = std::get_if<Batch>(input_.peek(4)))
        __builtin_prefetch(coming->decoded_from);
      const Message message = input_.pop();
      packer_.pack(message);
      ended_ = std::holds_alternative<EndReason>(message);
      progressed = true;
    }
    input_.release();
    if (!input_.has_item()) packer_.flush();
    progressed |= out_.publish();
    return progressed;
  }

  bool arm(WakeSet& wakes) override {
    const Armed armed = out_.arm(wakes);
    return armed == Armed::open ? ended_ || input_.arm_for_item(wakes) : armed == Armed::waiting;
  }

 private:
  Lane<Message>& input_;
  Outlet<Frame> out_;
  Packer packer_;
  bool ended_ = false;
};

}  // namespace swell
