// Turns a number into one that looks random, one to one and the same on every node.
#pragma once

#include <cstdint>

namespace swell {

// The last step of SplitMix64.
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

}  // namespace swell
