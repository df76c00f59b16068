#include "transport/link/control_loop.hpp"

#include <fcntl.h>

#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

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

ControlLoop::ControlLoop() : context_(std::make_unique<asio::io_context>(1)) {}
ControlLoop::~ControlLoop() = default;

void ControlLoop::post(Handler handler) { asio::post(*context_, std::move(handler)); }

void ControlLoop::after(Duration delay, Handler handler) {
  const auto timer = std::make_shared<asio::steady_timer>(*context_, delay);
  timer->async_wait([timer, handler = std::move(handler)](auto /*error*/) { handler(); });
}

void ControlLoop::every(Duration interval, Handler handler) {
  after(interval, [this, interval, handler = std::move(handler)] {
    handler();
    every(interval, handler);
  });
}

void ControlLoop::watch(int descriptor, std::function<bool()> handler) {
  keep_watching(std::make_shared<Watched>(*context_, fcntl(descriptor, F_DUPFD_CLOEXEC, 0)),
                std::move(handler));
}

void ControlLoop::run() {
  const auto even_when_idle = asio::make_work_guard(*context_);
  context_->run();
}

void ControlLoop::stop() { context_->stop(); }

}  // namespace swell
