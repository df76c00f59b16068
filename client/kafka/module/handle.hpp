// What the consumer and the producer share: a handle of librdkafka, with its errors and topics.
#pragma once

#include <librdkafka/rdkafka.h>

#include <mutex>
#include <span>

#include <fmt/format.h>

#include "client/kafka/kafka_client.hpp"
#include "transport/core/event_flag.hpp"

namespace swell::kafka {

// How long a call waits for the brokers. A request may be queued behind a fetch, which takes 500
// ms.
inline constexpr int patience_ms = 2500;

template <class T, auto Free>
struct Deleter {
  void operator()(T* handle) const { Free(handle); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Deleter<T, Free>>;

using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

PartitionList list_of(const GroupOffsets& offsets);
// Makes the eventfd readable whenever the queue stops being empty.
void signal_arrivals(rd_kafka_queue_t* queue, int descriptor);

class Handle {
 public:
  // `defaults` that this version of librdkafka lacks are left out. Throws ServerRefusal.
  Handle(Role role, const Properties& properties, const Properties& defaults);
  ~Handle();

  rd_kafka_t* get() const { return handle_; }
  rd_kafka_topic_t* topic(const std::string& name);

  // As in Client.
  std::string cluster_id();
  int32_t count_partitions(const std::string& name);
  int event_descriptor() const { return event_.descriptor(); }
  bool serve_events();
  std::string last_error() const;

  // Throws unless `code` is success. `subject` starts a refusal's message.
  void require(rd_kafka_resp_err_t code, const std::string& subject);
  // What librdkafka has said of a property that it will not use, if anything.
  std::string ignored_property() const;
  // The first failure to deliver a message since the last call.
  rd_kafka_resp_err_t take_delivery_error();

 private:
  static void on_log(const rd_kafka_t* handle, int level, const char* facility, const char* line);
  static void on_error(rd_kafka_t* handle, int code, const char* reason, void* self);
  static void on_delivery(rd_kafka_t* handle, const rd_kafka_message_t* message, void* self);
  void serve_callbacks();

  mutable std::mutex mutex_;  // For the members down to `topics_`.
  std::string last_error_;
  // Why the latest connection failed, unless that failure may pass by itself.
  std::string refusal_;
  std::string ignored_property_;
  bool has_failed_ = false;
  rd_kafka_resp_err_t delivery_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::map<std::string, Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>> topics_;

  EventFlag event_;
  rd_kafka_t* handle_ = nullptr;
  Queue events_;
};

// Gives a Consumer or a Producer the calls of Client.
template <class Interface>
class WithHandle : public Interface {
 public:
  std::string cluster_id() final { return handle.cluster_id(); }
  int32_t count_partitions(const std::string& topic) final {
    return handle.count_partitions(topic);
  }
  int event_descriptor() const final { return handle.event_descriptor(); }
  bool serve_events() override { return handle.serve_events(); }
  std::string last_error() const final { return handle.last_error(); }

 protected:
  WithHandle(Role role, const Properties& properties, const Properties& defaults)
      : handle(role, properties, defaults) {}

  Handle handle;
};

std::unique_ptr<Consumer> make_consumer(const Properties& properties);
std::unique_ptr<Producer> make_producer(const Properties& properties, const std::string& topic);

}  // namespace swell::kafka
