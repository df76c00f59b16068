// A frame that crosses shared memory twice is forwarded by reference.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>

#include "tests/conformance/ends.hpp"

namespace swell::conformance {
namespace {

// A node in the middle, which passes on every frame from where it arrived.
struct Relay final : End {
  Relay(std::unique_ptr<Connection> from, std::unique_ptr<Connection> to, uint32_t stream)
      : in(std::move(from), stream, {}, bell), out(std::move(to), stream + 1, {}, counters) {}

  bool step() override {
    std::vector<Frame> frames;
    const bool moved = in.receive(frames);
    std::ranges::move(frames, std::back_inserter(waiting));
    for (; !waiting.empty() && out.make_room({}); waiting.pop_front()) {
      waiting.front().header.confirm = Confirm::arrival;
      out.send(std::move(waiting.front()));
    }
    const bool sent = out.flush();
    return in.grant() || sent || moved;
  }
  bool arm(WakeSet& wakes) override {
    return in.arm(wakes, true) && out.arm(wakes, !waiting.empty());
  }

  Doorbell bell;
  LinkCounters counters;
  LinkReceiver in;
  LinkSender out;
  std::deque<Frame> waiting;
};

// The sender, some relays, and the receiver. Each link's stream is one more than the last's.
struct Chain {
  explicit Chain(uint32_t middle) {
    LinkEnds link = rig->connect(0);
    sender.emplace(std::move(link.sender), 0, LinkOptions());
    for (uint32_t stream = 0; stream < middle; ++stream) {
      LinkEnds next = rig->connect(stream + 1);
      relays.push_back(
          std::make_unique<Relay>(std::move(link.receiver), std::move(next.sender), stream));
      link = std::move(next);
    }
    receiver.emplace(std::move(link.receiver), middle, LinkOptions());
    receiver->stream = 0;  // For the content that it expects.
  }

  void run(const std::function<bool()>& done) {
    std::vector<End*> ends{&*sender, &*receiver};
    for (const auto& relay : relays) ends.push_back(relay.get());
    run_until(*rig, ends, done);
  }

  size_t borrowed() const {
    return static_cast<size_t>(std::ranges::count(
        receiver->held, Confirm::release, [](const Frame& frame) { return frame.header.confirm; }));
  }

  // With all the credit that it has, whatever has become of its peer.
  void write_on() {
    sender->lengths.assign(1000, full);
    try {
      while (sender->step()) {
      }
    } catch (const ConnectionLost&) {
      SUCCEED();
    }
  }

  std::unique_ptr<Rig> rig = make_rig("shm", {});
  std::optional<Sending> sender;
  std::vector<std::unique_ptr<Relay>> relays;
  std::optional<Receiving> receiver;
};

constexpr size_t held_frames = 40;

TEST_CASE("forwarded frames are lent along a chain, and their credits come back") {
  Chain chain(GENERATE(1U, 3U));
  chain.sender->lengths.assign(1000, full);
  chain.receiver->hold = held_frames;
  chain.run([&] { return chain.receiver->lengths.size() >= 500; });
  CHECK(chain.borrowed() == held_frames);
  chain.receiver->hold = 0;
  chain.run([&] { return chain.receiver->lengths.size() == 1000; });
}

TEST_CASE("a trickle of forwarded frames is copied") {
  Chain chain(1);
  chain.receiver->hold = held_frames;
  for (size_t sent = 1; sent <= held_frames; ++sent) {
    chain.sender->lengths.push_back(full);
    chain.run([&] { return chain.receiver->held.size() == sent; });
  }
  CHECK(chain.borrowed() == 0);
}

TEST_CASE("a forwarded frame survives the death of the node in the middle") {
  const bool is_killed = GENERATE(true, false);
  CAPTURE(is_killed);
  Chain chain(1);
  chain.sender->lengths.assign(held_frames, full);
  chain.receiver->hold = held_frames;
  if (is_killed) {
    const pid_t middle = fork();
    while (middle == 0) chain.relays[0]->step();
    chain.relays.clear();
    const std::unique_ptr<const pid_t, void (*)(const pid_t*)> reaper(&middle,
                                                                      [](const pid_t* pid) {
                                                                        kill(*pid, SIGKILL);
                                                                        waitpid(*pid, nullptr, 0);
                                                                      });
    chain.run([&] { return chain.receiver->held.size() == held_frames; });
  } else {
    chain.run([&] { return chain.receiver->held.size() == held_frames; });
    chain.relays.clear();
  }
  REQUIRE(chain.borrowed() > held_frames / 2);

  chain.write_on();
  REQUIRE(chain.sender->counters.frames.get() > 2 * held_frames);
  chain.receiver->release(0);  // It checks every byte.
  CHECK(chain.receiver->lengths.size() == held_frames);
}

}  // namespace
}  // namespace swell::conformance
