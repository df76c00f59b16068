#include "engine/data/arena.hpp"

#include <algorithm>
#include <utility>

namespace swell {
namespace {

// A new buffer is as large as all before it, up to this, so small requests need few buffers.
constexpr size_t max_spare_bytes = size_t{64} << 10;

}  // namespace

void* Arena::allocate_bytes(size_t bytes) {
  bytes = (bytes + alignment - 1) / alignment * alignment;
  if (!root_ || bytes > room_.size()) {
    Buffer buffer = pool_.take(std::max(bytes, std::min(weight_, max_spare_bytes)));
    room_ = buffer.bytes();
    weight_ += room_.size();
    if (root_) {
      root_.keep(buffer.into_lease());
    } else {
      root_ = std::move(buffer);
    }
  }
  return std::exchange(room_, room_.subspan(bytes)).data();
}

void Arena::keep(Lease lease) {
  allocate_bytes(0);
  root_.keep(std::move(lease));
}

void Arena::keep(const Batch& input) {
  keep(input.lease);
  weight_ += input.weight;
}

Lease Arena::seal() {
  weight_ = 0;
  return root_.into_lease();
}

Batch Arena::seal(std::span<const Column> columns, Selection rows) {
  const size_t weight = weight_;
  return {columns, rows, weight, seal()};
}

}  // namespace swell
