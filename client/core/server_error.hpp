// What the client of an outside server throws.
#pragma once

#include <stdexcept>

namespace swell {

// The server cannot be reached or is busy, so the same call may work later.
class ServerAway : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The server or its client will never take this call: a name or a password is wrong, for example.
class ServerRefusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace swell
