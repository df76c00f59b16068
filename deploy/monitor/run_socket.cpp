#include "deploy/monitor/run_socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <set>

#include "deploy/monitor/survey.hpp"

namespace swell {
namespace {

constexpr std::string_view run_prefix = "swell-run-";

// Gives what bind() or connect() does.
int call_with_name(auto call, const Descriptor& socket, pid_t run) {
  sockaddr_un address{AF_UNIX, {}};
  const size_t length = (std::string(run_prefix) + std::to_string(run))
                            .copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address),
              static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length));
}

ucred peer_of(const Descriptor& socket) {
  ucred peer{0, static_cast<uid_t>(-1), 0};
  socklen_t length = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &length);
  return peer;
}

// Any process could take the name, so the peer must prove to be the run.
Descriptor call_run(pid_t run) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  constexpr timeval patience{5, 0};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket.get(), SOL_SOCKET, option, &patience, sizeof patience);
  if (call_with_name(connect, socket, run) != 0) return {};
  const ucred peer = peer_of(socket);
  return peer.pid == run && (peer.uid == geteuid() || geteuid() == 0) ? std::move(socket)
                                                                      : Descriptor();
}

void hear_top(ControlLoop& loop, const Socket& caller, const TakeSnapshots& take) {
  const Cancellable wait = loop.when_ready(caller->descriptor(), POLLIN, [&loop, caller, take] {
    Inquiry inquiry;
    if (recv(caller->descriptor(), &inquiry, sizeof inquiry, MSG_DONTWAIT) != sizeof inquiry)
      return;
    take(inquiry, [&loop, caller](const std::vector<Json>& snapshots) {
      answer_survey(loop, caller, snapshots);
    });
  });
  loop.after(std::chrono::seconds(2), [wait, caller] {});
}

}  // namespace

Descriptor listen_for_top() {
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  return call_with_name(bind, listener, getpid()) == 0 && listen(listener.get(), 16) == 0
             ? std::move(listener)
             : Descriptor();
}

void serve_top(ControlLoop& loop, Descriptor listener, TakeSnapshots take) {
  const auto owned = std::make_shared<Descriptor>(std::move(listener));
  loop.watch(owned->get(), [&loop, owned, take = std::move(take)] {
    while (
        Descriptor caller{accept4(owned->get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
      if (const uid_t user = peer_of(caller).uid; user == geteuid() || user == 0)
        hear_top(loop, std::move(caller), take);
    }
    return true;
  });
}

std::vector<pid_t> runs_on_this_host() {
  std::set<pid_t> runs;
  std::ifstream sockets("/proc/net/unix");
  for (std::string word; sockets >> word;) {
    if (word.starts_with('@') && word.substr(1).starts_with(run_prefix))
      runs.insert(static_cast<pid_t>(std::strtol(&word[1 + run_prefix.size()], nullptr, 10)));
  }
  std::erase_if(runs, [](pid_t run) { return !call_run(run); });
  return {runs.begin(), runs.end()};
}

// The answer is one line.
std::vector<Json> ask_run(pid_t run, Inquiry inquiry) {
  std::string text;
  if (const Descriptor socket = call_run(run);
      socket && send(socket.get(), &inquiry, sizeof inquiry, MSG_NOSIGNAL) > 0) {
    std::array<char, 65536> chunk;
    for (ssize_t count = 0;
         !text.ends_with('\n') && (count = recv(socket.get(), chunk.data(), chunk.size(), 0)) > 0;)
      text.append(chunk.data(), static_cast<size_t>(count));
  }
  const Json snapshots = Json::parse(text, nullptr, false);
  if (snapshots.is_array()) return snapshots.get<std::vector<Json>>();
  return {Json{{"node", "process " + std::to_string(run)},
               {"trouble", "it has ended, or does not answer"}}};
}

}  // namespace swell
