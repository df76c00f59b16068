#include "engine/agents/state_budget.hpp"

#include <stdexcept>

#include <fmt/format.h>

namespace swell {

void StateBudget::change(size_t from, size_t to, const char* hint) {
  const size_t used = used_.fetch_add(to - from, std::memory_order_relaxed) + to - from;
  if (to <= from || used <= limit_) return;
  const auto mib = [](size_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
  throw std::runtime_error(
      fmt::format("it holds {:.4g} MiB, which takes its node past the state_limit of {:.4g} MiB; "
                  "raise runtime.state_limit, or {}",
                  mib(to), mib(limit_), hint));
}

}  // namespace swell
