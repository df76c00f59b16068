#include "sink/http_sink.hpp"

#include "sink/core/column_names.hpp"

namespace swell {
namespace {

// Many servers take no more, nginx among them.
constexpr size_t full_body_bytes = size_t{512} << 10;
constexpr const char* has_reached_note = "reached";

class HttpSink final : public Sink {
 public:
  explicit HttpSink(HttpSinkOptions options) : options_(std::move(options)) {}

  void bind(const Schema& schema) override {
    require_distinct_names(schema);
    writer_ = options_.format->make_writer(schema);
    body_ = writer_->header();
  }

  void recover(const std::string& note, const Staging& /*staging*/) override {
    if (note == has_reached_note) retry_.note_answer();
  }

  void open() override try {
    retry_.persist([this] { http_->probe(options_.request.url); });
  } catch (const ServerRefusal& refusal) {
    throw QueryError("url", refusal.what());
  }

  void write(const Batch& batch, Instant /*now*/) override {
    for (uint32_t i = 0; i < batch.size(); ++i) {
      const size_t before = body_.size();
      writer_->append(body_, batch.columns, batch.rows[i]);
      rows_ += body_.size() > before ? 1 : 0;
      if (rows_ == options_.rows_per_request || body_.size() >= full_body_bytes) flush();
    }
  }

  void flush() override {
    if (std::exchange(rows_, 0) == 0) return;
    options_.request.body = body_;
    while (!post()) continue;
    body_ = writer_->header();
  }

  void close() override { flush(); }
  Prepared prepare(uint64_t /*epoch*/) override { return {has_reached_note}; }
  void cancel() override { stop_.set(); }

 private:
  // False, after a pause, if it is to be tried again.
  bool post() {
    const Instant began = Clock::now();
    try {
      const HttpResponse response = http_->send(options_.request);
      if (response.is_success()) {
        retry_.note_answer();
        return true;
      }
      if (!response.may_be_retried())
        throw ServerRefusal("cannot post to " + options_.retry.server + ": " + response.describe());
      const Duration pause = retry_.note_failure(response.describe(), began);
      retry_.pause(std::max(pause, std::min(response.retry_after, options_.retry.limit)));
    } catch (const ServerAway& away) {
      retry_.pause(retry_.note_failure(away.what(), began));
    }
    return false;
  }

  HttpSinkOptions options_;
  StopEvent stop_;
  Retry retry_{options_.retry, stop_};
  std::unique_ptr<HttpClient> http_ = make_http_client(stop_);
  std::unique_ptr<RowWriter> writer_;
  std::string body_;
  size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Sink> make_http_sink(HttpSinkOptions options) {
  return std::make_unique<HttpSink>(std::move(options));
}

}  // namespace swell
