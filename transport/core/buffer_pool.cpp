#include "transport/core/buffer_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <new>
#include <vector>

namespace swell {
namespace {

constexpr size_t smallest_bytes = 256;
constexpr size_t max_idle_bytes = size_t{8} << 20;
constexpr std::align_val_t cache_line{64};

}  // namespace

class Buffer::Block final : public Leasable {
 public:
  explicit Block(size_t size)
      : bytes(static_cast<std::byte*>(::operator new(size, cache_line)), size) {}
  ~Block() override { ::operator delete(bytes.data(), cache_line); }

  const std::span<std::byte> bytes;
  std::vector<Lease> kept;
  std::shared_ptr<BufferPool::Shelves> home;  // Set while leased.

 private:
  void on_release() noexcept override;
};

// A stack of idle blocks for each power of two.
struct BufferPool::Shelves {
  auto& shelf_for(size_t size) { return idle.at(static_cast<size_t>(std::countr_zero(size))); }

  std::mutex mutex;
  std::array<std::vector<std::unique_ptr<Buffer::Block>>, 48> idle;
  size_t idle_bytes = 0;
};

void Buffer::Block::on_release() noexcept {
  kept.clear();
  const auto shelves = std::move(home);
  std::unique_ptr<Block> self(this);
  const std::scoped_lock lock(shelves->mutex);
  if (shelves->idle_bytes + bytes.size() > max_idle_bytes) return;
  shelves->idle_bytes += bytes.size();
  shelves->shelf_for(bytes.size()).push_back(std::move(self));
}

Buffer::Buffer(Block* block) : block_(block), bytes_(block->bytes), lease_(block) {}

Lease Buffer::into_lease() {
  bytes_ = {};
  return std::move(lease_);
}

void Buffer::keep(Lease other) { block_->kept.push_back(std::move(other)); }

bool Buffer::keeps_others() const { return !block_->kept.empty(); }

BufferPool::BufferPool() : shelves_(std::make_shared<Shelves>()) {}

Buffer BufferPool::take(size_t bytes) {
  const size_t size = std::bit_ceil(std::max(bytes, smallest_bytes));
  std::unique_ptr<Buffer::Block> block;
  {
    const std::scoped_lock lock(shelves_->mutex);
    if (auto& shelf = shelves_->shelf_for(size); !shelf.empty()) {
      block = std::move(shelf.back());
      shelf.pop_back();
      shelves_->idle_bytes -= size;
    }
  }
  if (!block) block = std::make_unique<Buffer::Block>(size);
  block->home = shelves_;
  return Buffer(block.release());
}

}  // namespace swell
