#include <optional>
#include <utility>

#include "tests/catch.hpp"
#include "transport/link/link_receiver.hpp"
#include "transport/link/link_sender.hpp"

namespace swell {
namespace {

// What a test puts into a connection, and what it finds there.
struct Wire {
  std::vector<Frame> incoming;
  std::vector<Frame> sent;
};

class FakeConnection final : public Connection {
 public:
  explicit FakeConnection(Wire& wire) : wire_(wire) {}

  void send(Frame frame) override { wire_.sent.push_back(std::move(frame)); }
  bool flush() override { return false; }
  size_t unfinished() const override { return 0; }
  bool receive(std::vector<Frame>& frames) override {
    frames = std::exchange(wire_.incoming, {});
    return !frames.empty();
  }
  bool arm(WakeSet& wakes, bool for_frames) override {
    if (for_frames) wakes.watch(0, POLLIN);
    return true;
  }

 private:
  Wire& wire_;
};

struct Receiving {
  // The limit of the grant that is due, if one is.
  std::optional<FrameNumber> grant() {
    if (!link.grant()) return std::nullopt;
    return ByteReader(wire.sent.back().body).get<Grant>().limit;
  }

  std::vector<Frame> arrive(size_t count) {
    while (count-- > 0) wire.incoming.push_back({{.sequence = next++}, {}});
    std::vector<Frame> frames;
    link.receive(frames);
    return frames;
  }

  Wire wire;
  Doorbell bell;
  WakeSet wakes;
  FrameNumber next = 0;
  LinkReceiver link{std::make_unique<FakeConnection>(wire), 0, {.buffers = 10, .every = 3}, bell};
};

TEST_CASE_METHOD(Receiving, "credit returns every few frames, and a release then wakes nobody") {
  CHECK(grant() == 10);
  auto frames = arrive(2);
  CHECK(link.arm(wakes, true));
  frames.clear();
  CHECK_FALSE(bell.rung());
  CHECK_FALSE(grant());
  arrive(1);
  CHECK(grant() == 13);
}

TEST_CASE_METHOD(Receiving, "a sender that is short gets each credit at once, in frame order") {
  grant();
  auto frames = arrive(8);
  frames[1] = {};
  CHECK(link.arm(wakes, true));
  CHECK_FALSE(grant());
  frames[0] = {};
  CHECK(bell.rung());
  CHECK(grant() == 12);
}

TEST_CASE_METHOD(Receiving, "a frame out of turn is malformed") {
  grant();
  SECTION("without credit") { CHECK_THROWS_WITH(arrive(11), mentions("had no credit")); }
  SECTION("after a gap") {
    ++next;
    CHECK_THROWS_WITH(arrive(1), mentions("number 1"));
  }
}

TEST_CASE("a sender spends what it is granted, and listens only when it has run out") {
  Wire wire;
  LinkCounters counters;
  LinkSender link(std::make_unique<FakeConnection>(wire), 0, {}, counters);
  const auto deliver = [&wire](const Grant& grant) {
    wire.incoming.push_back({{.kind = FrameKind::grant}, bytes_of(grant)});
  };
  const Instant start;
  CHECK_FALSE(link.make_room(start));

  const Grant two{2, 0};
  deliver(two);
  deliver(two);
  while (link.make_room(start)) link.send({});
  CHECK(wire.sent.size() == 2);
  WakeSet wakes;
  CHECK((link.arm(wakes, false) && wakes.descriptors.empty()));
  CHECK((link.arm(wakes, true) && wakes.descriptors.size() == 1));

  SECTION("the wait is counted") {
    const Grant three{3, 2};
    deliver(three);
    CHECK(link.make_room(start + Duration(500)));
    CHECK(counters.credit_stall_ns.get() == 500);
  }
  SECTION("a grant for frames that were never sent is malformed") {
    const Grant false_grant{9, 3};
    deliver(false_grant);
    CHECK_THROWS_AS(link.make_room(start), Malformed);
  }
}

}  // namespace
}  // namespace swell
