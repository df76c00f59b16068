#include "client/kafka/module/handle.hpp"

#include <sys/eventfd.h>

#include <array>
#include <cstdlib>
#include <cstring>

namespace swell::kafka {
namespace {

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// A broker that goes down in the middle of a handshake gives the same codes as a wrong password or
// certificate does, so only the words can tell.
bool is_lasting(rd_kafka_resp_err_t code, std::string_view reason) {
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION)
    return !has(reason, "Broker transport failure") && !has(reason, "Timed out");
  return code == RD_KAFKA_RESP_ERR__SSL && (has(reason, "certificate") || has(reason, "alert"));
}

std::string with_hint(const std::string& refusal) {
  constexpr int first_with_sound_scram = 0x02060100;
  if (!has(refusal, "SCRAM") || rd_kafka_version() >= first_with_sound_scram) return refusal;
  return fmt::format(
      "{}; Kafka 4 refuses the SCRAM of librdkafka before 2.6.1 whatever the password, and this is "
      "{}",
      refusal, rd_kafka_version_str());
}

bool is_refusal(rd_kafka_resp_err_t code) {
  switch (code) {
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID:
    case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
      return true;
    default:
      return false;
  }
}

}  // namespace

PartitionList list_of(const GroupOffsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, own] : offsets) {
    rd_kafka_topic_partition_t* entry =
        rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number);
    entry->offset = own.offset;
    if (own.metadata.empty()) continue;
    entry->metadata = strdup(own.metadata.c_str());
    entry->metadata_size = own.metadata.size();
  }
  return list;
}

void signal_arrivals(rd_kafka_queue_t* queue, int descriptor) {
  const eventfd_t one = 1;
  rd_kafka_queue_io_event_enable(queue, descriptor, &one, sizeof one);
}

Handle::Handle(Role role, const Properties& properties, const Properties& defaults) {
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  std::array<char, 512> why{};
  const auto set = [&](const std::string& name, const std::string& value) {
    return rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), why.data(), why.size()) ==
           RD_KAFKA_CONF_OK;
  };
  set("client.id", "swell");
  set("allow.auto.create.topics", "false");
  set("socket.keepalive.enable", "true");
  set("socket.nagle.disable", "true");
  set("reconnect.backoff.max.ms", "2000");
  for (const auto& [name, value] : defaults) set(name, value);
  for (const auto& [name, value] : properties) {
    if (!set(name, value)) throw ServerRefusal(why.data());
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), on_log);
  rd_kafka_conf_set_error_cb(conf.get(), on_error);
  if (role == Role::producer) rd_kafka_conf_set_dr_msg_cb(conf.get(), on_delivery);
  handle_ = rd_kafka_new(role == Role::producer ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER, conf.get(),
                         why.data(), why.size());
  if (!handle_) throw ServerRefusal(why.data());
  std::ignore = conf.release();
  events_.reset(rd_kafka_queue_get_main(handle_));
  signal_arrivals(events_.get(), event_.descriptor());
}

Handle::~Handle() {
  topics_.clear();
  events_.reset();
  rd_kafka_destroy_flags(handle_, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

rd_kafka_topic_t* Handle::topic(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  auto& known = topics_[name];
  if (!known) known.reset(rd_kafka_topic_new(handle_, name.c_str(), nullptr));
  if (!known) throw ServerRefusal(rd_kafka_err2str(rd_kafka_last_error()));
  return known.get();
}

// The lines of the property `debug` are the only ones that a user has asked for.
void Handle::on_log(const rd_kafka_t* handle, int level, const char* facility, const char* line) {
  constexpr int debug_level = 7;
  if (level == debug_level) fmt::print(stderr, "librdkafka: {}: {}\n", facility, line);
  if (!has(facility, "CONFWARN") || !has(line, "will be ignored")) return;
  auto& self = *static_cast<Handle*>(rd_kafka_opaque(handle));
  const std::scoped_lock lock(self.mutex_);
  const std::string_view words = line;
  self.ignored_property_ = words.substr(std::min(words.find("Configuration"), words.size()));
}

void Handle::on_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* self) {
  auto& own = *static_cast<Handle*>(self);
  const std::scoped_lock lock(own.mutex_);
  own.has_failed_ = true;
  if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN && !own.last_error_.empty()) return;
  own.last_error_ = reason;
  own.refusal_ =
      is_lasting(static_cast<rd_kafka_resp_err_t>(code), reason) ? with_hint(reason) : "";
}

void Handle::on_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* self) {
  auto& own = *static_cast<Handle*>(self);
  const std::scoped_lock lock(own.mutex_);
  if (own.delivery_error_ == RD_KAFKA_RESP_ERR_NO_ERROR) own.delivery_error_ = message->err;
}

void Handle::serve_callbacks() {
  event_.lower();
  while (rd_kafka_poll(handle_, 0) > 0) continue;
}

bool Handle::serve_events() {
  serve_callbacks();
  if (std::array<char, 512> why{}; rd_kafka_fatal_error(handle_, why.data(), why.size()))
    throw ServerRefusal(why.data());
  const std::scoped_lock lock(mutex_);
  return std::exchange(has_failed_, false);
}

std::string Handle::last_error() const {
  const std::scoped_lock lock(mutex_);
  return last_error_.empty() ? "no answer" : last_error_;
}

std::string Handle::ignored_property() const {
  const std::scoped_lock lock(mutex_);
  return ignored_property_;
}

rd_kafka_resp_err_t Handle::take_delivery_error() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(delivery_error_, RD_KAFKA_RESP_ERR_NO_ERROR);
}

void Handle::require(rd_kafka_resp_err_t code, const std::string& subject) {
  if (is_refusal(code)) throw ServerRefusal(subject + ": " + rd_kafka_err2str(code));
  serve_callbacks();
  const std::scoped_lock lock(mutex_);
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
    refusal_ = last_error_ = "";
    return;
  }
  if (!refusal_.empty()) throw ServerRefusal(refusal_);
  throw ServerAway(last_error_.empty() ? rd_kafka_err2str(code) : last_error_);
}

std::string Handle::cluster_id() {
  const Owned<char, free> id(rd_kafka_clusterid(handle_, patience_ms));
  return id ? id.get() : "";
}

int32_t Handle::count_partitions(const std::string& name) {
  const std::string subject = "the topic '" + name + "'";
  const rd_kafka_metadata_t* found = nullptr;
  require(rd_kafka_metadata(handle_, 0, topic(name), &found, patience_ms), subject);
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(found);
  if (found->topic_cnt != 1) throw ServerAway("the brokers say nothing of " + subject);
  if (found->topics->err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
    throw ServerRefusal("there is no topic '" + name + "'");
  require(found->topics->err, subject);
  return found->topics->partition_cnt;
}

namespace {

void check(const Properties& properties, Role role) {
  Handle trial(role, properties, {});
  trial.serve_events();
  if (const std::string words = trial.ignored_property(); !words.empty())
    throw ServerRefusal(words);
}

}  // namespace

extern "C" const Module swell_module{SWELL_VERSION, check, make_consumer, make_producer};

}  // namespace swell::kafka
