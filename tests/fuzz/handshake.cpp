// No bytes get past either half of the handshake without the secret, and none on a control
// connection do more than end it.
#include <deque>

#include "engine/control/lifecycle.hpp"
#include "tests/fuzz/scripted_stream.hpp"
#include "transport/core/invariant.hpp"
#include "transport/handshake/handshake_steps.hpp"
#include "transport/mesh/control_plane.hpp"

namespace swell::fuzz {
namespace {

// Every socket is always ready, and no time passes.
class EagerLoop final : public EventLoop {
 public:
  Instant now() const override { return {}; }
  void after(Duration delay, Handler handler) override {
    if (delay <= Duration()) due_.push_back(std::move(handler));
  }
  Cancellable when_ready(int /*descriptor*/, short /*events*/, Handler handler) override {
    return timer({}, std::move(handler));
  }

  void run() {
    for (; !due_.empty(); due_.pop_front()) due_.front()();
  }

 private:
  std::deque<Handler> due_;
};

void play(const uint8_t* data, size_t size) {
  EagerLoop loop;
  const Credentials credentials{"secret"};
  int ended = 0;
  const auto done = [&ended](const HandshakeEnd& end) {
    ensure(end.result != HandshakeEnd::Result::accepted, "a stranger is turned away");
    ++ended;
  };
  const auto judge = [](const Hello&) -> Answer { broken_invariant("a stranger is not judged"); };
  const Cancellable listener =
      accept_handshake(loop, scripted(data, size), credentials, {}, judge, done);
  const Cancellable dialler =
      start_handshake(loop, scripted(data, size), credentials, {}, std::nullopt, false, done);
  ControlPlane control_plane(loop, 0, std::chrono::seconds(1),
                             {[](Bytes message) { Notice::decode(message); },
                              [&ended](uint32_t, const std::string&) { ++ended; }});
  control_plane.add_neighbour(1, scripted(data, size));
  loop.run();
  ensure(ended == 3, "each connection ends once");
}

}  // namespace
}  // namespace swell::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  swell::fuzz::play(data, size);
  return 0;
}
