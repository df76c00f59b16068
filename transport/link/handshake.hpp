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

namespace swell {

using Digest = std::array<uint8_t, 32>;
using Nonce = std::array<uint8_t, 16>;

Digest digest_of(std::string_view text);
Nonce random_nonce();

// What a connection is for. `from` dials it.
struct ConnectionId {
  static constexpr uint32_t control = UINT32_MAX;
  static constexpr uint32_t visit = UINT32_MAX - 1;  // By one who is no node, for its figures.

  uint32_t from;
  uint32_t to;
  uint32_t stream;  // Or one of those.

  auto operator<=>(const ConnectionId&) const = default;
};

// Opens the first message of each side, and keeps its place in every version.
struct Greeting {
  std::array<char, 7> magic{'s', 'w', 'e', 'l', 'l', '\r', '\n'};
  uint8_t version = protocol_version;

  bool is_swell() const { return magic == Greeting().magic; }
};

struct Hello {
  Greeting greeting;
  ConnectionId id;
  Digest plan;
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
  Digest proof;
};

Digest dialler_proof(std::string_view secret, const Hello& hello, const Challenge& challenge,
                     const Digest& binding = {});
Digest listener_proof(std::string_view secret, const Hello& hello, const Challenge& challenge,
                      Answer answer, const Digest& binding = {});
// In constant time.
bool same_proof(const Digest& a, const Digest& b);

// Why a connection was refused, in words that hold at either end.
std::string_view reason_for(Answer answer);

}  // namespace swell
