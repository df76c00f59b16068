// The event loop of the quiet `control` thread. It keeps Asio's headers out of everything above.
#pragma once

#include <functional>
#include <memory>

#include "transport/core/instant.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace swell {

// Handlers run only inside run(), and are dropped with the loop.
class ControlLoop {
 public:
  using Handler = std::function<void()>;

  ControlLoop();
  ~ControlLoop();

  // The only call that another thread may make.
  void post(Handler handler);
  void after(Duration delay, Handler handler);
  void every(Duration interval, Handler handler);
  // Calls `handler` whenever there is something to read, for as long as it returns true.
  void watch(int descriptor, std::function<bool()> handler);

  // Until stop().
  void run();
  void stop();

  boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

}  // namespace swell
