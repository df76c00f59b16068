// What every transport must do when the other end is not there.

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

#include "tests/conformance/ends.hpp"
#include "tests/conformance/strict_network.hpp"
#include "transport/posted/posted_transport.hpp"

namespace swell::conformance {
namespace {

constexpr int peer_socket = 100;

std::unique_ptr<Connection> wait_for(Opening& opening) {
  for (const Instant deadline = Clock::now() + patience; Clock::now() < deadline;) {
    if (auto connection = opening.poll()) return connection;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  throw std::logic_error("it never opened");
}

// It has far more to do than any test waits for.
std::unique_ptr<End> busy_end(LinkEnd end, std::unique_ptr<Connection> connection) {
  if (end == LinkEnd::receiver)
    return std::make_unique<Receiving>(std::move(connection), 0, LinkOptions());
  auto sender = std::make_unique<Sending>(std::move(connection), 0, LinkOptions());
  sender->lengths.assign(100'000, full);
  return sender;
}

void run_some(Rig& rig, const std::vector<End*>& ends) {
  run_until(rig, ends, [end = ends[0]] {
    if (const auto* sender = dynamic_cast<Sending*>(end))
      return sender->counters.frames.get() > 150;
    return dynamic_cast<Receiving&>(*end).lengths.size() > 150;
  });
}

void require_loss(Rig& rig, End& end) {
  REQUIRE_THROWS_AS(run_until(rig, {&end}, [] { return false; }), ConnectionLost);
}

LinkEnd other(LinkEnd end) { return end == LinkEnd::sender ? LinkEnd::receiver : LinkEnd::sender; }

TEST_CASE("a close from either side reaches the other") {
  const std::string name = GENERATE(from_range(all_transports()));
  const bool sender_stays = GENERATE(true, false);
  CAPTURE(name, sender_stays);
  const auto rig = make_rig(name, {});
  LinkEnds link = rig->connect(0);
  auto stays = busy_end(LinkEnd::sender, std::move(link.sender));
  auto leaves = busy_end(LinkEnd::receiver, std::move(link.receiver));
  if (!sender_stays) std::swap(stays, leaves);
  run_some(*rig, {stays.get(), leaves.get()});
  leaves.reset();
  require_loss(*rig, *stays);
}

TEST_CASE("a frame outlives its connection") {
  const std::string name = GENERATE(from_range(all_transports()));
  CAPTURE(name);
  const auto rig = make_rig(name, {});
  LinkEnds link = rig->connect(0);
  Sending sender(std::move(link.sender), 0, {});
  Receiving receiver(std::move(link.receiver), 0, {});
  sender.lengths = {full};
  receiver.hold = 1;
  run_until(*rig, {&sender, &receiver}, [&] { return !receiver.held.empty(); });
  {
    const LinkReceiver closing = std::move(receiver.link);
  }
  receiver.release(0);
  CHECK(receiver.lengths.size() == 1);
}

// The other end of the next test, in a process of its own. It ends by being killed.
TEST_CASE("peer", "[.]") {
  const auto rig = make_rig(std::getenv("PEER_TRANSPORT"), {});
  const LinkEnd end = std::getenv("PEER_SENDS") ? LinkEnd::sender : LinkEnd::receiver;
  const auto peer =
      busy_end(end, wait_for(*rig->transport()->open(Descriptor(peer_socket), end, {})));
  run_until(*rig, {peer.get()}, [] { return false; });
}

pid_t start_peer(const std::string& name, LinkEnd end, const Descriptor& socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket.get(), peer_socket);
  std::array<std::string, 4> words{"peer", "peer", "PEER_TRANSPORT=" + name,
                                   end == LinkEnd::sender ? "PEER_SENDS=1" : "PEER_RECEIVES=1"};
  std::array<char*, 3> arguments{words[0].data(), words[1].data()};
  std::vector<char*> environment{words[2].data(), words[3].data()};
  for (char** entry = environ; *entry; ++entry) environment.push_back(*entry);
  environment.push_back(nullptr);
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, "/proc/self/exe", &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
  return pid;
}

TEST_CASE("a peer that is killed in mid-stream is noticed") {
  const std::string name = GENERATE(from_range(real_transports()));
  const LinkEnd ours = GENERATE(LinkEnd::sender, LinkEnd::receiver);
  CAPTURE(name, ours);
  const auto rig = make_rig(name, {});
  auto [near, far] = connected_pair();
  const pid_t peer = start_peer(name, other(ours), far);
  far = {};
  const auto end = busy_end(ours, wait_for(*rig->transport()->open(std::move(near), ours, {})));
  run_some(*rig, {end.get()});
  kill(peer, SIGKILL);
  waitpid(peer, nullptr, 0);
  require_loss(*rig, *end);
}

TEST_CASE("a peer that never comes holds up no call, and its leaving is noticed") {
  const std::string name = GENERATE(from_range(all_transports()));
  const LinkEnd ours = GENERATE(LinkEnd::sender, LinkEnd::receiver);
  CAPTURE(name, ours);
  const auto rig = make_rig(name, {});
  auto [near, far] = connected_pair();
  std::unique_ptr<Opening> opening;
  LinkEnds link;  // `sender` is ours, whichever end that is, and nobody ever drives `receiver`.
  if (rig->transport()) {
    opening = rig->transport()->open(std::move(near), ours, {});
    for (int i = 0; i < 100 && !link.sender; ++i) link.sender = opening->poll();
  } else {
    link = rig->connect(0);
  }
  const auto end = link.sender ? busy_end(ours, std::move(link.sender)) : nullptr;
  while (end && end->step()) {
  }
  far = {};
  link.receiver.reset();
  if (end) {
    require_loss(*rig, *end);
  } else {
    CHECK_THROWS_AS(opening->poll(), ConnectionLost);
  }
}

TEST_CASE("too little lockable memory is an error that says what to change") {
  const auto transport = make_posted_transport(make_strict_network(1 << 20), {});
  CHECK_THROWS_WITH(transport->open(connected_pair().first, LinkEnd::receiver, {}),
                    mentions("6400 KiB") && mentions("ulimit -l") && mentions("credits.buffers"));
}

}  // namespace
}  // namespace swell::conformance
