// A counted claim on memory that belongs to someone else, who gets it back with the last claim.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace swell {

class Leasable {
 public:
  virtual ~Leasable() = default;

 private:
  friend class Lease;

  // Runs on whichever thread drops the last lease.
  virtual void on_release() noexcept = 0;

  std::atomic<uint32_t> leases_{0};
};

class Lease {
 public:
  Lease() = default;
  explicit Lease(Leasable* target) : target_(target) {
    if (target_) target_->leases_.fetch_add(1, std::memory_order_relaxed);
  }
  Lease(const Lease& other) : Lease(other.target_) {}
  Lease(Lease&& other) noexcept : target_(std::exchange(other.target_, nullptr)) {}
  Lease& operator=(Lease other) noexcept {
    std::swap(target_, other.target_);
    return *this;
  }
  ~Lease() {
    // acq_rel: every holder's reads come before the owner's next write.
    if (target_ && target_->leases_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      target_->on_release();
    }
  }

  explicit operator bool() const { return target_ != nullptr; }

  // True if no other lease exists, so that the holder may write over the memory.
  bool sole() const { return target_->leases_.load(std::memory_order_acquire) == 1; }

 private:
  Leasable* target_ = nullptr;
};

}  // namespace swell
