// Works out one window function for the rows of many partitions, a piece of rows at a time.
#pragma once

#include <functional>
#include <memory>

#include "operators/analytic/frame_finder.hpp"
#include "transport/core/bytes.hpp"

namespace swell {

class WindowFunction {
 public:
  virtual ~WindowFunction() = default;

  virtual void resize(size_t partitions) = 0;
  virtual size_t bytes() const = 0;

  // Drops the results of the last piece.
  virtual void begin_piece() = 0;
  // Adds the partition's current row to the piece. Every row of its frame has come. Gives the first
  // position, apart from 0, that it may read for a later row.
  virtual int64_t step(uint32_t id, const Partition& partition) = 0;
  // About how much text the piece's results hold.
  virtual size_t text_bytes() const { return 0; }
  // The results for some of the piece's rows. Throws RowError for a total that its type cannot
  // hold.
  virtual Column results(size_t first, size_t count, Arena& arena) = 0;

  // Between pieces: what it knows of a partition besides the rows that are held.
  virtual void save(uint32_t id, ByteWriter& out) = 0;
  virtual void restore(uint32_t id, ByteReader& in, const Partition& partition) = 0;
};

// All of these must outlive the function.
struct WindowInput {
  const WindowCall& call;
  const OrderedRows& rows;
  const OrderedRows::Place& place;
  const std::function<void()>& recount;  // See StateHolder::on_growth().

  FrameFinder frame() const { return {call, rows, place}; }
  // A batch of the call's arguments, which lies in the arena.
  Batch arguments_of(Ids ids, size_t count, Arena& arena) const {
    const auto columns = arena.allocate<Column>(count);
    for (size_t i = 0; i < count; ++i)
      columns[i] = rows.values().take(place.first_argument + i, ids, arena);
    return {columns, Selection::all(static_cast<uint32_t>(ids.size())), 0, {}};
  }
};

// Saves one group of one accumulator. The group's state takes all the rest of the bytes.
inline void save_group(const States& states, uint32_t group, ByteWriter& out) {
  Arena arena;
  out.put_bytes(std::as_bytes(std::span(states[0].save({&group, 1}, arena).text(0))));
}
inline void restore_group(States& states, uint32_t group, ByteReader& in) {
  const std::array offsets{0U, static_cast<uint32_t>(in.remaining())};
  const Column saved{Layout::text, in.take(in.remaining()).data(), nullptr, offsets.data()};
  states[0].absorb({&group, 1}, saved, Selection::all(1));
}

// row_number, rank and dense_rank.
std::unique_ptr<WindowFunction> make_ranking(const WindowInput& input);
// first_value and last_value, and so lag and lead.
std::unique_ptr<WindowFunction> make_frame_value(const WindowInput& input);
// An aggregate with small states, whose cost does not grow with the frame.
std::unique_ptr<WindowFunction> make_merged_aggregate(const WindowInput& input);
// Any aggregate. Each time that its frame loses a row, it adds all the others again.
std::unique_ptr<WindowFunction> make_rebuilt_aggregate(const WindowInput& input);

}  // namespace swell
