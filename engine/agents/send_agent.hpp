// Writes a link's frames as its credit allows, in the send stage.
#pragma once

#include <utility>

#include "engine/queue/lane.hpp"
#include "engine/run/agent.hpp"
#include "transport/link/link_sender.hpp"

namespace swell {

class SendAgent final : public Agent {
 public:
  SendAgent(Lane<Frame>& input, LinkSender link) : input_(input), link_(std::move(link)) {}

  bool step(Instant now) override {
    while (input_.has_item() && link_.make_room(now)) {
      Frame frame = input_.pop();
      ended_ = frame.header.kind == FrameKind::end;
      link_.send(std::move(frame));
    }
    const bool moved = link_.flush();
    input_.release();
    return moved;
  }

  bool arm(WakeSet& wakes) override {
    const bool frame_waiting = !ended_ && (input_.has_item() || !input_.arm_for_item(wakes));
    return link_.arm(wakes, frame_waiting);
  }

 private:
  Lane<Frame>& input_;
  LinkSender link_;
  bool ended_ = false;
};

}  // namespace swell
