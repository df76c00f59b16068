#include "transport/shm/port.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace swell::shm {

Port::Port(Descriptor socket, const Descriptor& page)
    : socket_(std::move(socket)), page_(page, sizeof(PortState), Mapping::Access::write) {}

void Port::advance(Progress& own, uint64_t count) const {
  own.count.store(count);
  notify(own);
}

void Port::notify(Progress& own) const {
  if (own.wanted.load() == 0 || own.wanted.exchange(0) == 0) return;
  // If this fails, the other end has gone or has wake-ups enough.
  ::send(socket_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void Port::await(Progress& other, WakeSet& wakes) const {
  other.wanted.store(1);
  wakes.watch(socket_.get(), POLLIN);
}

bool Port::other_end_has_gone() const {
  std::array<char, 256> wake_ups;
  const ssize_t length = recv(socket_.get(), wake_ups.data(), wake_ups.size(), MSG_DONTWAIT);
  return length == 0 || (length < 0 && errno != EAGAIN);
}

}  // namespace swell::shm
