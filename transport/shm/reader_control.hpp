// What a channel's writer shares with one reader alone: a page of counters, and a socket. Each end
// wakes the other through the socket, and sees it close when the other has gone. A reader that
// corrupts its page harms no other reader.
#pragma once

#include <atomic>
#include <cstdint>

#include "transport/core/wake_set.hpp"
#include "transport/shm/memory.hpp"

namespace swell::shm {

// One end's progress. The other end sets `wanted` to be woken when `count` changes, as with a
// Waiter.
struct Progress {
  alignas(64) std::atomic<uint64_t> count;
  std::atomic<uint32_t> wanted;
};

struct ControlBlock {
  Progress published;            // The records that may be read.
  Progress left;                 // The generations that the reader has released.
  std::atomic<uint32_t> closed;  // Not 0 once `published` is final.
};
static_assert(std::atomic<uint64_t>::is_always_lock_free, "atomics work between processes");

class ReaderControl {
 public:
  ReaderControl(Descriptor socket, const Descriptor& page);

  ControlBlock& state() const { return *reinterpret_cast<ControlBlock*>(page_.bytes().data()); }
  const Descriptor& socket() const { return socket_; }

  // advance() and notify() wake the other end if it has asked. Any thread may call them.
  void advance(Progress& own, uint64_t count) const;
  void notify(Progress& own) const;
  // Asks to be woken when `other` advances. The caller must check `other` again before sleeping.
  void await(Progress& other, WakeSet& wakes) const;
  // Costs a system call, and consumes any pending wake-up.
  bool other_end_has_gone() const;

 private:
  Descriptor socket_;
  Mapping page_;
};

}  // namespace swell::shm
