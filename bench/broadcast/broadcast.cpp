#include "bench/broadcast/broadcast.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>
#include <numeric>
#include <system_error>

#include "deploy/launch/child.hpp"
#include "engine/run/runner.hpp"

namespace swell::bench {
namespace {

using Words = std::span<const uint64_t>;

uint64_t sum_of(Bytes bytes) {
  const Words words(reinterpret_cast<const uint64_t*>(bytes.data()), bytes.size() / 8);
  return std::accumulate(words.begin(), words.end(), uint64_t{0});
}

uint64_t drain_channel(Descriptor ticket) {
  uint64_t sum = 0;
  for (shm::Receiver receiver(std::move(ticket)); const auto message = receiver.receive();) {
    sum += sum_of(*message);
  }
  return sum;
}

// It takes as many messages a call as there are. Whole words are written, so whole words are read.
uint64_t drain_pipe(const Descriptor& pipe, size_t bytes) {
  uint64_t sum = 0;
  std::vector<std::byte> buffer(size_t{64} << 10);
  for (ssize_t length = 0;
       bytes > 0 && (length = read(pipe.get(), buffer.data(), buffer.size())) > 0;) {
    sum += sum_of(Bytes(buffer).first(static_cast<size_t>(length)));
    bytes -= static_cast<size_t>(length);
  }
  return sum;
}

pid_t spawn(const std::function<bool()>& body) {
  const pid_t pid = fork();
  if (pid < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  _exit(body() ? 0 : 1);
}

}  // namespace

Timing time_broadcast(const Broadcast& broadcast, std::optional<shm::Publishing> publishing) {
  const size_t count = broadcast.total_bytes / broadcast.message_bytes;
  std::vector<uint64_t> words(broadcast.message_bytes / 8, 1);
  const Bytes message = std::as_bytes(Words(words));
  // The first word of each is its number.
  const uint64_t expected = count * (words.size() - 1) + count * (count - 1) / 2;

  shm::Sender sender(broadcast.sizes, publishing.value_or(shm::Publishing::eager));
  std::vector<Descriptor> pipes;
  std::vector<pid_t> receivers;
  while (receivers.size() < broadcast.receivers) {
    if (publishing) {
      Descriptor ticket = sender.add_receiver();
      receivers.push_back(spawn([&] { return drain_channel(std::move(ticket)) == expected; }));
    } else {
      Pipe pipe;
      // As large as the channel, as far as the system allows.
      fcntl(pipe.writer.get(), F_SETPIPE_SZ, std::min(broadcast.sizes.generation, size_t{1} << 20));
      receivers.push_back(
          spawn([&] { return drain_pipe(pipe.reader, count * message.size()) == expected; }));
      pipes.push_back(std::move(pipe.writer));
    }
  }

  const Instant start = Clock::now();
  const Duration cpu_before = thread_cpu_time();
  for (words[0] = 0; words[0] < count; ++words[0]) {
    if (publishing) sender.send(message);
    for (const Descriptor& pipe : pipes) {
      if (write(pipe.get(), message.data(), message.size()) != std::ssize(message)) {
        throw std::system_error(errno, std::generic_category(), "cannot write a pipe");
      }
    }
  }
  sender.close();
  const Duration sender_cpu = thread_cpu_time() - cpu_before;
  for (const pid_t receiver : receivers) {
    if (int status = 0; waitpid(receiver, &status, 0) != receiver || status != 0) {
      throw std::runtime_error("a receiver did not get what was sent");
    }
  }
  return {Clock::now() - start, sender_cpu};
}

}  // namespace swell::bench
