// The descriptors and address space that `transport: auto` may spend on shared memory. Links beyond
// this budget use TCP, so that the rest of the node does not run short.
#pragma once

#include <algorithm>
#include <string>

#include "transport/core/descriptor.hpp"

namespace swell::shm {

class Allowance {
 public:
  explicit Allowance(size_t descriptors_needed)
      : descriptors_(descriptor_limit() - std::min(descriptors_needed, descriptor_limit())) {
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) address_space_ = limit.rlim_cur / 8;
  }

  // Reserves one link's share. Returns the reason if it cannot, and otherwise an empty string.
  std::string take_link(size_t bytes) {
    constexpr size_t descriptors_a_link = 8;  // While it is being opened.
    if (descriptors_ < descriptors_a_link) return "`ulimit -n` leaves too few descriptors";
    if (address_space_ < bytes) return "it would take over an eighth of `ulimit -v`";
    descriptors_ -= descriptors_a_link;
    address_space_ -= bytes;
    return "";
  }

 private:
  size_t descriptors_;
  size_t address_space_ = 0;
};

}  // namespace swell::shm
