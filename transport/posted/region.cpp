#include "transport/posted/region.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>

namespace swell {
namespace {

constexpr size_t cache_line = 64;
constexpr size_t grant_bytes = cache_line;

size_t buffer_bytes(bool for_data, size_t message_bytes) {
  return for_data ? (message_bytes + cache_line - 1) / cache_line * cache_line : grant_bytes;
}

}  // namespace

// Each grant brings at least one credit, so no more can be unread than there are credits: both
// ends need as many receive buffers, though the sender's are tiny.
Region::Region(LinkEnd end, const LinkOptions& options, size_t message_bytes)
    : receives_(options.buffers),
      sends_(end == LinkEnd::sender ? options.send_buffers : 1),
      receive_bytes_(buffer_bytes(end == LinkEnd::receiver, message_bytes)),
      send_bytes_(buffer_bytes(end == LinkEnd::sender, message_bytes)),
      loans_(receives_) {
  const size_t size = receives_ * receive_bytes_ + sends_ * send_bytes_;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw Unavailable(
        fmt::format("cannot reserve {} KiB for a link: {}; lower runtime.credits.buffers or "
                    "runtime.frame_bytes",
                    size >> 10, std::generic_category().message(errno)));
  }
  memory_ = {static_cast<std::byte*>(memory), size};
}

Region::~Region() { munmap(memory_.data(), memory_.size()); }

std::span<std::byte> Region::buffer(SlotId slot) const {
  if (slot < receives_) return memory_.subspan(slot * receive_bytes_, receive_bytes_);
  return memory_.subspan(receives_ * receive_bytes_ + (slot - receives_) * send_bytes_,
                         send_bytes_);
}

Lease Region::lend(SlotId slot) {
  loans_[slot].region = shared_from_this();
  return Lease(&loans_[slot]);
}

void Region::Loan::on_release() noexcept {
  const auto owner = std::move(region);
  next = owner->returned_.load();
  while (!owner->returned_.compare_exchange_weak(next, this)) {
  }
}

void Region::reclaim(std::vector<SlotId>& slots) {
  for (Loan* loan = returned_.exchange(nullptr); loan; loan = loan->next) {
    slots.push_back(static_cast<SlotId>(loan - loans_.data()));
  }
}

}  // namespace swell
