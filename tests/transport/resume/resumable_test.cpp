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

  void send(uint8_t confirm = 0) {
    REQUIRE(sender.make_room({}));
    sender.send({{.confirm = confirm}, {}});
    sender.flush();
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

TEST_CASE_METHOD(ResumedLink, "a frame is acknowledged at once only if it asks to be") {
  settle();
  send();
  settle();
  CHECK(sender_sockets->acknowledged == 0);
  send(1);
  settle();
  CHECK(sender_sockets->acknowledged == 2);
}

TEST_CASE_METHOD(ResumedLink, "resuming from a frame that is not retained is malformed") {
  settle();
  send(1);
  settle();
  connect();
  sender.flush();
  const FrameNumber received = GENERATE(0, 2);
  send_setup_message(far, FrameHeader{.kind = FrameKind::grant, .length = sizeof(Grant)});
  send_setup_message(far, Grant{8, received});
  CHECK_THROWS_WITH(sender.flush(), mentions("expected from 1 to 1"));
}

}  // namespace
}  // namespace swell
