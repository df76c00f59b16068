// Takes a link's frames, hands on their batches and grants credit, in the receive stage. While the
// stream's lanes are full, or a wave is gathering, it reads nothing: frames wait with the
// transport.
#pragma once

#include <utility>
#include <vector>

#include "engine/run/agent.hpp"
#include "engine/run/gatherer.hpp"
#include "engine/wire/unpacker.hpp"
#include "transport/link/link_receiver.hpp"

namespace swell {

class ReceiveAgent final : public Agent {
 public:
  ReceiveAgent(LinkReceiver link, Gatherer::Inlet& inlet, StreamOutlet& out, bool takes_barriers)
      : link_(std::move(link)), inlet_(inlet), out_(out), unpacker_(out, takes_barriers) {}

  bool step(Instant /*now*/) override {
    bool progressed = !inlet_.is_shut() && read();
    if (const auto held = out_.schema() ? inlet_.news() : std::nullopt) {
      out_.emit(Held{*held});
      progressed = true;
    }
    progressed |= out_.publish();
    if (grants()) progressed |= link_.grant();
    return progressed;
  }

  bool arm(WakeSet& wakes) override {
    const Armed armed = out_.arm(wakes);
    if (armed == Armed::retry) return false;
    if (!inlet_.is_shut())
      return !grants() || link_.arm(wakes, armed == Armed::open && !unpacker_.ended());
    wakes.expect_arrival(inlet_.reopening());
    return true;
  }

 private:
  bool grants() const { return !unpacker_.ended() || link_.owes_grants(); }

  bool read() {
    const double before = link_.intake();
    bool moved = false;
    bool dry = false;
    while (!dry && !unpacker_.ended() && out_.has_room()) {
      dry = !link_.receive(frames_);
      for (Frame& frame : frames_) unpacker_.unpack(std::move(frame));
      moved |= !dry;
    }
    inlet_.set_held_upstream(unpacker_.held());
    inlet_.took(link_.intake() - before, dry);
    if (unpacker_.ended()) inlet_.close();
    return moved;
  }

  LinkReceiver link_;
  Gatherer::Inlet& inlet_;
  StreamOutlet& out_;
  Unpacker unpacker_;
  std::vector<Frame> frames_;
};

}  // namespace swell
