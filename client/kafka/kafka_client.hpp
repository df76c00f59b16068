// Kafka's consumer and producer, through the module that holds librdkafka. A call that needs the
// brokers waits a few seconds for them, and throws ServerAway or ServerRefusal.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/core/server_error.hpp"
#include "transport/core/instant.hpp"

namespace swell::kafka {

inline constexpr const char* module_name = "kafka";

using Properties = std::map<std::string, std::string>;  // As librdkafka names them.
using Payload = std::optional<std::string_view>;        // A key or a value, which may be null.

struct Partition {
  std::string topic;
  int32_t number;

  auto operator<=>(const Partition&) const = default;
};

struct GroupOffset {
  int64_t offset;
  std::string metadata = {};
};

using Offsets = std::map<Partition, int64_t>;
using GroupOffsets = std::map<Partition, GroupOffset>;

// In place of a time, for Consumer::offsets_at().
inline constexpr int64_t latest = -1;
inline constexpr int64_t earliest = -2;

struct Message {
  uint32_t split;  // As Consumer::start() was told.
  bool is_end;     // It is no message, but says that the partition has nothing before `offset`.
  int64_t offset;
  Payload key;
  Payload value;
  const void* handle;
};

// Any thread may call these.
class Client {
 public:
  virtual ~Client() = default;

  virtual std::string cluster_id() = 0;
  // Refuses a topic that is not there.
  virtual int32_t count_partitions(const std::string& topic) = 0;

  // Readable when serve_events() has something to do.
  virtual int event_descriptor() const = 0;
  // True if a connection has failed since the last call. Throws if the client can do no more.
  virtual bool serve_events() = 0;
  virtual std::string last_error() const = 0;
};

// It joins no group, and reads only what has been committed.
class Consumer : public Client {
 public:
  // Any thread may call these three.

  // Each partition's first offset at `time`, in milliseconds since 1970, or else its latest.
  virtual Offsets offsets_at(const std::vector<Partition>& partitions, int64_t time) = 0;
  // The offsets that the consumer group has committed.
  virtual GroupOffsets committed(const std::vector<Partition>& partitions) = 0;
  virtual void commit(const Offsets& offsets) = 0;

  // Makes the eventfd readable when messages come after poll() has found none.
  virtual void notify(int descriptor) = 0;
  virtual void start(const Partition& partition, int64_t offset, uint32_t split) = 0;
  virtual void stop(uint32_t split) = 0;
  // Appends up to `most`, and does not wait. They are valid until release(). Throws ServerRefusal
  // if it has none, and some partition can be read no further.
  virtual void poll(std::vector<Message>& messages, size_t most) = 0;
  virtual void release() = 0;

  // In milliseconds since 1970.
  virtual std::optional<int64_t> timestamp_of(const Message& message) const = 0;
  virtual void visit_headers(const Message& message,
                             const std::function<void(std::string_view, Payload)>& visit) const = 0;
};

// The transaction can only be aborted, and may then be tried again.
class TransactionFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// It writes to one topic. A call on a transaction that throws ServerAway must be made again.
class Producer : public Client {
 public:
  // None if the brokers do not tell them, as when the user may not ask.
  virtual Properties topic_settings() = 0;

  // False if too many are waiting. Without a `partition`, the key chooses one.
  virtual bool produce(Payload key, Payload value, std::optional<int32_t> partition) = 0;
  // Waits for up to `patience`, and gives how many messages the brokers have yet to confirm.
  virtual size_t flush(Duration patience) = 0;

  // Fences every other producer with this transactional id, and settles its last transaction.
  virtual void init_transactions() = 0;
  virtual void begin_transaction() = 0;
  virtual void add_to_transaction(const std::string& group, const GroupOffsets& offsets) = 0;
  virtual void commit_transaction() = 0;
  virtual void abort_transaction() = 0;
};

enum class Role : uint8_t { consumer, producer };

struct Module {
  const char* version;
  // Refuses a property that librdkafka lacks, or that would have no effect in that role.
  void (*check)(const Properties& properties, Role role);
  std::unique_ptr<Consumer> (*make_consumer)(const Properties& properties);
  std::unique_ptr<Producer> (*make_producer)(const Properties& properties,
                                             const std::string& topic);
};

// Throws Unavailable.
const Module& library();

}  // namespace swell::kafka
