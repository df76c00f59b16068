#include "transport/catalog/self_test.hpp"

#include <sys/socket.h>

#include <array>
#include <thread>

namespace swell {
namespace {

template <class Attempt>
void repeat(Duration patience, const char* trouble, Attempt attempt) {
  for (const Instant deadline = Clock::now() + patience; !attempt();) {
    if (Clock::now() > deadline) throw ConnectionLost(trouble);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

}  // namespace

LinkEnds open_both_ends(Transport& transport, Duration patience, std::optional<uint32_t> stream) {
  auto [near, far] = connected_pair();
  const auto sender = transport.open(std::move(near), LinkEnd::sender, stream);
  const auto receiver = transport.open(std::move(far), LinkEnd::receiver, stream);
  LinkEnds link;
  repeat(patience, "a link does not connect", [&] {
    if (!link.sender) link.sender = sender->poll();
    if (!link.receiver) link.receiver = receiver->poll();
    return link.sender && link.receiver;
  });
  return link;
}

void self_test(Transport& transport, Duration patience) {
  const LinkEnds link = open_both_ends(transport, patience);
  std::vector<Frame> frames;
  link.sender->send({});
  repeat(patience, "a frame does not arrive", [&] {
    link.sender->flush();
    link.receiver->receive(frames);
    return !frames.empty();
  });
}

}  // namespace swell
