// The base of a PushConnector that watches several descriptors.
#pragma once

#include <memory>
#include <span>

#include "format/bytes/connector.hpp"
#include "transport/core/descriptor.hpp"

namespace swell {

class EpollConnector : public PushConnector {
 public:
  int descriptor() const final { return epoll_.get(); }
  void open(MakeConsumer make_consumer) final;
  void poll() final;

 protected:
  // Called by open(), to watch the first descriptors.
  virtual void start() = 0;
  // Reads a bounded amount, given the watched descriptors that are ready.
  virtual void gather(std::span<const int> ready) = 0;

  std::unique_ptr<SplitConsumer> begin_split(const Split& split) { return make_consumer_(split); }
  void watch(int descriptor);
  void unwatch(int descriptor);

 private:
  Descriptor epoll_;
  MakeConsumer make_consumer_;
};

}  // namespace swell
