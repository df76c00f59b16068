// What the control thread's protocols need: a clock, timers and socket readiness. ControlLoop is
// the real implementation, and the simulation has its own.
#pragma once

#include <functional>
#include <memory>

#include "transport/core/instant.hpp"

namespace swell {

// A handle to a timer, wait or call in progress. Dropping the last copy cancels that operation.
using Cancellable = std::shared_ptr<void>;

class EventLoop {
 public:
  using Handler = std::function<void()>;

  virtual ~EventLoop() = default;

  virtual Instant now() const = 0;
  virtual void after(Duration delay, Handler handler) = 0;

  // Calls `handler` once, when poll() would report one of `events`, a hang-up or an error. A
  // descriptor has one such wait at a time, and must stay open until the result is dropped.
  [[nodiscard]] virtual Cancellable when_ready(int descriptor, short events, Handler handler) = 0;

  void every(Duration interval, Handler handler) {
    after(interval, [this, interval, handler = std::move(handler)] {
      handler();
      every(interval, handler);
    });
  }

  [[nodiscard]] Cancellable timer(Duration delay, Handler handler) {
    const auto owned = std::make_shared<Handler>(std::move(handler));
    after(delay, [weak = std::weak_ptr(owned)] {
      if (const auto wanted = weak.lock()) (*wanted)();
    });
    return owned;
  }
};

}  // namespace swell
