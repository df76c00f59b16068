// Connects the two ends of a link by a Unix socket, which can pass memory descriptors. The sender
// listens on a random abstract name, and each end presents a token that was sent only over the
// link's authenticated socket. So the ends meet if they share a kernel and a network namespace, and
// any other process gets nothing.
#pragma once

#include <array>
#include <deque>

#include "transport/core/descriptor.hpp"

namespace swell::shm {

using Token = std::array<unsigned char, 16>;

// The sender sends this to the receiver. All zeros declines.
struct Invitation {
  Token name;
  Token guest_token;
  Token host_token;
};

// No call waits. Each throws some std::runtime_error if the two ends cannot meet.
class Host {
 public:
  Host();

  const Invitation& invitation() const { return invitation_; }
  // Empty until the guest has come.
  Descriptor poll();

 private:
  Invitation invitation_;
  Descriptor listener_;
  std::deque<Descriptor> callers_;
};

class Guest {
 public:
  explicit Guest(const Invitation& invitation);

  // Empty until the host has answered.
  Descriptor poll();

 private:
  Invitation invitation_;
  Descriptor socket_;
  bool called_ = false;
};

}  // namespace swell::shm
