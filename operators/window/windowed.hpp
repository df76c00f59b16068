// What `aggregate` and `top` share: rows go through a projection into windows, unless they are
// late.
#pragma once

#include "engine/graph/stateful_operator.hpp"
#include "expr/bind/select_list.hpp"
#include "operators/window/windows.hpp"

namespace swell {

class Windowed : public StatefulOperator {
 public:
  void on_batch(Port port, const Batch& batch, Output& output) override;
  size_t state_bytes() const override { return windows_ ? windows_->bytes() : 0; }
  const char* state_hint() const override;

 protected:
  // Both throw QueryError. The first starts the projection with the keys. The second ends it with
  // the times, and gives the timing of the results.
  std::vector<Field> project_keys(const std::vector<std::string>& group_by,
                                  const expr::Scope& scope);
  Timing open_windows(const Window& window, const Schema& input, std::span<const Field> keys,
                      States blank, Half half);

  expr::Projection& projection() { return projection_; }
  Windows& windows() { return *windows_; }

 private:
  expr::Projection projection_;
  std::unique_ptr<Windows> windows_;
  bool goes_by_time_ = false;
  Arena arena_;
};

// Throws QueryError.
void check_window(const Window& window);

}  // namespace swell
