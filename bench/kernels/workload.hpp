// The benchmarks of Min and Eom's DANBI. Each is written three ways, around the same functions.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <swell/kernels.hpp>

#include "data/scramble.hpp"

namespace swell::bench {

// A hash of some output, which depends on the output's order.
struct Digest {
  template <class T>
  void add(std::span<const T> items) {
    if (items.empty()) return;
    const std::string_view bytes(reinterpret_cast<const char*>(items.data()), items.size_bytes());
    value = scramble(value + std::hash<std::string_view>()(bytes));
  }
  bool operator==(const Digest&) const = default;

  uint64_t value = 0;
};

// Its input is made once, when it is constructed.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual Digest run_serial() const = 0;
  virtual Digest run_swell(const RunOptions& options) const = 0;
  virtual Digest run_tbb() const = 0;  // In the caller's arena.
};

// The items that may be on their way at once, in each queue or in a pipeline of oneTBB.
inline constexpr size_t in_flight = 16;

// A `size` of 1 takes some milliseconds.
std::unique_ptr<Workload> make_merge_sort(size_t size);
std::unique_ptr<Workload> make_fm_radio(size_t size);
std::unique_ptr<Workload> make_gaussian(size_t size);
std::unique_ptr<Workload> make_dedup(size_t size);

}  // namespace swell::bench
