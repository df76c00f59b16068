#include "transport/net/control_loop.hpp"

#include <fcntl.h>
#include <sys/epoll.h>

#include <map>
#include <span>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "transport/core/checked.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {
namespace {

namespace asio = boost::asio;
using Watched = asio::posix::stream_descriptor;

void keep_watching(std::shared_ptr<Watched> watched, std::function<bool()> handler) {
  watched->async_wait(Watched::wait_read, [watched, handler = std::move(handler)](auto error) {
    if (!error && handler()) keep_watching(watched, handler);
  });
}

}  // namespace

// An epoll set of our own for when_ready(). Asio subscribes to every event of a descriptor, so it
// would wake this thread for each frame on a link that is watched only for a hang-up.
struct ControlLoop::Waits {
  Handler take(uint64_t id) {
    auto wait = pending.extract(id);
    if (!wait) return nullptr;
    epoll_ctl(epoll.get(), EPOLL_CTL_DEL, wait.mapped().first, nullptr);
    return std::move(wait.mapped().second);
  }

  void dispatch() {
    std::array<epoll_event, 64> events{};
    const int count = epoll_wait(epoll.get(), events.data(), events.size(), 0);
    for (const epoll_event& event :
         std::span(events).first(static_cast<size_t>(std::max(count, 0)))) {
      if (const Handler handler = take(event.data.u64)) handler();
    }
  }

  Descriptor epoll{checked(epoll_create1(EPOLL_CLOEXEC), "cannot wait for events")};
  std::map<uint64_t, std::pair<int, Handler>> pending;
  uint64_t next_id = 0;
};

ControlLoop::ControlLoop() : context_(std::make_unique<asio::io_context>(1)) {}
ControlLoop::~ControlLoop() = default;

void ControlLoop::post(Handler handler) { asio::post(*context_, std::move(handler)); }

void ControlLoop::after(Duration delay, Handler handler) {
  const auto timer = std::make_shared<asio::steady_timer>(*context_, delay);
  timer->async_wait([timer, handler = std::move(handler)](auto /*error*/) { handler(); });
}

Cancellable ControlLoop::when_ready(int descriptor, short events, Handler handler) {
  if (!waits_) {
    waits_ = std::make_shared<Waits>();
    watch(waits_->epoll.get(), [this] {
      waits_->dispatch();
      return true;
    });
  }
  const uint64_t id = waits_->next_id++;
  epoll_event event{static_cast<uint32_t>(events) | EPOLLONESHOT, {.u64 = id}};
  if (epoll_ctl(waits_->epoll.get(), EPOLL_CTL_ADD, descriptor, &event) != 0) {
    if (errno == EPERM) return timer({}, std::move(handler));  // A file, which is always ready.
    throw std::system_error(errno, std::generic_category(), "cannot wait for a descriptor");
  }
  waits_->pending[id] = {descriptor, std::move(handler)};
  return {waits_.get(), [waits = std::weak_ptr(waits_), id](void*) {
            if (const auto alive = waits.lock()) alive->take(id);
          }};
}

void ControlLoop::watch(int descriptor, std::function<bool()> handler) {
  keep_watching(std::make_shared<Watched>(*context_, checked(fcntl(descriptor, F_DUPFD_CLOEXEC, 0),
                                                             "cannot wait for events")),
                std::move(handler));
}

void ControlLoop::run() {
  const auto even_when_idle = asio::make_work_guard(*context_);
  context_->run();
  context_->restart();
}

void ControlLoop::stop() { context_->stop(); }

}  // namespace swell
