// Reads standard input for a node on another host, at most max_input_in_flight ahead of that node.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "source/core/byte_stream.hpp"

namespace swell {

class InputRelay {
 public:
  // Both are called on the relay's thread.
  struct Handlers {
    std::function<void(std::string bytes)> read;
    // Called once the node has taken all the input. `trouble` is empty unless the reason is
    // `failed`.
    std::function<void(EndReason, std::string trouble)> ended;
  };

  explicit InputRelay(Handlers handlers);
  ~InputRelay();

  void on_taken(size_t bytes);
  // Reads the input that is already waiting and then ends, as a stopped source does.
  void stop() { stream_.stop(); }

 private:
  void run();
  // Returns false if the relay is being destroyed.
  bool wait_until_untaken_is_at_most(size_t bytes);

  Handlers handlers_;
  ByteStream stream_{std::nullopt};
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t untaken_ = 0;
  bool abandoned_ = false;
  std::thread thread_;
};

}  // namespace swell
