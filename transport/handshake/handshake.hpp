// The four messages that open every connection between two nodes. Each side proves that it knows
// the secret without sending it:
//
//   dialler    Hello  ->            Proof  ->
//   listener          <- Challenge         <- Verdict
//
// With TLS, its own handshake follows the Challenge, and both proofs cover its `binding`.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "transport/core/frame.hpp"
#include "transport/core/sha256.hpp"

namespace swell {

using Nonce = std::array<uint8_t, 16>;

Nonce random_nonce();

// Names a link or a control connection between two nodes. `from` dials it.
struct ConnectionId {
  static constexpr uint32_t control = UINT32_MAX;
  static constexpr uint32_t visit = UINT32_MAX - 1;  // A monitor asks for statistics.

  uint32_t from;
  uint32_t to;
  uint32_t stream;  // A stream's number, or `control`, or `visit`.

  auto operator<=>(const ConnectionId&) const = default;
};

// The start of each side's first message. Its layout is the same in every protocol version.
struct Greeting {
  std::array<char, 7> magic{'s', 'w', 'e', 'l', 'l', '\r', '\n'};
  uint8_t version = protocol_version;

  bool is_swell() const { return magic == Greeting().magic; }
};

struct Hello {
  Greeting greeting;
  ConnectionId id;
  Sha256 plan;
  Nonce incarnation;  // The same on all of a process's connections.
  Nonce nonce;
};

struct Challenge {
  Greeting greeting;
  Nonce nonce;
  Nonce incarnation = {};
  uint8_t tls = 0;
};

enum class Answer : uint8_t {
  accepted,
  wrong_secret,
  wrong_plan,
  wrong_node,
  taken,    // Another process has joined as the dialler's node.
  not_yet,  // The listener does not expect this link yet, and has no room to hold it.
};

struct Verdict {
  Answer answer;
  Sha256 proof;
};

Sha256 dialler_proof(std::string_view secret, const Hello& hello, const Challenge& challenge,
                     const Sha256& binding = {});
Sha256 listener_proof(std::string_view secret, const Hello& hello, const Challenge& challenge,
                      Answer answer, const Sha256& binding = {});
// Compares in constant time.
bool same_proof(const Sha256& a, const Sha256& b);

// Why a connection was refused, worded so that either end can report it.
std::string_view reason_for(Answer answer);

}  // namespace swell
