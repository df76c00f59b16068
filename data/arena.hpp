// Where a source or operator builds its batches: bump allocation from pooled buffers, so that the
// steady state never calls the system's allocator.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "data/batch.hpp"
#include "transport/core/buffer_pool.hpp"

namespace swell {

class Arena {
 public:
  // Room for `count` values, not initialised, and never a null pointer.
  template <class T>
  std::span<T> allocate(size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignment);
    return {static_cast<T*>(allocate_bytes(count * sizeof(T))), count};
  }

  // Says that what is being built also views memory under `lease`, or the buffers of `input`.
  void keep(Lease lease);
  void keep(const Batch& input);

  // Throws away all that was allocated or kept, and goes on in the same memory.
  void clear();

  // Starts afresh. All that was allocated or kept since the last time lives as long as the result.
  Lease seal();
  // The same, as a batch. `columns` and `rows` must lie in memory that was allocated or kept.
  Batch seal(std::span<const Column> columns, Selection rows);

 private:
  static constexpr size_t alignment = 8;

  void* allocate_bytes(size_t bytes) {
    bytes = (bytes + alignment - 1) / alignment * alignment;
    if (!root_ || bytes > room_.size()) add_buffer(bytes);
    return std::exchange(room_, room_.subspan(bytes)).data();
  }
  void add_buffer(size_t bytes);

  BufferPool pool_;
  Buffer root_;  // The first buffer, which keeps all the others.
  std::span<std::byte> room_;
  size_t weight_ = 0;
  size_t used_ = 0;  // With `room_`.
  size_t used_before_ = 0;
};

}  // namespace swell
