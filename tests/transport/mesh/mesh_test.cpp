#include "transport/mesh/mesh.hpp"

#include <deque>
#include <numeric>
#include <optional>

#include "tests/catch.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

constexpr ConnectionId control_0_1{0, 1, ConnectionId::control};
constexpr ConnectionId control_1_2{1, 2, ConnectionId::control};

// Three nodes' meshes on loopback, all on one event loop.
class LoopbackMeshes {
 public:
  struct Member {
    Descriptor listener;
    std::optional<Mesh> mesh;
    std::map<ConnectionId, Socket> links;
    std::vector<std::vector<std::byte>> messages;
    std::string refusal;
    std::function<void()> on_progress = [] {};
  };

  LoopbackMeshes() {
    for (const char* name : {"a", "b", "c"}) {
      Address address{"127.0.0.1", 0};
      members_.emplace_back().listener = listen_at(address);
      membership.nodes.push_back({name, address});
    }
    loop_.every(1ms, [this] {
      if (done_() || Clock::now() > deadline_) loop_.stop();
    });
  }

  Member& start(uint32_t node, const std::vector<ConnectionId>& ids) {
    Member& member = members_[node];
    membership.self = node;
    member.mesh.emplace(
        loop_, make_socket_provider(loop_, std::move(member.listener)), membership, ids,
        Mesh::Handlers{
            .link = [&member](
                        const ConnectionId& id,
                        const Socket& socket) { CHECK(member.links.emplace(id, socket).second); },
            .progressed = [&member] { member.on_progress(); },
            .renewed = [] {},
            .received =
                [&member](Bytes body) { member.messages.emplace_back(body.begin(), body.end()); },
            .refused = [&member](const std::string& why) { member.refusal = why; },
            .lost = [](const std::string& why) { FAIL(why); }});
    return member;
  }

  void run_until(std::function<bool()> done) {
    done_ = std::move(done);
    deadline_ = Clock::now() + 60s;
    loop_.run();
    REQUIRE(done_());
  }

  Membership membership{.secret = "secret", .peer_timeout = 1h};

 private:
  ControlLoop loop_;
  std::deque<Member> members_;
  std::function<bool()> done_;
  Instant deadline_;
};

class DescriptorLimit {
 public:
  explicit DescriptorLimit(size_t limit) {
    getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit lowered{limit, before_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &lowered);
  }
  ~DescriptorLimit() { setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
};

std::vector<ConnectionId> links_from_0_to_1(uint32_t count) {
  std::vector<ConnectionId> ids;
  ids.reserve(count);
  for (uint32_t stream = 0; stream < count; ++stream) ids.push_back({0, 1, stream});
  return ids;
}

TEST_CASE("a handler may add connections, and those already made are ignored") {
  LoopbackMeshes meshes;
  auto& a = meshes.start(0, {control_0_1});
  auto& b = meshes.start(1, {control_0_1});
  const std::vector<ConnectionId> all{control_0_1, {0, 1, 7}, {1, 0, 8}, {0, 1, 7}};
  a.on_progress = [&] { a.mesh->add(all); };
  b.on_progress = [&] { b.mesh->add(all); };
  meshes.run_until([&] { return a.mesh->complete() && b.mesh->complete(); });
  CHECK(a.links.size() == 2);
  CHECK(b.links.size() == 2);

  b.on_progress = [] {};
  b.mesh->add({{2, 1, 9}});
  CHECK_FALSE(b.mesh->complete());
  CHECK_THAT(b.mesh->describe_missing(), mentions("node 'c'") && mentions("it has not called"));
}

TEST_CASE("a link that is dialled before it is added is held, with what was sent on it") {
  LoopbackMeshes meshes;
  const ConnectionId link{0, 1, 7};
  auto& a = meshes.start(0, {control_0_1, link});
  auto& b = meshes.start(1, {control_0_1});
  meshes.run_until([&] { return a.mesh->complete() && b.mesh->complete(); });
  CHECK(b.links.empty());
  a.links.at(link)->write(std::array{bytes_of('x')});

  b.mesh->add({link});
  CHECK(b.links.empty());
  CHECK_FALSE(b.mesh->complete());
  std::array<std::byte, 1> got{};
  meshes.run_until([&] {
    return got[0] != std::byte() || (b.mesh->complete() && b.links.at(link)->read(got) > 0);
  });
  CHECK(got[0] == std::byte{'x'});
  CHECK(a.refusal.empty());
}

TEST_CASE("only so many early links are held, and the rest are dialled again") {
  const DescriptorLimit limit(256);
  LoopbackMeshes meshes;
  const auto links = links_from_0_to_1(70);
  auto& a = meshes.start(0, links);
  auto& b = meshes.start(1, {});
  meshes.run_until([&] {
    return a.links.size() >= 64 &&
           a.mesh->describe_missing().ends_with("(it is not yet ready for its links)");
  });
  CHECK(a.links.size() == 64);

  b.mesh->add(links);
  meshes.run_until([&] { return a.mesh->complete() && b.mesh->complete(); });
  CHECK(b.links.size() == 70);
  CHECK(a.refusal.empty());
}

TEST_CASE("adding more connections than there are descriptors adds none") {
  const DescriptorLimit limit(256);
  LoopbackMeshes meshes;
  auto& b = meshes.start(1, {});
  CHECK_THROWS_WITH(b.mesh->add(links_from_0_to_1(250)), mentions("raise `ulimit -n`"));
  CHECK(b.mesh->complete());
}

TEST_CASE("a control connection carries messages before it is added") {
  LoopbackMeshes meshes;
  auto& a = meshes.start(0, {control_0_1});
  auto& b = meshes.start(1, {});
  b.mesh->broadcast(bytes_of('x'));
  meshes.run_until([&] { return !a.messages.empty(); });
  b.mesh->add({control_0_1});
  CHECK(b.mesh->complete());
}

TEST_CASE("an early link is refused if its node, secret or plan is wrong") {
  LoopbackMeshes meshes;
  meshes.start(1, {});
  std::string reason;
  SECTION("node") {
    meshes.membership.nodes[2].address = meshes.membership.nodes[1].address;
    reason = "another node listens at that address";
  }
  SECTION("secret") {
    meshes.membership.secret = "another";
    reason = "different secrets";
  }
  SECTION("plan") {
    meshes.membership.plan = sha256_of("another");
    reason = "different queries";
  }
  const bool misaddressed =
      meshes.membership.nodes[2].address == meshes.membership.nodes[1].address;
  auto& a = meshes.start(0, {{0, misaddressed ? 2U : 1U, 7}});
  meshes.run_until([&] { return !a.refusal.empty(); });
  CHECK_THAT(a.refusal, mentions(reason));
}

TEST_CASE("a broadcast of several MiB is passed on whole, also to a node that joins later") {
  LoopbackMeshes meshes;
  auto& a = meshes.start(0, {control_0_1});
  auto& b = meshes.start(1, {control_0_1, control_1_2});
  std::vector<uint32_t> numbers(2 << 20);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Bytes message = std::as_bytes(std::span(numbers));
  a.mesh->broadcast(message);
  a.mesh->broadcast(bytes_of('x'));
  meshes.run_until([&] { return b.messages.size() == 2; });
  auto& c = meshes.start(2, {control_1_2});
  meshes.run_until([&] { return c.messages.size() == 2; });
  REQUIRE(c.messages[0].size() == message.size());
  CHECK(std::memcmp(c.messages[0].data(), message.data(), message.size()) == 0);

  const std::string too_long(max_control_message_bytes + 1, 'x');
  CHECK_THROWS_WITH(a.mesh->broadcast(std::as_bytes(std::span(too_long))), mentions("64 MiB"));
}

}  // namespace
}  // namespace swell
