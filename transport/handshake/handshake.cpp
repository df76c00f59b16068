#include "transport/handshake/handshake.hpp"

#include <stdexcept>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

namespace swell {
namespace {

// `role` prevents one side's proof from being replayed as the other's.
Sha256 sign(std::string_view secret, char role, const Hello& hello, const Challenge& challenge,
            Answer answer, const Sha256& binding) {
  ByteWriter message;
  message.put(role);
  message.put(hello);
  message.put(challenge);
  message.put(answer);
  message.put(binding);
  Sha256 proof{};
  if (!HMAC(EVP_sha256(), secret.empty() ? "" : secret.data(), static_cast<int>(secret.size()),
            reinterpret_cast<const uint8_t*>(message.bytes().data()), message.bytes().size(),
            proof.data(), nullptr)) {
    throw std::runtime_error("OpenSSL cannot compute HMAC-SHA256");
  }
  return proof;
}

}  // namespace

Nonce random_nonce() {
  Nonce nonce{};
  if (RAND_bytes(nonce.data(), static_cast<int>(nonce.size())) != 1) {
    throw std::runtime_error("OpenSSL has no random bytes");
  }
  return nonce;
}

Sha256 dialler_proof(std::string_view secret, const Hello& hello, const Challenge& challenge,
                     const Sha256& binding) {
  return sign(secret, 'd', hello, challenge, Answer::accepted, binding);
}

Sha256 listener_proof(std::string_view secret, const Hello& hello, const Challenge& challenge,
                      Answer answer, const Sha256& binding) {
  return sign(secret, 'l', hello, challenge, answer, binding);
}

bool same_proof(const Sha256& a, const Sha256& b) {
  return CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string_view reason_for(Answer answer) {
  switch (answer) {
    case Answer::wrong_secret:
      return "the two nodes have different secrets";
    case Answer::wrong_plan:
      return "the two nodes were given different queries or --set options";
    case Answer::wrong_node:
      return "another node listens at that address";
    case Answer::taken:
      return "another process has already joined as that node";
    case Answer::not_yet:
      return "it is not yet ready for its links";
    default:
      return "no reason was given";
  }
}

}  // namespace swell
