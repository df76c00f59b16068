// The registered memory of one end of a link: a buffer for every credit, and a few to send from.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "transport/posted/endpoint.hpp"

namespace swell {

// Slots below receives() are for receiving, and the rest for sending. Frames that view it keep it
// alive, since they may outlive their connection.
class Region : public std::enable_shared_from_this<Region> {
 public:
  Region(LinkEnd end, const LinkOptions& options, size_t message_bytes);
  ~Region();

  std::span<std::byte> memory() const { return memory_; }
  SlotId receives() const { return receives_; }
  SlotId sends() const { return sends_; }
  std::span<std::byte> buffer(SlotId slot) const;

  // A lease on a slot that has received a frame.
  Lease lend(SlotId slot);
  // Appends the slots whose leases have gone, on whichever thread, since the last call.
  void reclaim(std::vector<SlotId>& slots);

 private:
  struct Loan final : Leasable {
    void on_release() noexcept override;

    std::shared_ptr<Region> region;
    Loan* next = nullptr;
  };

  SlotId receives_;
  SlotId sends_;
  size_t receive_bytes_;
  size_t send_bytes_;
  std::span<std::byte> memory_;
  std::vector<Loan> loans_;
  std::atomic<Loan*> returned_{nullptr};  // A stack that any thread pushes, and one takes whole.
};

}  // namespace swell
