// A TCP link's connection that outlives its sockets, and neither loses nor repeats a frame. To the
// link above it, a break looks like a slow network.
//
// The sending end retains each frame's lease until a grant acknowledges the frame. The receiving
// end opens each new socket with a grant, and the sending end replays what that grant lacks.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "transport/core/socket.hpp"
#include "transport/core/transport.hpp"

namespace swell {

// What the control thread and a link's thread share: the next socket, and the link's progress.
class Replacement {
 public:
  // The control thread calls this, and then wakes the link's thread. An earlier socket that has
  // not been taken is closed.
  void offer(Socket socket);
  // Empty unless a socket has been offered since the last call.
  Socket take();

  // Frame counts. The sending end's thread writes them, and the control thread reads them.
  std::atomic<FrameNumber> sent{0};
  std::atomic<FrameNumber> acknowledged{0};

 private:
  std::mutex mutex_;
  Socket socket_;
  std::atomic<bool> offered_{false};  // Spares take() the lock when there is no socket.
};

// `replacement` must already have been offered the first socket.
std::unique_ptr<Connection> make_resumable(LinkEnd end, std::shared_ptr<Replacement> replacement,
                                           size_t frame_bytes);

}  // namespace swell
