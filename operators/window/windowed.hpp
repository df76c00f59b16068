// What `aggregate` and `top` share: rows go through a projection into windows, unless they are
// late.
#pragma once

#include "engine/graph/stateful_operator.hpp"
#include "expr/run/projection.hpp"
#include "operators/window/window.hpp"
#include "operators/window/windows.hpp"

namespace swell {

// Which rows of a stream are taken together.
struct GroupBy {
  Schema input;
  Window window;
  expr::BoundExpressions keys;
  // For a final phase: those of the whole aggregate, which it can take over from.
  std::optional<StateColumns> key_columns = {};
};

class Windowed : public StatefulOperator, public Saveable {
 public:
  void on_batch(Port port, const Batch& batch, Output& output) override;
  size_t state_bytes() const override { return windows_->bytes(); }
  const char* state_hint() const override;
  void on_growth(const std::function<void()>& recount) override { windows_->on_growth(recount); }

  void flush() override { windows_->flush(); }

  std::vector<StateTable> state_tables() const override { return windows_->state_tables(); }
  void restore(size_t table, const Batch& rows) override { windows_->restore(table, rows); }
  void resume(const Marks& marks) override { windows_->resume(marks); }
  void save(StateWriter& out) override { windows_->save(out); }
  bool outlasts_end() const override { return windows_->outlasts_end(); }

 protected:
  // `blank` reads `values`, which follow the keys in the batches that it is given.
  Windowed(const GroupBy& group_by, const expr::BoundExpressions& values, States blank,
           Phase phase);

  Windows& windows() { return *windows_; }

 private:
  size_t input_fields_;
  bool goes_by_time_;
  expr::Projection projection_;
  std::unique_ptr<Windows> windows_;
  Arena arena_;
};

}  // namespace swell
