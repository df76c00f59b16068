#include "source/core/epoll_connector.hpp"

#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "transport/core/checked.hpp"

namespace swell {

void EpollConnector::open(MakeConsumer make_consumer) {
  make_consumer_ = std::move(make_consumer);
  epoll_ = Descriptor(checked(epoll_create1(EPOLL_CLOEXEC), "cannot wait for input"));
  start();
}

void EpollConnector::poll() {
  std::array<epoll_event, 32> events{};
  std::array<int, events.size()> ready{};
  const auto count =
      static_cast<size_t>(std::max(epoll_wait(epoll_.get(), events.data(), events.size(), 0), 0));
  for (size_t i = 0; i < count; ++i) ready[i] = events[i].data.fd;
  gather(std::span(ready).first(count));
}

void EpollConnector::watch(int descriptor) {
  epoll_event event{EPOLLIN, {.fd = descriptor}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), "cannot watch " + name());
  }
}

void EpollConnector::unwatch(int descriptor) {
  epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
}

}  // namespace swell
