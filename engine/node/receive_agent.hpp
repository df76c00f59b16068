// Takes a link's frames, hands on their batches and grants credit, in the receive stage. While the
// stream's lanes are full it reads nothing, so frames wait with the transport.
#pragma once

#include <utility>
#include <vector>

#include "engine/node/unpacker.hpp"
#include "engine/run/agent.hpp"
#include "transport/link/link_receiver.hpp"

namespace swell {

class ReceiveAgent final : public Agent {
 public:
  ReceiveAgent(LinkReceiver link, StreamOutlet& out)
      : link_(std::move(link)), out_(out), unpacker_(out) {}

  bool step(Instant /*now*/) override {
    bool progressed = false;
    while (!unpacker_.ended() && out_.has_room() && link_.receive(frames_)) {
      for (Frame& frame : frames_) unpacker_.unpack(std::move(frame));
      progressed = true;
    }
    progressed |= out_.publish();
    if (!unpacker_.ended()) progressed |= link_.grant();
    return progressed;
  }

  bool arm(WakeSet& wakes) override {
    const Armed armed = out_.arm(wakes);
    return armed != Armed::retry && (unpacker_.ended() || link_.arm(wakes, armed == Armed::open));
  }

 private:
  LinkReceiver link_;
  StreamOutlet& out_;
  Unpacker unpacker_;
  std::vector<Frame> frames_;
};

}  // namespace swell
