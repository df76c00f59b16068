// One transport under test, behind the few things that differ between real and simulated ones.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transport/catalog/self_test.hpp"

namespace swell::conformance {

inline constexpr size_t full = body_capacity(LinkOptions().frame_bytes);

class Rig {
 public:
  virtual ~Rig() = default;

  virtual LinkEnds connect(uint32_t stream) = 0;
  // Sleeps as a thread would. False if nothing wakes it, which for a real transport takes a while.
  virtual bool sleep(WakeSet& wakes) = 0;

  // Null if this rig does not open links over sockets.
  virtual Transport* transport() { return nullptr; }
};

// "NAME" or "NAME/PROVIDER", for those that a query can name; or "shm:WAIT".
std::vector<std::string> real_transports();
// With "simulated", and "strict" for an endpoint as unforgiving as hardware.
std::vector<std::string> all_transports();

std::unique_ptr<Rig> make_rig(const std::string& name, const LinkOptions& options);

// Only a hang should ever reach this.
inline constexpr std::chrono::seconds patience{30};

}  // namespace swell::conformance
