#include "transport/shm/reader_control.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace swell::shm {

ReaderControl::ReaderControl(Descriptor socket, const Descriptor& page)
    : socket_(std::move(socket)), page_(page, sizeof(ControlBlock), Mapping::Access::write) {}

void ReaderControl::advance(Progress& own, uint64_t count) const {
  own.count.store(count);
  notify(own);
}

void ReaderControl::notify(Progress& own) const {
  if (own.wanted.load() == 0 || own.wanted.exchange(0) == 0) return;
  // A failure is harmless: the other end has gone, or already has wake-ups pending.
  ::send(socket_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void ReaderControl::await(Progress& other, WakeSet& wakes) const {
  other.wanted.store(1);
  wakes.watch(socket_.get(), POLLIN);
}

bool ReaderControl::other_end_has_gone() const {
  std::array<char, 256> wake_ups;
  const ssize_t length = recv(socket_.get(), wake_ups.data(), wake_ups.size(), MSG_DONTWAIT);
  return length == 0 || (length < 0 && errno != EAGAIN);
}

}  // namespace swell::shm
