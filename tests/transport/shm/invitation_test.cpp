#include "transport/shm/invitation.hpp"

#include "tests/catch.hpp"

namespace swell::shm {
namespace {

TEST_CASE("only the guest with the token is let in, and a stranger does not keep it out") {
  Host host;
  Invitation guessed = host.invitation();
  guessed.guest_token[15] ^= 1;
  Guest stranger(guessed);
  CHECK_FALSE(stranger.poll());
  CHECK_FALSE(host.poll());
  CHECK_THROWS_WITH(stranger.poll(), mentions("did not answer"));

  Guest guest(host.invitation());
  CHECK_FALSE(guest.poll());
  CHECK(host.poll());
  CHECK(guest.poll());
}

TEST_CASE("a guest trusts no host but the one that invited it") {
  Host host;
  Invitation another = host.invitation();
  SECTION("with another token") { another.host_token[0] ^= 1; }
  SECTION("that is not on this machine") { another.name[0] ^= 1; }
  Guest guest(another);
  CHECK_THROWS((guest.poll(), host.poll(), guest.poll()));
}

}  // namespace
}  // namespace swell::shm
