#include "transport/shm/lending.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <system_error>

#include "transport/shm/parcel.hpp"

namespace swell::shm {
namespace {

// Keeps a borrowed memory mapped while any frame views it.
struct BorrowedPages final : Leasable {
  explicit BorrowedPages(std::shared_ptr<const Pages> mapped) : pages(std::move(mapped)) {}
  void on_release() noexcept override { delete this; }

  std::shared_ptr<const Pages> pages;
};

}  // namespace

std::optional<Reference> Lender::refer_to(Bytes body) {
  auto known = std::ranges::find_if(
      memories_, [body](const auto& pages) { return lies_within(body, pages->mapping.bytes()); });
  if (known == memories_.end()) {
    auto pages = memories_.size() < max_lent_memories ? directory_.find(body) : nullptr;
    if (!pages) return std::nullopt;
    try {
      send_parcel(socket_, std::array<std::byte, 1>{}, {pages->memory.get()});
    } catch (const std::system_error&) {
      return std::nullopt;  // A copy needs no descriptor, and a lost peer shows in other ways.
    }
    known = memories_.insert(memories_.end(), std::move(pages));
  }
  const Bytes memory = (*known)->mapping.bytes();
  return Reference{static_cast<uint64_t>(known - memories_.begin()), memory.size(),
                   static_cast<uint64_t>(body.data() - memory.data())};
}

void Lender::hold(FrameNumber number, Lease lease) {
  if (loans_.full()) loans_.set_capacity(std::max<size_t>(128, 2 * loans_.size()));
  loans_.push_back({number, std::move(lease)});
}

void Lender::release(FrameNumber number) {
  while (has_loans() && loans_.front().first < number) loans_.pop_front();
}

void Lender::abandon() {
  static std::mutex mutex;
  static auto& kept_until_exit = *new std::vector<Lease>();
  const std::scoped_lock lock(mutex);
  for (; has_loans(); loans_.pop_front())
    kept_until_exit.push_back(std::move(loans_.front().second));
}

Frame Borrower::follow(const FrameHeader& header, const Reference& reference) {
  if (reference.memory == memories_.size() && memories_.size() < max_lent_memories) {
    std::array<std::byte, 1> filler{};
    if (auto parcel = receive_parcel(socket_, filler, 1)) {
      const auto pages =
          std::make_shared<const Pages>(std::move(parcel->front()), reference.memory_bytes);
      directory_.add(pages);
      memories_.emplace_back(pages->mapping.bytes(), Lease(new BorrowedPages(pages)));
    }
  }
  if (reference.memory >= memories_.size() || reference.offset % frame_alignment != 0)
    throw Malformed("a reference to memory that was not lent");
  const auto& [bytes, lease] = memories_[reference.memory];
  ByteReader in(bytes);
  in.take(reference.offset);
  return {header, in.take(header.length), {}, lease};
}

}  // namespace swell::shm
