#include "transport/resume/resumable.hpp"

#include "tests/catch.hpp"
#include "transport/core/setup_message.hpp"
#include "transport/link/link_receiver.hpp"
#include "transport/link/link_sender.hpp"

namespace swell {
namespace {

// Both ends of a link, on sockets that the test replaces as a Reconnector would.
struct ResumedLink {
  static constexpr LinkOptions options{.buffers = 8, .every = 4, .frame_bytes = 512};

  void connect() {
    std::tie(near, far) = connected_pair();
    sender_sockets->offer(near);
    receiver_sockets->offer(far);
  }

  void send(Confirm confirm = Confirm::never, Bytes body = {}, Lease lease = {}) {
    REQUIRE(sender.make_room({}));
    sender.send({{.confirm = confirm, .length = static_cast<uint32_t>(body.size())},
                 body,
                 {},
                 std::move(lease)});
    sender.flush();
  }

  // More frames that hold credits than are worth copying.
  void send_five() {
    for (int i = 0; i < 5; ++i) send(Confirm::arrival);
  }

  // The receiver checks that frames arrive in order, with no gap or repeat.
  void settle() {
    for (bool moved = true; moved;) {
      std::vector<Frame> frames;
      moved = receiver.receive(frames);
      std::ranges::move(frames, std::back_inserter(arrived));
      moved |= receiver.grant();
      moved |= sender.flush();
    }
  }

  std::unique_ptr<Connection> open(LinkEnd end) {
    if (!near) connect();
    return make_resumable(end, end == LinkEnd::sender ? sender_sockets : receiver_sockets,
                          options.frame_bytes);
  }

  std::shared_ptr<Replacement> sender_sockets = std::make_shared<Replacement>();
  std::shared_ptr<Replacement> receiver_sockets = std::make_shared<Replacement>();
  Socket near;
  Socket far;
  LinkCounters counters;
  Doorbell bell;
  LinkSender sender{open(LinkEnd::sender), 0, options, counters};
  LinkReceiver receiver{open(LinkEnd::receiver), 0, options, bell};
  std::vector<Frame> arrived;
};

TEST_CASE_METHOD(ResumedLink, "frames sent before, during and after a break each arrive once") {
  settle();
  send();
  settle();
  near->hang_up();
  send();
  settle();
  CHECK(arrived.size() == 1);

  connect();
  sender.flush();
  send();
  settle();
  send();
  settle();
  CHECK(arrived.size() == 4);
  CHECK(counters.reconnects.get() == 1);
}

TEST_CASE_METHOD(ResumedLink, "a grant that a break lost is repeated") {
  near->hang_up();
  settle();
  CHECK_FALSE(sender.make_room({}));
  connect();
  settle();
  CHECK(sender.make_room({}));
}

TEST_CASE_METHOD(ResumedLink, "frames are acknowledged at once only if many ask to be") {
  settle();
  send();
  settle();
  CHECK(sender_sockets->acknowledged == 0);
  send_five();
  settle();
  CHECK(sender_sockets->acknowledged == 6);
}

TEST_CASE_METHOD(ResumedLink,
                 "a lone frame that holds a credit is copied, and resumed from the copy") {
  settle();
  near->hang_up();
  const Buffer upstream = BufferPool().take(8);
  std::ranges::fill(upstream.bytes(), std::byte{7});
  send(Confirm::arrival, upstream.bytes().first(8), upstream.lease());
  settle();
  connect();
  sender.flush();
  REQUIRE(upstream.lease().sole());
  std::ranges::fill(upstream.bytes(), std::byte{0});
  settle();
  REQUIRE(arrived.size() == 1);
  CHECK(std::ranges::count(arrived[0].body, std::byte{7}) == 8);
}

TEST_CASE_METHOD(ResumedLink, "resuming from a frame that is not retained is malformed") {
  settle();
  send_five();
  settle();
  connect();
  sender.flush();
  const FrameNumber received = GENERATE(4, 6);
  send_setup_message(far, FrameHeader{.kind = FrameKind::grant, .length = sizeof(Grant)});
  send_setup_message(far, Grant{8, received});
  CHECK_THROWS_WITH(sender.flush(), mentions("expected from 5 to 5"));
}

}  // namespace
}  // namespace swell
