// Opens a node's connections, in whatever order the nodes start, and turns away everyone else.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "transport/core/descriptor.hpp"
#include "transport/link/address.hpp"
#include "transport/link/control_loop.hpp"
#include "transport/link/handshake.hpp"

namespace swell {

struct Peer {
  std::string name;
  Address address;
};

struct Membership {
  std::vector<Peer> nodes;
  uint32_t self = 0;
  std::string secret;
  Digest plan = {};
};

class Rendezvous {
 public:
  struct Handlers {
    // Once for each channel, with a socket whose other end has proved itself.
    std::function<void(const Channel&, Descriptor)> connected;
    // Trying again would not help.
    std::function<void(const std::string& message)> refused;
  };

  // `channels` are those with this node at either end.
  Rendezvous(ControlLoop& loop, Membership membership, Descriptor listener,
             const std::vector<Channel>& channels, Handlers handlers);
  ~Rendezvous();

  bool complete() const;
  // A node that is still missing, and the last thing that went wrong with it.
  std::string describe_missing() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace swell
