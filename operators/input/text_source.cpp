#include "operators/input/text_source.hpp"

#include <utility>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "engine/data/error.hpp"
#include "engine/data/suggestion.hpp"
#include "operators/input/bad_rows.hpp"
#include "operators/input/batch_builder.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/csv_parser.hpp"
#include "operators/input/follow_feed.hpp"
#include "operators/input/input_error.hpp"
#include "operators/input/json_parser.hpp"
#include "operators/input/row_places.hpp"
#include "operators/input/sample.hpp"
#include "operators/input/socket_feed.hpp"
#include "transport/core/counter.hpp"
#include "transport/core/invariant.hpp"

namespace swell {
namespace {

class TextSource final : public Source {
 public:
  TextSource(std::optional<std::filesystem::path> path, TextOptions options)
      : options_(std::move(options)), stream_(std::move(path)) {
    if (!options_.format) options_.format = format_of_extension(stream_.extension());
  }

  TextSource(std::unique_ptr<Feed> feed, TextOptions options)
      : options_(std::move(options)), stream_(std::move(feed), options_.format) {}

  bool blocks() const override { return true; }

  std::vector<Schema> asides() const override {
    return options_.skip_bad_rows ? std::vector{BadRows::schema()} : std::vector<Schema>();
  }

  Schema open() override {
    if (options_.columns.size() > max_columns) {
      throw QueryError("columns", fmt::format("more than the limit of {} columns", max_columns));
    }
    const bool regular_file = stream_.probe();
    if (options_.is_table && !regular_file)
      throw QueryError("path", "a table must be a regular file, and " + stream_.name() + " is not");
    try {
      if (options_.infer || regular_file) start(/*sampling=*/true);
      schema_ = options_.infer ? infer_schema() : listed_schema();
    } catch (const InputError& error) {
      throw QueryError(error.key(), fmt::format("{}: {}", stream_.name(), error.what()));
    }
    builder_.emplace(schema_.fields, options_);
    return schema_;
  }

  Pulled pull(Instant /*now*/) override {
    for (; !rejected_.empty() && !bad_rows_.full(); rejected_.pop_front())
      bad_rows_.add(places_[rejected_.front().first], rejected_.front().second);
    if (file_was_stopped() && bad_rows_.empty()) return EndReason::stopped;
    try {
      if (!failure_ && bad_rows_.empty()) read_rows();
    } catch (const InputError& error) {
      failure_ = fmt::format("{}: {}", rows_ ? rows_->place() : stream_.name(), error.what());
    }
    if (!builder_->empty()) return builder_->finish();
    if (!bad_rows_.empty()) return Aside{0, bad_rows_.finish()};
    if (failure_) throw RowError(*failure_);
    if (!stream_.end()) return Lull{.descriptor = stream_.descriptor()};
    if (stream_.end() == EndReason::stopped && !stream_.seekable()) report_cut_row();
    return *stream_.end();
  }

  void stop() override {
    if (!options_.is_table) stream_.stop();
  }

  void reject(uint32_t row, const std::string& why) override {
    ensure(options_.may_reject, "a source is told beforehand that its rows may be rejected");
    if (!options_.skip_bad_rows) throw RowError(places_[row].place() + ": " + why);
    rejected_.emplace_back(row, why);
  }

  // A part of a row counts, since its writer may be waiting to write the rest.
  double intake() const override {
    const uint64_t bytes = rows_ ? rows_->position() + rows_->remainder().size() : 0;
    return static_cast<double>(bytes) / static_cast<double>(stream_.capacity());
  }
  uint64_t skipped_rows() const override { return skipped_.get() + bad_rows_.count(); }

 private:
  void start(bool sampling) {
    if (!std::exchange(opened_, true)) stream_.open();
    rows_.emplace(stream_, options_.format, sampling);
    options_.format = rows_->format();
  }

  bool is_csv() const { return options_.format == TextFormat::csv; }

  // What was read ahead of a file is still in the file, so unlike a pipe it has nothing to drain.
  bool file_was_stopped() const { return stream_.seekable() && stream_.stopping(); }

  std::vector<Field> listed_fields() const {
    return is_csv() ? options_.columns : nested_by_dots(options_.columns);
  }

  Schema listed_schema() {
    // When a file is at hand, a wrong header can be refused before any data moves.
    if (rows_ && is_csv()) take_sample(stream_, *rows_, *make_csv_sampler(options_), 1);
    if (rows_) rows_->rewind();
    return {listed_fields()};
  }

  Schema infer_schema() {
    const auto sampler = is_csv() ? make_csv_sampler(options_) : make_json_sampler(options_);
    const Sample sample = take_sample(stream_, *rows_, *sampler, SIZE_MAX, options_.skip_bad_rows);
    if (file_was_stopped()) return {listed_fields(), true};
    if (sample.rows == 0 && !sample.whole) {
      throw InputError(fmt::format("the first {} MiB hold no row", sample_bytes >> 20));
    }
    rows_->rewind();
    // If the first row is bad the columns may be wrong too. With any name allowed, the user hears
    // of that row, and not of some column that the query cannot find.
    failure_ = sample.first_fault;
    const auto fields = sampler->fields(sample.whole);
    return {fields.value_or(listed_fields()), !fields || failure_};
  }

  // Takes only what has arrived, unless it is stopping and must wait for the end of a last row.
  void read_rows() {
    if (!std::exchange(opened_, true)) stream_.open();
    // Starting waits for input, and a source that has none must be free to say so.
    if (!rows_ && stream_.is_silent()) return;
    if (!rows_) start(/*sampling=*/false);
    places_.clear();
    if (!parser_) {
      parser_ = is_csv() ? make_csv_parser(schema_.fields, options_)
                         : make_json_parser(schema_.fields, options_);
    }
    rows_->release();
    while (!builder_->full() && !bad_rows_.full()) {
      if (read_row()) continue;
      if (stream_.end() ||
          !rows_->fill(builder_->empty() && stream_.stopping() ? never : Instant()))
        return;
    }
  }

  // False if no whole row is at hand.
  bool read_row() try {
    const auto row = rows_->take();
    if (!row) return false;
    parser_->set_origin(rows_->origin());
    if (const auto cells = parser_->parse(*row)) {
      builder_->add(*cells);
      if (options_.may_reject) places_.add(last_row(options_.skip_bad_rows));
    }
    return true;
  } catch (const LongRow&) {
    throw;
  } catch (const BadRow& fault) {
    if (!options_.skip_bad_rows) throw;
    if (dynamic_cast<const BadQuote*>(&fault)) rows_->keep_first_line();
    bad_rows_.add(last_row(true), fault.what());
    return true;
  }

  BadRows::Row last_row(bool with_text) const {
    const InputOrigin* origin = rows_->origin();
    return {origin ? origin->name : name_, origin != nullptr, rows_->line(),
            with_text ? rows_->text() : ""};
  }

  void report_cut_row() {
    const std::string_view part = trim(rows_->remainder());
    if (part.empty() || skipped_.get() > 0) return;
    skipped_.add();
    spdlog::warn("sources.{}: {}: stopped in the middle of a row, which is left out: {}",
                 options_.name, rows_->place(), quote(part));
  }

  TextOptions options_;
  ByteStream stream_;
  std::string name_ = stream_.name();
  bool opened_ = false;
  Schema schema_;
  std::optional<RowReader> rows_;
  std::unique_ptr<RowParser> parser_;
  std::optional<BatchBuilder> builder_;
  std::optional<std::string> failure_;  // Held back until the rows before it have been pulled.
  Counter skipped_;
  BadRows bad_rows_{options_.name};
  RowPlaces places_;
  std::deque<std::pair<uint32_t, std::string>> rejected_;  // And not yet among the bad rows.
};

}  // namespace

std::unique_ptr<Source> make_file_source(const std::filesystem::path& path, TextOptions options) {
  return std::make_unique<TextSource>(path, std::move(options));
}

std::unique_ptr<Source> make_following_source(const std::filesystem::path& path,
                                              TextOptions options) {
  if (!options.format) options.format = format_of_extension(path.extension());
  return std::make_unique<TextSource>(make_follow_feed(path), std::move(options));
}

std::unique_ptr<Source> make_socket_source(const Address& address, TextOptions options) {
  return std::make_unique<TextSource>(make_socket_feed(address), std::move(options));
}

std::unique_ptr<Source> make_stdin_source(TextOptions options) {
  return std::make_unique<TextSource>(std::nullopt, std::move(options));
}

}  // namespace swell
