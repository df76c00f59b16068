// A descriptor that any thread can make readable, to wake one that waits for it.
#pragma once

#include <sys/eventfd.h>

#include "transport/core/descriptor.hpp"

namespace swell {

class EventFlag {
 public:
  // Throws std::system_error.
  EventFlag() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!event_) throw std::system_error(errno, std::generic_category(), "cannot make an eventfd");
  }

  int descriptor() const { return event_.get(); }
  void raise() const { ::eventfd_write(event_.get(), 1); }
  // Call it before looking for work, so that work that comes later raises the flag again.
  void lower() const {
    eventfd_t ignored = 0;
    ::eventfd_read(event_.get(), &ignored);
  }

 private:
  Descriptor event_;
};

}  // namespace swell
