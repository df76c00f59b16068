#include "sink/kafka/transactions.hpp"

#include <random>

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_transaction = 5s;
constexpr size_t staging_bytes = size_t{256} << 10;

// A staged message is this, its key, and its value.
struct FrameHeader {
  static constexpr uint32_t null = UINT32_MAX;
  static constexpr uint32_t pinned = UINT32_MAX - 1;  // In place of a key, which is null too.

  uint32_t key_bytes;
  uint32_t value_bytes;
};

// Takes the first of `frames`, if it is whole.
std::optional<OutgoingMessage> take_frame(Text& frames) {
  FrameHeader header{};
  if (frames.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, frames.data(), sizeof header);
  const bool has_key = header.key_bytes < FrameHeader::pinned;
  const bool has_value = header.value_bytes != FrameHeader::null;
  const size_t value_start = sizeof header + (has_key ? header.key_bytes : 0);
  const size_t end = value_start + (has_value ? header.value_bytes : 0);
  if (frames.size() < end) return std::nullopt;
  OutgoingMessage message{{}, {}, header.key_bytes == FrameHeader::pinned};
  if (has_key) message.key = frames.substr(sizeof header, header.key_bytes);
  if (has_value) message.value = frames.substr(value_start, header.value_bytes);
  frames.remove_prefix(end);
  return message;
}

std::string new_transactional_id() {
  std::random_device device;
  return fmt::format("swell-{:016x}", std::uniform_int_distribution<uint64_t>()(device));
}

}  // namespace

// Nothing is published before the first checkpoint, so an id that none holds has never mattered.
Transactions::Transactions(const KafkaSinkOptions& options, const std::string& note,
                           const Staging& staging)
    : options_(options), staged_(staging) {
  const auto stated = options.properties.find("transactional.id");
  const bool has_stated = stated != options.properties.end();
  id_ = has_stated ? stated->second : new_transactional_id();
  if (note.empty()) return;
  ByteReader in(note);
  const std::string id = in.get_text();
  if (id.empty()) return;
  const std::string topic = in.get_text();
  const auto end = in.get<int64_t>();
  staged_.recover(in);
  if (topic != options.topic || (has_stated && id != id_)) {
    require_all_published("it had the topic " + quote(topic) + " and the id " + quote(id));
    return;
  }
  id_ = id;
  end_ = end;
  is_new_ = false;
}

Prepared Transactions::note_for_none() {
  ByteWriter note;
  note.put_text("");
  return {note.text()};
}

void Transactions::require_all_published(const std::string& edit) const {
  if (!staged_.has_prepared()) return;
  throw QueryError("", "the checkpoint has rows that may not have been published, and " + edit +
                           "; start and stop it once as it was, or accept their loss with "
                           "--drop-state and this sink's name");
}

// A transaction that times out fences its producer, so it must outlast an outage. A quarter of an
// hour is the most that a broker allows by default.
void Transactions::add_properties(kafka::Properties& properties) const {
  const Duration timeout = std::min<Duration>(options_.retry.limit + 1min, 15min);
  properties["transactional.id"] = id_;
  properties.try_emplace("transaction.timeout.ms", std::to_string(timeout / 1ms));
}

std::optional<Transactions::Marker> Transactions::read_marker(TopicWriter& topic) const {
  kafka::Properties properties = options_.properties;
  properties.erase("transactional.id");
  properties["group.id"] = id_;
  properties["isolation.level"] = is_settled_ ? "read_committed" : "read_uncommitted";
  const auto consumer = kafka::library().make_consumer(properties);
  const kafka::GroupOffsets found =
      topic.retry().persist([&] { return consumer->committed({{options_.topic, 0}}); });
  return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

int64_t Transactions::start_of_staged() const {
  return staged_.has_prepared() ? staged_.prepared().front().offset : end_;
}

// A run that went on from a copy of the folder has published pieces of other names.
void Transactions::check(const std::optional<Marker>& found) const {
  const auto holds_it = [&](const StagedRows::Piece& piece) {
    return piece.name == found->metadata && found->offset <= piece.offset + piece.bytes;
  };
  if (!found
          ? !staged_.has_prepared()
          : found->offset == start_of_staged() || std::ranges::any_of(staged_.prepared(), holds_it))
    return;
  const char* why = !found ? "is gone, as it is after a week, so nothing says which rows are out"
                    : found->offset < start_of_staged()
                        ? "is behind the checkpoint, so rows have been lost"
                        : "is past the checkpoint, so another run has gone on from this one";
  throw QueryError("",
                   fmt::format("its marker in the group {} {}; to go on though rows may be lost "
                               "or repeated, use --drop-state and this sink's name",
                               quote(id_), why));
}

// A run whose folder is out of date must not fence the one that has taken over, so it looks first.
void Transactions::resume(TopicWriter& topic) {
  if (!is_new_) check(read_marker(topic));
  topic.retry().persist([&] { topic.producer().init_transactions(); });
  is_settled_ = true;
  const std::optional<Marker> found = is_new_ ? std::nullopt : read_marker(topic);
  check(found);
  marker_ = found.value_or(Marker{end_});
  publish(topic, 0);
  if (renewal_ == never) with_aborts(topic, [&] { commit_at(topic, marker_); });
}

void Transactions::stage(const OutgoingMessage& message) {
  const auto length = [](kafka::Payload payload) {
    return payload ? static_cast<uint32_t>(payload->size()) : FrameHeader::null;
  };
  const FrameHeader header{message.is_pinned ? FrameHeader::pinned : length(message.key),
                           length(message.value)};
  frames_.append(reinterpret_cast<const char*>(&header), sizeof header);
  (frames_ += message.key.value_or("")) += message.value.value_or("");
  if (frames_.size() < staging_bytes) return;
  staged_.add(frames_);
  frames_.clear();
}

Prepared Transactions::prepare(uint64_t epoch) {
  if (!frames_.empty()) staged_.add(std::exchange(frames_, {}));
  end_ = staged_.prepare(epoch, end_);
  ByteWriter note;
  note.put_text(id_);
  note.put_text(options_.topic);
  note.put(end_);
  Prepared prepared;
  staged_.describe(note, prepared.files);
  prepared.note = note.text();
  return prepared;
}

void Transactions::publish(TopicWriter& topic, uint64_t epoch) {
  with_aborts(topic, [&] { publish_pieces(topic, epoch); });
}

// An epoch that takes long is published in several transactions.
void Transactions::publish_pieces(TopicWriter& topic, uint64_t epoch) {
  int64_t position = start_of_staged();
  std::string unsent;
  const auto commit = [&] {
    if (position > marker_.offset) commit_at(topic, {position, staged_.prepared().front().name});
  };
  const auto send = [&](Text bytes) {
    Text frames = unsent += bytes;
    for (size_t before = frames.size(); const auto message = take_frame(frames);) {
      position += static_cast<int64_t>(std::exchange(before, frames.size()) - frames.size());
      if (position <= marker_.offset) continue;
      begin(topic);
      topic.send(*message);
    }
    unsent.erase(0, unsent.size() - frames.size());
    if (begun_at_ < Clock::now() - longest_transaction) commit();
  };
  staged_.commit(epoch, send, commit);
}

Instant Transactions::renew(TopicWriter& topic, Instant now) {
  if (now >= renewal_) with_aborts(topic, [&] { commit_at(topic, marker_); });
  return renewal_;
}

void Transactions::begin(TopicWriter& topic) {
  if (begun_at_ != never) return;
  topic.producer().begin_transaction();
  begun_at_ = Clock::now();
}

void Transactions::commit_at(TopicWriter& topic, Marker marker) {
  begin(topic);
  topic.drain();
  topic.retry().persist(
      [&] { topic.producer().add_to_transaction(id_, {{{options_.topic, 0}, marker}}); });
  topic.retry().persist([&] { topic.producer().commit_transaction(); });
  marker_ = std::move(marker);
  begun_at_ = never;
  renewal_ = Clock::now() + 1h;
}

// After an abort the marker is as it was, so the next attempt sends the same messages.
void Transactions::with_aborts(TopicWriter& topic, const std::function<void()>& attempt) {
  for (const Instant began = Clock::now();;) {
    try {
      return attempt();
    } catch (const kafka::TransactionFailed& failure) {
      topic.retry().persist([&] { topic.producer().abort_transaction(); });
      begun_at_ = never;
      topic.retry().pause(topic.retry().note_failure(failure.what(), began) + 200ms);
    }
  }
}

}  // namespace swell
