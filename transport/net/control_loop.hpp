// The event loop of the `control` thread. It keeps Asio's headers out of everything above.
#pragma once

#include <functional>
#include <memory>

#include "transport/net/event_loop.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace swell {

// Handlers run only inside run(), and are dropped with the loop.
class ControlLoop final : public EventLoop {
 public:
  ControlLoop();
  ~ControlLoop() override;

  // The only call that another thread may make.
  void post(Handler handler);

  Instant now() const override { return Clock::now(); }
  void after(Duration delay, Handler handler) override;
  Cancellable when_ready(int descriptor, short events, Handler handler) override;

  // Calls `handler` whenever there is something to read, for as long as it returns true.
  void watch(int descriptor, std::function<bool()> handler);

  // Runs handlers until stop() is called. The loop may then be run again.
  void run();
  void stop();

  boost::asio::io_context& context() { return *context_; }

 private:
  struct Waits;

  std::unique_ptr<boost::asio::io_context> context_;
  std::shared_ptr<Waits> waits_;
};

}  // namespace swell
