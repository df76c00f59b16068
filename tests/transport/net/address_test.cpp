#include "transport/net/address.hpp"

#include "tests/catch.hpp"

namespace swell {
namespace {

TEST_CASE("an address is a host and a port") {
  CHECK(Address::parse("work.example:7400") == Address{"work.example", 7400});
  CHECK(Address::parse("[::1]:7400").value().text() == "[::1]:7400");
  for (const char* text : {"host", "host:", ":1", "host:0", "host:65536", "host:1x", "::1:7400"}) {
    CAPTURE(text);
    CHECK_FALSE(Address::parse(text));
  }
}

TEST_CASE("loopback is told by its spelling") {
  for (const char* host : {"localhost", "127.3.2.1", "::1"}) CHECK(Address{host}.is_loopback());
  for (const char* host : {"0.0.0.0", "127.example"}) CHECK_FALSE(Address{host}.is_loopback());
}

}  // namespace
}  // namespace swell
