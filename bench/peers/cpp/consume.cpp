// consume BROKERS TOPIC PARTITIONS COUNT: reads so many messages with librdkafka, in its cheapest
// way, and parses nothing. It prints their bytes.
#include <librdkafka/rdkafka.h>

#include <array>
#include <cstdio>
#include <string>

int main(int count, char** words) {
  if (count != 5) return 2;
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set(conf, "bootstrap.servers", words[1], nullptr, 0);
  rd_kafka_t* client = rd_kafka_new(RD_KAFKA_CONSUMER, conf, nullptr, 0);
  rd_kafka_topic_t* topic = rd_kafka_topic_new(client, words[2], nullptr);
  rd_kafka_queue_t* queue = rd_kafka_queue_new(client);
  for (int partition = 0; partition < std::stoi(words[3]); ++partition)
    rd_kafka_consume_start_queue(topic, partition, RD_KAFKA_OFFSET_BEGINNING, queue);

  size_t bytes = 0;
  std::array<rd_kafka_message_t*, 1024> messages{};
  for (long left = std::stol(words[4]); left > 0;) {
    const auto taken = rd_kafka_consume_batch_queue(queue, 100, messages.data(), messages.size());
    for (ssize_t i = 0; i < taken; ++i, --left) {
      if (messages[i]->err) return 1;
      bytes += messages[i]->len;
      rd_kafka_message_destroy(messages[i]);
    }
  }
  std::printf("%zu\n", bytes);
}
