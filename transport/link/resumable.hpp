// A connection that the control thread can replace. While it is broken it takes frames and writes
// none, as if the network were very slow.
#pragma once

#include <memory>
#include <mutex>

#include "transport/core/connection.hpp"
#include "transport/core/socket.hpp"

namespace swell {

// Where a replacement waits for the link's thread.
class Replacement {
 public:
  // Ring that thread afterwards. One that was never taken is dropped.
  void offer(Socket socket);
  Socket take();

  // Written by a sender's thread: the frames that it has sent, and those known to have arrived.
  std::atomic<FrameNumber> sent{0};
  std::atomic<FrameNumber> confirmed{0};

 private:
  std::mutex mutex_;
  Socket socket_;
  std::atomic<bool> offered_{false};
};

// It starts with what `handover` has been offered.
std::unique_ptr<Connection> make_resumable(std::shared_ptr<Replacement> handover,
                                           size_t frame_bytes);

}  // namespace swell
