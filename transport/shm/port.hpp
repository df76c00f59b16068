// What joins a channel's writer to one reader: a page of counters, and a socket on which each wakes
// the other, and whose closing says that the other has gone. Spoiling it harms no other reader.
#pragma once

#include <atomic>
#include <cstdint>

#include "transport/core/wake_set.hpp"
#include "transport/shm/memory.hpp"

namespace swell::shm {

// How far one end has got. The other may ask to hear when that changes, in the way of a Waiter.
struct Progress {
  alignas(64) std::atomic<uint64_t> count;
  std::atomic<uint32_t> wanted;
};

struct PortState {
  Progress published;            // The records that may be read.
  Progress left;                 // The generations that the reader has done with.
  std::atomic<uint32_t> closed;  // Not 0 once `published` is final.
};
static_assert(std::atomic<uint64_t>::is_always_lock_free, "atomics work between processes");

class Port {
 public:
  Port(Descriptor socket, const Descriptor& page);

  PortState& state() const { return *reinterpret_cast<PortState*>(page_.bytes().data()); }
  const Descriptor& socket() const { return socket_; }

  // Both wake the other end if it has asked. Any thread.
  void advance(Progress& own, uint64_t count) const;
  void notify(Progress& own) const;
  // Asks to be woken when `other` advances. Look at it again before sleeping.
  void await(Progress& other, WakeSet& wakes) const;
  // It costs a system call, and takes any wake-up that is waiting.
  bool other_end_has_gone() const;

 private:
  Descriptor socket_;
  Mapping page_;
};

}  // namespace swell::shm
