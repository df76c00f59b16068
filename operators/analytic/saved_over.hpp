// What a checkpoint holds of an OVER: the rows that wait to be filed, the filed rows that a frame
// may still reach, and how far each partition and its functions have come.
#pragma once

#include <memory>
#include <vector>

#include "operators/analytic/over.hpp"
#include "operators/analytic/sequencer.hpp"
#include "operators/analytic/window_function.hpp"
#include "operators/state/state_tables.hpp"

namespace swell {

class SavedOver : public Saveable {
 public:
  std::vector<StateTable> state_tables() const final;
  void restore(size_t table, const Batch& rows) final;
  void resume(const Marks& marks) final;
  void save(StateWriter& out) final;

 protected:
  using Functions = std::vector<std::unique_ptr<WindowFunction>>;

  // The arguments may be constructed after this.
  SavedOver(const OverSpec& spec, OrderedRows& rows, Sequencer& sequencer, Functions& functions)
      : over_(spec), store_(rows), order_(sequencer), calls_(functions) {}

 private:
  void resume_partition(uint32_t id, uint32_t saved);
  void save_frames(Ids partitions, StateWriter& out);
  void save_partitions(Ids partitions, StateWriter& out);
  void save_rows(size_t table, Ids rows, std::span<const int64_t> positions, StateWriter& out);

  const OverSpec& over_;
  OrderedRows& store_;
  Sequencer& order_;
  Functions& calls_;

  // Until resume(), since a function may need its partition's rows:
  RowStore restored_;
  std::vector<uint32_t> restored_ids_;
};

}  // namespace swell
