// Keeps the order of a parallel kernel's output. An activation's ticket is the slot that it works
// into. Slots are served in the order of their issue, even those that came to hold nothing.
//
// All calls are made under the kernel's lock. A slot is its activation's alone until it is done.
#pragma once

#include <cstdint>
#include <vector>

namespace swell {

// Enough that a slow activation does not at once hold up the other workers.
constexpr size_t tickets_for(size_t workers) { return 4 * workers; }

template <class Slot>
class Tickets {
 public:
  explicit Tickets(size_t count) : places_(count) {}

  uint64_t issued() const { return issued_; }
  bool any_out() const { return served_ < issued_; }
  bool any_free() const { return issued_ - served_ < places_.size(); }

  // Needs a free one.
  uint64_t issue() { return issued_++; }
  size_t index_of(uint64_t ticket) const { return ticket % places_.size(); }
  Slot& operator[](uint64_t ticket) { return places_[index_of(ticket)].slot; }
  void mark_done(uint64_t ticket) { places_[index_of(ticket)].done = true; }

  bool can_serve() const { return places_[index_of(served_)].done; }
  // Gives the oldest ticket, which must be done.
  uint64_t serve() {
    places_[index_of(served_)].done = false;
    return served_++;
  }

 private:
  struct alignas(64) Place {
    Slot slot = {};
    bool done = false;
  };

  std::vector<Place> places_;
  uint64_t issued_ = 0;
  uint64_t served_ = 0;
};

}  // namespace swell
