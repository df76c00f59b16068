// The Producer of librdkafka.
#include "client/kafka/module/handle.hpp"

namespace swell::kafka {
namespace {

bool is_fencing(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR__FENCED || code == RD_KAFKA_RESP_ERR_PRODUCER_FENCED ||
         code == RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH;
}

// Sending the message again may work.
bool may_pass(rd_kafka_resp_err_t code) {
  return code != RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE && code != RD_KAFKA_RESP_ERR_INVALID_RECORD &&
         code != RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED &&
         code != RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE && code != RD_KAFKA_RESP_ERR_INVALID_MSG;
}

class TopicProducer final : public WithHandle<Producer> {
 public:
  // Java's clients choose a partition by murmur2, and topics that are joined must agree.
  TopicProducer(const Properties& properties, const std::string& topic)
      : WithHandle(Role::producer, properties,
                   {{"enable.idempotence", "true"},
                    {"partitioner", "murmur2_random"},
                    {"delivery.report.only.error", "true"},
                    {"queue.buffering.max.kbytes", "32768"}}),
        topic_(handle.topic(topic)),
        has_transactions_(properties.contains("transactional.id")) {}

  Properties topic_settings() override {
    const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> topic(
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, rd_kafka_topic_name(topic_)));
    const Queue replies(rd_kafka_queue_new(handle.get()));
    rd_kafka_ConfigResource_t* asked = topic.get();
    rd_kafka_DescribeConfigs(handle.get(), &asked, 1, nullptr, replies.get());
    const Owned<rd_kafka_event_t, rd_kafka_event_destroy> reply(
        rd_kafka_queue_poll(replies.get(), patience_ms));
    if (!reply || rd_kafka_event_error(reply.get())) return {};
    size_t count = 0;
    const auto** topics = rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(reply.get()), &count);
    if (count != 1) return {};
    const auto** entries = rd_kafka_ConfigResource_configs(topics[0], &count);
    Properties settings;
    for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
      if (const char* value = rd_kafka_ConfigEntry_value(entry))
        settings[rd_kafka_ConfigEntry_name(entry)] = value;
    }
    return settings;
  }

  bool produce(Payload key, Payload value, std::optional<int32_t> partition) override {
    const std::string_view key_bytes = key.value_or(std::string_view());
    const std::string_view bytes = value.value_or(std::string_view());
    if (rd_kafka_produce(topic_, partition.value_or(RD_KAFKA_PARTITION_UA), RD_KAFKA_MSG_F_COPY,
                         const_cast<char*>(bytes.data()), bytes.size(), key_bytes.data(),
                         key_bytes.size(), nullptr) == 0)
      return true;
    const rd_kafka_resp_err_t code = rd_kafka_last_error();
    if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) return false;
    serve_events();
    fail(code);
  }

  size_t flush(Duration patience) override {
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(patience);
    if (wait.count() > 0) rd_kafka_flush(handle.get(), static_cast<int>(wait.count()));
    // A message that fails counts until its report has been served.
    const int waiting = rd_kafka_outq_len(handle.get());
    serve_events();
    return static_cast<size_t>(waiting);
  }

  bool serve_events() override {
    refuse_fencing(rd_kafka_fatal_error(handle.get(), nullptr, 0));
    const bool has_failed = handle.serve_events();
    if (const rd_kafka_resp_err_t code = handle.take_delivery_error()) fail(code);
    return has_failed;
  }

  void init_transactions() override {
    settle(rd_kafka_init_transactions(handle.get(), patience_ms));
  }
  void begin_transaction() override { settle(rd_kafka_begin_transaction(handle.get())); }
  void add_to_transaction(const std::string& group, const GroupOffsets& offsets) override {
    const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> owner(
        rd_kafka_consumer_group_metadata_new(group.c_str()));
    settle(rd_kafka_send_offsets_to_transaction(handle.get(), list_of(offsets).get(), owner.get(),
                                                patience_ms));
  }
  void commit_transaction() override {
    settle(rd_kafka_commit_transaction(handle.get(), patience_ms));
  }
  void abort_transaction() override {
    settle(rd_kafka_abort_transaction(handle.get(), patience_ms));
    handle.serve_events();
    handle.take_delivery_error();
  }

 private:
  void refuse_fencing(rd_kafka_resp_err_t code) const {
    if (!has_transactions_ || !is_fencing(code)) return;
    throw ServerRefusal(
        "this run has been fenced: another has taken over the sink, or its transaction timed out");
  }

  [[noreturn]] void fail(rd_kafka_resp_err_t code) const {
    refuse_fencing(code);
    const std::string why = fmt::format("cannot write to the topic '{}': {}",
                                        rd_kafka_topic_name(topic_), rd_kafka_err2str(code));
    if (has_transactions_ && may_pass(code)) throw TransactionFailed(why);
    throw ServerRefusal(why);
  }

  void settle(rd_kafka_error_t* result) {
    if (!result) return;
    const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error(result);
    const rd_kafka_resp_err_t code = rd_kafka_error_code(result);
    refuse_fencing(code);
    refuse_fencing(rd_kafka_fatal_error(handle.get(), nullptr, 0));
    if (rd_kafka_error_is_retriable(result)) handle.require(code, "a transaction");
    if (rd_kafka_error_txn_requires_abort(result) && may_pass(code) &&
        code != RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED)
      throw TransactionFailed(rd_kafka_error_string(result));
    throw ServerRefusal(rd_kafka_error_string(result));
  }

  rd_kafka_topic_t* topic_;
  bool has_transactions_;
};

}  // namespace

std::unique_ptr<Producer> make_producer(const Properties& properties, const std::string& topic) {
  return std::make_unique<TopicProducer>(properties, topic);
}

}  // namespace swell::kafka
