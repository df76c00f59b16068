// The memory that a node's operators hold between them, against `state_limit`.
#pragma once

#include <atomic>
#include <cstddef>

namespace swell {

class StateBudget {
 public:
  explicit StateBudget(size_t limit) : limit_(limit) {}

  size_t limit() const { return limit_; }

  // One operator's state has changed in size, on any thread. Throws std::runtime_error if it has
  // grown and the total is past the limit.
  void change(size_t from, size_t to, const char* hint);

 private:
  size_t limit_;
  std::atomic<size_t> used_{0};
};

}  // namespace swell
