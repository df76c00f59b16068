#include "deploy/monitor/survey.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "transport/handshake/handshake_steps.hpp"

namespace swell {
namespace {

constexpr Duration survey_patience = std::chrono::seconds(2);

// One round of requests. Its deadline's timer owns it, and it closes its sockets when it finishes.
class Survey {
 public:
  Survey(ControlLoop& loop, const Cluster& cluster, Inquiry inquiry,
         std::function<void(std::vector<Json>)> done)
      : loop_(loop),
        inquiry_(inquiry),
        credentials_{cluster.secret, cluster.tls},
        sockets_(make_socket_provider(loop)),
        done_(std::move(done)) {
    visits_.resize(cluster.nodes.size());
    for (size_t node = 0; node < visits_.size(); ++node) {
      snapshots_.push_back({{"node", cluster.nodes[node].name}, {"trouble", "it does not answer"}});
      visits_[node].step = sockets_->dial(
          cluster.nodes[node].address, survey_patience, [this, node](Dialled dialled) {
            dialled.socket ? greet(node, std::move(dialled.socket)) : fail(node, dialled.trouble);
          });
    }
  }

  void finish() {
    if (!done_) return;
    visits_.clear();
    std::exchange(done_, nullptr)(std::move(snapshots_));
  }

 private:
  struct Visit {
    Socket socket;
    Cancellable step;
    std::string text;
  };

  void greet(size_t node, Socket socket) {
    const Hello hello{{},
                      {fmt::underlying(inquiry_.kind), inquiry_.plan_node, ConnectionId::visit},
                      {},
                      {},
                      random_nonce()};
    visits_[node].step = start_handshake(loop_, std::move(socket), credentials_, hello,
                                         std::nullopt, false, [this, node](HandshakeEnd end) {
                                           if (end.result == HandshakeEnd::Result::refused)
                                             snapshots_[node]["refused"] = true;
                                           if (!end.socket) return fail(node, end.reason);
                                           visits_[node].socket = std::move(end.socket);
                                           read(node);
                                         });
  }

  void read(size_t node) try {
    Visit& visit = visits_[node];
    std::array<char, 16384> chunk;
    while (const size_t count = visit.socket->read(std::as_writable_bytes(std::span(chunk))))
      visit.text.append(chunk.data(), count);
    visit.step = loop_.when_ready(visit.socket->descriptor(), POLLIN, [this, node] { read(node); });
  } catch (const ConnectionLost& end) {
    const Json snapshot = Json::parse(visits_[node].text, nullptr, false);
    if (!snapshot.is_object()) return fail(node, end.what());
    snapshots_[node] = snapshot;
    count_one();
  }

  void fail(size_t node, const std::string& trouble) {
    snapshots_[node]["trouble"] = trouble;
    count_one();
  }

  void count_one() {
    if (++ended_ == visits_.size()) finish();
  }

  ControlLoop& loop_;
  Inquiry inquiry_;
  Credentials credentials_;
  std::unique_ptr<SocketProvider> sockets_;
  std::function<void(std::vector<Json>)> done_;
  std::vector<Visit> visits_;
  std::vector<Json> snapshots_;
  size_t ended_ = 0;
};

struct Answering {
  Socket socket;
  std::string text;
  Cancellable wait = {};

  void write(EventLoop& loop) {
    try {
      while (!text.empty()) {
        const size_t count = socket->write(std::array{std::as_bytes(std::span(text))});
        text.erase(0, count);
        if (count > 0) continue;
        wait = loop.when_ready(socket->descriptor(), POLLOUT, [this, &loop] { write(loop); });
        return;
      }
    } catch (const ConnectionLost&) {
      text.clear();  // The visitor has left.
    }
    socket = {};
  }
};

}  // namespace

void survey(ControlLoop& loop, const Cluster& cluster, Inquiry inquiry,
            std::function<void(std::vector<Json>)> done) {
  loop.after(survey_patience, [round = std::make_shared<Survey>(
                                   loop, cluster, inquiry, std::move(done))] { round->finish(); });
}

void answer_survey(EventLoop& loop, Socket socket, const Json& snapshot) {
  const auto answering = std::make_shared<Answering>(Answering{
      std::move(socket), snapshot.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'});
  answering->write(loop);
  if (answering->socket) loop.after(survey_patience, [answering] {});
}

}  // namespace swell
