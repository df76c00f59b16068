#include "source/http/http_source.hpp"

#include <fmt/format.h>

#include "data/json_string.hpp"
#include "format/bytes/characters.hpp"
#include "format/bytes/decompressor.hpp"
#include "format/cell/row_places.hpp"
#include "format/text/text_records.hpp"
#include "source/core/skipped_rows.hpp"
#include "transport/core/log.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {
namespace {

// Rows that name few of many columns take far more room than their text does.
constexpr size_t max_decoded_bytes = size_t{256} << 20;
constexpr size_t max_bad_rows = 10'000;

class RefusedPost : public std::runtime_error {
 public:
  RefusedPost(unsigned code, const std::string& why) : std::runtime_error(why), status(code) {}

  unsigned status;
};

void unpack(std::string& body) try {
  const std::unique_ptr<Decompressor> decompressor = choose_decompressor(body);
  if (!decompressor) return refuse_packed(body);
  std::string plain;
  std::array<char, 65536> piece;
  Text packed = body;
  while (const size_t count = decompressor->decode(packed, piece)) {
    if (plain.append(piece.data(), count).size() > max_body_bytes)
      throw RefusedPost(
          413, fmt::format("unpacked, the body is past the limit of {} MiB", max_body_bytes >> 20));
  }
  if (!decompressor->may_end()) throw InputError("its " + decompressor->name() + " is cut short");
  body = std::move(plain);
} catch (const InputError& error) {
  throw RefusedPost(400, error.what());
}

class HttpSource final : public Scanner {
 public:
  HttpSource(const PostServerOptions& server, ReadOptions read)
      : read_(std::move(read)), server_(server, arrivals_) {}

  bool start_from(const std::string& position) override {
    read_.is_resumable = true;
    return decoder_->restore(position);
  }

  SourceDescription open() override {
    std::optional<Schema> schema = decoder_->open();
    while (!schema) {
      if (stop_.is_set()) return {decoder_->sampled(true).value()};
      if (take_post()) schema = sample();
      if (!post_) stop_.wait(arrivals_.descriptor(), never);
    }
    return {*schema};
  }

  void settle(const Schema& wanted) override { decoder_->settle(wanted.fields); }

  Pulled pull(Instant /*now*/) override {
    for (;;) {
      if (!ready_.empty()) {
        given_ = std::move(ready_.front());
        ready_.pop_front();
        return std::move(given_.batch);
      }
      if (!skipped_.empty()) return skipped_.take();
      if (post_ && is_decoded_) acknowledge();
      if (!post_ && stop_.is_set()) return EndReason::stopped;
      if (!post_ && !take_post()) return Pending{.descriptor = arrivals_.descriptor()};
      decode();
    }
  }

  void stop() override {
    stop_.set();
    arrivals_.raise();
  }

  std::string place_of(uint32_t row) const override { return given_.places[row].place(); }
  // Other rows of the body may have gone on already, so it is too late to refuse them all.
  void reject(uint32_t row, const std::string& why) override {
    --good_rows_;
    skip(given_.places[row], why);
  }
  uint64_t skipped_rows() const override { return skipped_.count(); }

  bool can_save() override { return ready_.empty() && skipped_.empty(); }

  void save(StateWriter& out) override {
    if (post_ && is_decoded_) acknowledge();
    uncommitted_.push_back(std::exchange(unsaved_, {}));
    out.position(decoder_->save(), "after every request that has been answered 200");
  }

  void commit() override {
    for (const auto& answer : uncommitted_.front()) answer();
    uncommitted_.pop_front();
  }

 private:
  struct Piece {
    Batch batch;
    RowPlaces places;
  };
  using Answers = std::vector<std::function<void()>>;

  // `swell check` opens a source too, so it listens only once it needs a row.
  bool take_post() {
    if (!std::exchange(is_listening_, true)) server_.listen();
    arrivals_.lower();
    if (stop_.is_set()) arrivals_.raise();
    post_ = server_.take();
    is_decoded_ = false;
    return post_.has_value();
  }

  // The first body that has rows is the sample.
  std::optional<Schema> sample() {
    try {
      unpack(post_->body);
      observe();
      if (auto schema = decoder_->sampled(false)) return schema;
      acknowledge();
    } catch (const RefusedPost& refusal) {
      refuse(refusal);
    } catch (const InputError& error) {
      refuse({400, error.what()});
    }
    decoder_ = make_text_decoder(read_);
    return std::nullopt;
  }

  void observe() try { decoder_->observe(post_->body); } catch (const BadRow& fault) {
    if (!read_.skip_bad_rows || !decoder_->has_sampled_rows()) throw refusal_for(fault);
  }

  RefusedPost refusal_for(const BadRow& fault) const {
    return {400, fmt::format("line {}: {}", decoder_->line(), fault.what())};
  }

  void decode() {
    std::vector<std::pair<std::string, RowPlaces>> bad_rows;
    try {
      unpack(post_->body);
      decoder_->begin(post_->body);
      decode_rows(bad_rows);
    } catch (const RefusedPost& refusal) {
      ready_.clear();
      return refuse(refusal);
    }
    is_decoded_ = true;
    for (const auto& [why, place] : bad_rows) skip(place[0], why);
  }

  void decode_rows(std::vector<std::pair<std::string, RowPlaces>>& bad_rows) {
    const auto place = [this] {
      return BadRows::Row{post_->name, true, decoder_->line(), decoder_->text()};
    };
    size_t bytes = 0;
    size_t rows = 0;
    RowPlaces places;
    const auto finish_batch = [&] {
      if (rows == 0) return;
      good_rows_ += std::exchange(rows, 0);
      bytes +=
          ready_.emplace_back(Piece{decoder_->finish(), std::exchange(places, {})}).batch.weight;
    };
    for (;;) {
      try {
        if (!decoder_->add_row()) return finish_batch();
        ++rows;
        if (read_.may_reject) places.add(place());
      } catch (const BadRow& fault) {
        if (!read_.skip_bad_rows || bad_rows.size() == max_bad_rows) {
          finish_batch();
          throw refusal_for(fault);
        }
        bad_rows.emplace_back(fault.what(), RowPlaces()).second.add(place());
      }
      if (decoder_->full()) finish_batch();
      if (bytes > max_decoded_bytes) throw RefusedPost(413, "it has too many rows; send fewer");
    }
  }

  void skip(const BadRows::Row& row, const std::string& why) {
    if (bad_rows_++ == 0) first_fault_ = fmt::format("line {}: {}", row.line, why);
    skipped_.add(row, why);
  }

  void refuse(const RefusedPost& refusal) {
    if (!std::exchange(has_refused_, true))
      log_warning("{}: {} is refused: {}; later refusals are told only to their clients",
                  read_.label(), post_->name, refusal.what());
    post_->answer(HttpAnswer::error(refusal.status, refusal.what()));
    end_post();
  }

  // With checkpoints, the answer waits for one that holds the rows.
  void acknowledge() {
    HttpAnswer answer{good_rows_ == 0 && bad_rows_ > 0 ? 400U : 200U,
                      fmt::format(R"({{"rows":{})", good_rows_)};
    if (bad_rows_ > 0) {
      answer.json += fmt::format(R"(,"skipped":{},"error":)", bad_rows_);
      append_json_string(answer.json, as_utf8(first_fault_));
    }
    answer.json += '}';
    const auto send = [reply = std::move(post_->answer), answer] { reply(answer); };
    if (read_.is_resumable && good_rows_ > 0) {
      unsaved_.emplace_back(send);
    } else {
      send();
    }
    end_post();
  }

  void end_post() {
    post_.reset();
    good_rows_ = bad_rows_ = 0;
  }

  ReadOptions read_;
  StopEvent stop_;
  EventFlag arrivals_;
  PostServer server_;
  bool is_listening_ = false;
  std::unique_ptr<RecordDecoder> decoder_ = make_text_decoder(read_);
  SkippedRows skipped_{read_.label()};
  bool has_refused_ = false;

  // The state of the request in hand:
  std::optional<Post> post_;
  bool is_decoded_ = false;
  std::deque<Piece> ready_;
  Piece given_;
  size_t good_rows_ = 0;
  size_t bad_rows_ = 0;
  std::string first_fault_;

  Answers unsaved_;
  std::deque<Answers> uncommitted_;  // For each save().
};

}  // namespace

std::unique_ptr<Scanner> make_http_source(const PostServerOptions& server, ReadOptions read) {
  return std::make_unique<HttpSource>(server, std::move(read));
}

}  // namespace swell
