#include "source/kafka/kafka_source.hpp"

#include <set>

#include "format/bytes/read_buffer.hpp"
#include "format/text/text_records.hpp"
#include "source/core/skipped_rows.hpp"
#include "source/kafka/metadata_columns.hpp"
#include "source/kafka/tombstone_keys.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

// Few enough that their bytes are still in the cache when they are freed.
constexpr size_t messages_per_fetch = 1024;
constexpr size_t most_sampled_messages = 100'000;

class KafkaSource final : public Scanner {
 public:
  KafkaSource(KafkaSourceOptions options, ReadOptions read)
      : options_(std::move(options)),
        read_(std::move(read)),
        values_(options_.make_decoder(read_, stop_)) {}

  void take_share(SourceShare share) override { share_ = share; }
  const SplitProgress* split_progress() const override { return &partitions_.progress(); }

  bool start_from(const std::string& position) override {
    read_.is_resumable = true;
    saved_ = KafkaPosition::decode(position);
    return values_->restore(saved_.columns);
  }

  SourceDescription open() override {
    Schema schema{read_.columns, true};
    try {
      partitions_.open(share_, saved_);
      const std::optional<Schema> known = values_->open();
      schema = known ? *known : sample();
      is_open_ = true;
    } catch (const RetryCancelled&) {
      log_debug("{}: stopped before it had reached its servers", read_.label());
    }
    if (options_.starts_at_committed && tells_group_of_rows())
      log_warning(
          "{}: without --state, a crash loses the rows that the group has been told of and "
          "no sink has written",
          read_.label());
    metadata_.add_to(schema);
    return {schema};
  }

  void settle(const Schema& wanted) override {
    const std::vector<Field> fields = metadata_.settle(wanted.fields);
    values_->settle(fields);
    if (!options_.json_format) return;
    ReadOptions of_keys = read_;
    of_keys.format = options_.json_format;
    of_keys.columns = fields;
    of_keys.skip_lines = {};
    text_keys_ = make_text_decoder(of_keys);
    text_keys_->settle(fields);
    tombstone_keys_.emplace(read_.primary_key, values_->columns());
  }

  Pulled pull(Instant now) override {
    if (!skipped_.empty()) return skipped_.take();
    if (failure_) throw RowError(*failure_);
    if (!is_open_) return EndReason::stopped;
    rows_.clear();
    try {
      while (rows_.empty() && skipped_.empty() && !failure_) {
        if (!current_ && taken_ == partitions_.messages().size() && !fetch()) return on_dry(now);
        decode();
      }
    } catch (const RetryCancelled&) {
      failure_ = "stopped while the schema registry was away";
    }
    if (rows_.empty()) return pull(now);
    tell_group_of_rows(now);
    std::vector<uint32_t>& splits = partitions_.progress().row_splits;
    splits.resize(rows_.size());
    std::ranges::transform(rows_, splits.begin(), &kafka::Message::split);
    return metadata_.extend(decoder_->finish(), rows_);
  }

  void stop() override {
    stop_.set();
    partitions_.arrivals().raise();
  }

  std::string place_of(uint32_t row) const override { return partitions_.place_of(*rows_[row]); }
  void reject(uint32_t row, const std::string& why) override {
    if (!read_.skip_bad_rows) throw RowError(place_of(row) + ": " + why);
    skipped_.add({place_of(row), true, 1, rows_[row]->value.value_or("")}, why);
  }
  double intake() const override { return partitions_.intake(); }
  Backlog backlog(Instant /*now*/) override { return {.rows = partitions_.unread_offsets()}; }
  uint64_t skipped_rows() const override { return skipped_.count(); }

  bool can_save() override { return !current_ && !failure_ && skipped_.empty(); }

  void save(StateWriter& out) override {
    if (is_open_) {
      saved_ = partitions_.position();
      saved_.columns = values_->save();
    }
    has_moved_ = false;
    uncommitted_.push_back(saved_.next);
    out.position(saved_.encode(), saved_.in_words());
  }

  void commit() override {
    partitions_.tell_group(std::move(uncommitted_.front()));
    uncommitted_.pop_front();
  }

  void succeed() override {
    if (is_open_ && !read_.is_resumable) partitions_.tell_group(partitions_.position().next);
  }

 private:
  // The messages stay held, and are decoded afterwards. As for any live input, the sample ends at a
  // pause of 200 ms or after a second, both counted from its first row.
  Schema sample() {
    std::set<uint32_t> finished;
    Instant first_row = never;
    Instant last_arrival = never;
    const auto is_whole = [&] {
      return options_.ends_at_latest && finished.size() == partitions_.unfinished();
    };
    const auto deadline = [&] {
      return first_row == never || options_.ends_at_latest
                 ? never
                 : std::min(first_row + 1s, last_arrival + 200ms);
    };
    size_t seen = 0;
    size_t bytes = 0;
    while (!is_whole() && bytes < sample_bytes && seen < most_sampled_messages && !stop_.is_set() &&
           Clock::now() < deadline()) {
      if (!partitions_.fetch(messages_per_fetch)) {
        stop_.wait(partitions_.arrivals().descriptor(), deadline());
        continue;
      }
      last_arrival = Clock::now();
      for (; seen < partitions_.messages().size(); ++seen) {
        const kafka::Message& message = partitions_.messages()[seen];
        if (partitions_.is_last(message)) finished.insert(message.split);
        if (message.is_end || !message.value) continue;
        bytes += message.value->size();
        if (observe(message)) first_row = std::min(first_row, last_arrival);
      }
    }
    const bool has_bad_rows_only = first_row == never && !first_fault_.empty();
    const auto found = values_->sampled((is_whole() && !has_bad_rows_only) || stop_.is_set());
    if (found) return *found;
    throw QueryError("",
                     fmt::format("no message of the sample has a row, so list the columns{}{}",
                                 first_fault_.empty() ? "" : ", or set `format`; ", first_fault_));
  }

  bool observe(const kafka::Message& message) try {
    values_->observe(*message.value);
    return values_->has_sampled_rows();
  } catch (const BadRow& fault) {
    if (values_->has_sampled_rows() || !first_fault_.empty()) return false;
    first_fault_ = partitions_.place_of(message) + ": " + fault.what();
    if (!read_.skip_bad_rows) throw RowError(first_fault_);
    log_warning("{}: {}; looking for a message that tells the columns", read_.label(),
                first_fault_);
    return false;
  }

  bool fetch() {
    partitions_.release();
    taken_ = 0;
    return !stop_.is_set() && !partitions_.has_ended() && partitions_.fetch(messages_per_fetch);
  }

  // Adds rows to the batch, from the messages at hand.
  void decode() {
    const std::span<const kafka::Message> messages = partitions_.messages();
    while (!decoder_->full() && !skipped_.has_a_batch() && !failure_) {
      try {
        if (!current_ && (taken_ == messages.size() || !begin(messages[taken_]))) return;
        if (current_ && decoder_->add_row()) {
          rows_.push_back(current_);
        } else {
          current_ = nullptr;
        }
      } catch (const BadRow& fault) {
        on_bad_row(messages[taken_ - 1], fault.what());
      }
    }
  }

  // False if the message needs a batch of its own.
  bool begin(const kafka::Message& message) {
    const bool is_text_key = !message.is_end && !message.value && text_keys_ &&
                             !tombstone_keys_->is_for(*values_, message.key.value_or(""));
    RecordDecoder* const decoder = is_text_key ? text_keys_.get() : values_.get();
    if (decoder != decoder_ && !rows_.empty()) return false;
    decoder_ = decoder;
    ++taken_;
    has_moved_ = true;
    if (!partitions_.take(message)) return true;
    if (!message.value && !text_keys_) {
      note_tombstone();
      return true;
    }
    if (!message.value && !message.key) throw BadRow("it is a tombstone with no key");
    if (message.value.value_or("").size() > max_row_bytes)
      throw BadRow(fmt::format("it is past the limit of {} MiB", max_row_bytes >> 20));
    metadata_.check(message);
    if (message.value) {
      decoder->begin(*message.value);
    } else {
      decoder->begin_key(is_text_key ? tombstone_keys_->as_object(*message.key) : *message.key);
    }
    current_ = &message;
    return true;
  }

  void note_tombstone() {
    if (read_.is_debezium || std::exchange(has_met_tombstone_, true)) return;
    log_warning("{}: tombstones are no rows; to read them as deletes, give it a primary key",
                read_.label());
  }

  void on_bad_row(const kafka::Message& message, const std::string& why) {
    const std::string place = partitions_.place_of(message);
    if (!read_.skip_bad_rows) {
      failure_ = place + ": " + why;
    } else if (current_) {
      skipped_.add({place, true, decoder_->line(), decoder_->text()}, why);
    } else {
      skipped_.add({place, true, 1, message.value.value_or("").substr(0, max_row_bytes)}, why);
    }
  }

  Pulled on_dry(Instant now) {
    const bool is_over = stop_.is_set() || partitions_.has_ended();
    if (is_over) next_telling_ = now;
    tell_group_of_rows(now);
    if (is_over) return partitions_.has_ended() ? EndReason::complete : EndReason::stopped;
    if (read_.is_resumable && std::exchange(has_moved_, false) &&
        partitions_.position().next != saved_.next)
      return Pending{.until = now, .deadline = now, .has_moved = true};
    const bool owes_group = has_moved_ && tells_group_of_rows();
    return Pending{owes_group ? next_telling_ : never, partitions_.arrivals().descriptor()};
  }

  // Without checkpoints, an endless source can only tell the group what it has read.
  bool tells_group_of_rows() const {
    return !read_.is_resumable && options_.has_group() && !options_.ends_at_latest;
  }

  void tell_group_of_rows(Instant now) {
    if (!tells_group_of_rows() || !has_moved_ || now < next_telling_) return;
    has_moved_ = false;
    next_telling_ = now + 1s;
    partitions_.tell_group(partitions_.position().next);
  }

  KafkaSourceOptions options_;
  ReadOptions read_;
  SourceShare share_;
  StopEvent stop_;
  PartitionReader partitions_{options_, stop_};
  MetadataColumns metadata_{options_.metadata, partitions_};
  bool is_open_ = false;
  std::string first_fault_;  // The first fault in a sample that has no row yet.

  std::unique_ptr<RecordDecoder> values_;
  std::unique_ptr<RecordDecoder> text_keys_;  // Only if tombstones are deletes.
  RecordDecoder* decoder_ = values_.get();    // The decoder of the current batch.
  std::optional<TombstoneKeys> tombstone_keys_;
  size_t taken_ = 0;                         // How many of the messages at hand have been taken.
  const kafka::Message* current_ = nullptr;  // The message that may have more rows.
  std::vector<const kafka::Message*> rows_;  // The message of each row of the batch.
  SkippedRows skipped_{read_.label()};
  std::optional<std::string> failure_;  // Held back until the rows before it have been pulled.
  bool has_met_tombstone_ = false;

  KafkaPosition saved_;
  std::deque<kafka::Offsets> uncommitted_;
  bool has_moved_ = false;  // Since a checkpoint was last asked for, or the group was told.
  Instant next_telling_{};
};

}  // namespace

std::unique_ptr<Scanner> make_kafka_source(KafkaSourceOptions options, ReadOptions read) {
  return std::make_unique<KafkaSource>(std::move(options), std::move(read));
}

}  // namespace swell
