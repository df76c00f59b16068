// The real pool, its rules and its rings, on imaginary cores and in simulated time. Only the
// kernels are stand-ins: an activation moves one item through each queue, and takes a random time.
//
// Caches, memory and the kernels' locks are left out, but for the fixed costs below.
#pragma once

#include <vector>

#include "engine/schedule/rules.hpp"

namespace swell::bench {

inline constexpr double attempt_us = 0.1;  // The cost of trying a kernel.
inline constexpr double switch_us = 1;     // The cost of changing to another kernel.
inline constexpr double wake_us = 5;

struct ImaginedKernel {
  double mean_us;  // The mean of an activation's time, which is exponentially distributed.
  bool parallel;
  std::vector<KernelId> feeders;  // The kernels that feed this one. They are listed before it.
};

struct Scenario {
  std::vector<ImaginedKernel> kernels;
  std::vector<double> speeds;  // The speed of each worker's core.
  uint64_t items;
  uint64_t seed;
};

// How many times as fast as one core that does nothing but the kernels' work.
double simulate(const Scenario& scenario, const Rules& rules);

// A random number from 0 to under 1.
double uniform(uint64_t seed, uint64_t index);

}  // namespace swell::bench
