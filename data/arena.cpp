#include "data/arena.hpp"

#include <algorithm>
#include <utility>

namespace swell {
namespace {

// Up to this, the first buffer fits what was built last time, and each later one is as large as
// all before it. So small requests need few buffers.
constexpr size_t max_spare_bytes = size_t{64} << 10;

}  // namespace

void Arena::add_buffer(size_t bytes) {
  Buffer buffer =
      pool_.take(std::max(bytes, std::min(root_ ? weight_ : used_before_, max_spare_bytes)));
  used_ -= room_.size();
  room_ = buffer.bytes();
  used_ += room_.size();
  weight_ += room_.size();
  if (root_) {
    root_.keep(buffer.into_lease());
  } else {
    root_ = std::move(buffer);
  }
}

void Arena::keep(Lease lease) {
  allocate_bytes(0);
  root_.keep(std::move(lease));
}

void Arena::keep(const Batch& input) {
  keep(input.lease);
  weight_ += input.weight;
}

void Arena::clear() {
  if (root_ && root_.keeps_others()) seal();
  room_ = root_.bytes();
}

Lease Arena::seal() {
  if (root_) used_before_ = used_ - room_.size();
  weight_ = used_ = 0;
  room_ = {};
  return root_.into_lease();
}

Batch Arena::seal(std::span<const Column> columns, Selection rows) {
  const size_t weight = weight_;
  return {columns, rows, weight, seal()};
}

}  // namespace swell
