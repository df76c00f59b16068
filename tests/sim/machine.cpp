#include "tests/sim/machine.hpp"

namespace swell::sim {

class Machine::Calls final : public SocketProvider {
 public:
  explicit Calls(Machine& machine) : near_(machine) {}

  Cancellable dial(const Address& address, Duration patience,
                   std::function<void(Dialled)> done) override {
    if (!near_.network_.connects(near_.index_, address.port)) {
      return near_.timer(patience, [done] { done({.trouble = "it does not answer"}); });
    }
    return near_.timer(std::chrono::microseconds(50), [this, address, done] {
      Machine& far = *near_.all_[address.port];
      if (!far.answer_ || far.ended_) return done({{}, "refused", true});
      auto [ours, theirs] = near_.network_.sockets(near_.index_, far.index_);
      far.answer_(std::move(theirs));
      done({std::move(ours)});
    });
  }

  void answer(std::function<void(Socket)> caller) override { near_.answer_ = std::move(caller); }

 private:
  Machine& near_;
};

void Machine::after(Duration delay, Handler handler) {
  timeline_.after(delay, [this, handler = std::move(handler)] {
    if (!ended_) handler();
  });
}

Cancellable Machine::when_ready(int descriptor, short events, Handler handler) {
  const auto check = std::make_shared<Handler>([this, descriptor, events, handler]() mutable {
    if (handler && !ended_ && network_.is_ready(pollfd{descriptor, events, 0}))
      std::exchange(handler, nullptr)();
  });
  network_.on_change(descriptor, check);
  return check;
}

std::unique_ptr<SocketProvider> Machine::sockets() { return std::make_unique<Calls>(*this); }

void Machine::end_process() {
  ended_ = true;
  network_.close_all_of(index_);
}

}  // namespace swell::sim
