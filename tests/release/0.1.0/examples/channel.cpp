// Sends one message over the shared-memory channel, to another thread.

#include "transport/shm/channel.hpp"

#include <cstdio>
#include <thread>

int main() try {
  swell::shm::Sender sender;
  std::jthread reader([receiver = swell::shm::Receiver(sender.add_receiver())]() mutable {
    while (const auto message = receiver.receive()) std::printf("%zu bytes\n", message->size());
  });
  sender.send(std::as_bytes(std::span("hello", 5)));
  sender.close();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
