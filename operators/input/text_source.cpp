#include "operators/input/text_source.hpp"

#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/suggestion.hpp"
#include "operators/input/bad_rows.hpp"
#include "operators/input/batch_builder.hpp"
#include "operators/input/characters.hpp"
#include "operators/input/csv_parser.hpp"
#include "operators/input/detection.hpp"
#include "operators/input/findings.hpp"
#include "operators/input/follow_feed.hpp"
#include "operators/input/glob.hpp"
#include "operators/input/input_error.hpp"
#include "operators/input/json_parser.hpp"
#include "operators/input/row_places.hpp"
#include "operators/input/sample.hpp"
#include "operators/input/socket_feed.hpp"
#include "transport/core/counter.hpp"
#include "transport/core/invariant.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// Of each file of a glob, however many there are.
constexpr size_t least_sample_bytes = size_t{256} << 10;

TextOptions with_format_of(const std::filesystem::path& path, TextOptions options) {
  if (!options.format) options.format = format_of_extension(text_extension(path));
  return options;
}

class TextSource final : public Source {
 public:
  TextSource(std::optional<std::filesystem::path> path, TextOptions options)
      : options_(std::move(options)),
        glob_(path && is_glob(*path) ? path : std::nullopt),
        stream_(std::move(path)) {}
  TextSource(std::unique_ptr<Feed> feed, TextOptions options)
      : options_(std::move(options)), stream_(std::move(feed), options_) {}

  bool blocks() const override { return true; }

  std::vector<Schema> side_outputs() const override {
    return options_.skip_bad_rows ? std::vector{BadRows::schema()} : std::vector<Schema>();
  }

  Schema open() override {
    if (options_.columns.size() > max_columns) {
      throw QueryError("columns", fmt::format("more than the limit of {} columns", max_columns));
    }
    if (glob_) files_ = files_matching(*glob_);
    if (glob_ && files_.empty())
      throw QueryError("path", "no file matches '" + glob_->string() + "'");
    const bool regular_file = glob_ || stream_.probe();
    if (options_.is_table && !regular_file)
      throw QueryError("path", "a table must be a regular file, and " + stream_.name() + " is not");
    try {
      schema_ = options_.infer || regular_file ? sample() : Schema{listed_fields()};
    } catch (const InputError& error) {
      throw QueryError(error.key(), fmt::format("{}: {}", stream_.name(), error.what()));
    }
    builder_.emplace(schema_.fields, options_);
    Schema given = schema_;
    for (size_t i = 0; i < given.fields.size(); ++i) {
      if (!is_read_ || is_read_(given.fields[i].name)) continue;
      builder_->leave_out(i);
      given.fields[i].type = TypeId::null;
    }
    return given;
  }

  void narrow(const ColumnTest& is_read) override { is_read_ = is_read; }

  std::string findings() const override {
    if (described_.empty() || schema_.open) return "";
    std::vector<std::vector<Notation>> notations;
    for (size_t file = 0; file < std::max<size_t>(files_.size(), 1); ++file)
      notations.push_back(survey_.notations(schema_.fields, file));
    // Keys would hold for every file.
    return (glob_ ? fmt::format("// {} files\n", files_.size()) : "") +
           (described_.size() == 1 ? *described_.begin()
                                   : "// they are saved in different ways\n") +
           describe_columns(schema_.fields, notations);
  }

  Pulled pull(Instant /*now*/) override {
    for (; !rejected_.empty() && !bad_rows_.full(); rejected_.pop_front())
      bad_rows_.add(places_[rejected_.front().first], rejected_.front().second);
    if (file_was_stopped() && bad_rows_.empty()) return EndReason::stopped;
    try {
      if (!failure_ && bad_rows_.empty()) read_rows();
    } catch (const InputError& error) {
      failure_ = fmt::format("{}: {}", begun_ ? rows_->place() : stream_.name(), error.what());
    } catch (const QueryError& error) {
      failure_ = error.what();  // A file has gone since it was sampled.
    }
    if (begun_) guesses_.warn_of(*rows_, name_);
    if (!builder_->empty()) return builder_->finish();
    if (!bad_rows_.empty()) return SideOutput{0, bad_rows_.finish()};
    if (failure_) throw RowError(*failure_);
    if (!rows_ || !rows_->end()) return Pending{.descriptor = stream_.descriptor()};
    if (rows_->end() == EndReason::failed)
      throw RowError(rows_->place() + ": " + rows_->decoded().fault());
    if (rows_->end() == EndReason::stopped && !stream_.seekable()) report_cut_row();
    return *rows_->end();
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
    const uint64_t bytes = rows_ && !glob_ ? rows_->position() + rows_->remainder().size() : 0;
    return static_cast<double>(bytes) / static_cast<double>(stream_.capacity());
  }
  uint64_t skipped_rows() const override { return skipped_.get() + bad_rows_.count(); }

 private:
  void open_file(size_t index, bool sampling) {
    rows_.reset();
    file_ = index;
    if (glob_) {
      stream_.open_instead(files_[index]);
    } else if (!opened_) {
      stream_.open();
    }
    opened_ = true;
    name_ = stream_.name();
    rows_.emplace(stream_, options_, sampling);
  }

  bool is_csv() const { return options_.format == TextFormat::csv; }

  // What was read ahead of a file is still in the file, so unlike a pipe it has nothing to drain.
  bool file_was_stopped() const { return stream_.seekable() && stream_.stopping(); }

  std::vector<Field> listed_fields() const {
    return is_csv() ? options_.columns : nested_by_dots(options_.columns);
  }

  // With a complete list of columns, it still finds a wrong header before any data moves, and how
  // the values are written.
  Schema sample() {
    const size_t most_bytes = options_.infer ? sample_bytes : least_sample_bytes;
    std::unique_ptr<RowSampler> sampler;
    Sample sample;
    for (size_t file = 0; file < std::max<size_t>(files_.size(), 1) && !file_was_stopped();
         ++file) {
      open_file(file, /*sampling=*/true);
      const bool is_empty = rows_->end() && trim(rows_->remainder()).empty();
      if (!sampler && (!is_empty || file + 1 >= files_.size())) {
        options_.format = rows_->dialect().format;
        sampler =
            is_csv() ? make_csv_sampler(options_, survey_) : make_json_sampler(options_, survey_);
      }
      if (sampler && (options_.infer || is_csv())) {
        sampler->begin_file(rows_->dialect(), !glob_);
        sample.take(
            *rows_, *sampler,
            std::max(most_bytes - std::min<size_t>(sample.bytes, most_bytes), least_sample_bytes),
            options_.skip_bad_rows);
      }
      survey_.end_file(rows_->dialect().delimiter);
      guesses_.warn_of(*rows_, name_);
      if (!is_empty) described_.insert(describe_dialect(*rows_));
    }
    if (file_was_stopped()) return {listed_fields(), options_.infer};
    if (options_.infer && sample.rows == 0 && !sample.whole)
      throw InputError(fmt::format("the first {} MiB hold no row", sample_bytes >> 20));
    if (glob_) open_file(0, /*sampling=*/true);
    rows_->rewind();

    const auto fields = sampler->fields(sample.whole && options_.infer);
    survey_.warn_of_doubts(options_.infer && fields ? *fields : options_.columns);
    if (!options_.infer) return {listed_fields()};
    // If the first row is bad the columns may be wrong too. With any name allowed, the user hears
    // of that row, and not of some column that the query cannot find.
    failure_ = sample.first_fault;
    return {fields.value_or(listed_fields()), !fields || failure_};
  }

  // Takes only what has arrived, unless it is stopping and must wait for the end of a last row.
  void read_rows() {
    if (!rows_) open_file(0, /*sampling=*/false);
    places_.clear();
    rows_->release();
    while (!builder_->full() && !bad_rows_.full()) {
      if ((begun_ || begin_file()) && read_row()) continue;
      if (rows_->end() == EndReason::complete && file_ + 1 < files_.size()) {
        begun_ = false;
        open_file(file_ + 1, /*sampling=*/true);
        rows_->rewind();
      } else if (rows_->end() ||
                 !rows_->fill(builder_->empty() && stream_.stopping() ? never : Instant())) {
        return;
      }
    }
  }

  // False while too little has come to tell its dialect.
  bool begin_file() {
    if (!rows_->find_dialect()) return false;
    if (!parser_) {
      parser_ = rows_->dialect().format == TextFormat::csv
                    ? make_csv_parser(schema_.fields, options_)
                    : make_json_parser(schema_.fields, options_);
    }
    parser_->begin_file(rows_->dialect(), !glob_);
    builder_->set_notations(survey_.notations(schema_.fields, file_));
    return begun_ = true;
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
    return {origin ? origin->name : name_, origin || glob_, rows_->line(),
            with_text ? rows_->text() : ""};
  }

  void report_cut_row() {
    const std::string_view part = trim(rows_->remainder());
    if (part.empty() || skipped_.get() > 0) return;
    skipped_.add();
    log_warning("sources.{}: {}: stopped in the middle of a row, which is left out: {}",
                options_.name, rows_->place(), quote(part));
  }

  TextOptions options_;
  ColumnTest is_read_;
  std::optional<std::filesystem::path> glob_;
  std::vector<std::filesystem::path> files_;  // That it matches.
  size_t file_ = 0;
  ByteStream stream_;
  std::string name_ = stream_.name();
  bool opened_ = false;
  bool begun_ = false;  // The parser has been told of this file.
  ColumnSurvey survey_{options_};
  Guesses guesses_{options_};
  std::set<std::string> described_;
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
  return std::make_unique<TextSource>(path, with_format_of(path, std::move(options)));
}

std::unique_ptr<Source> make_following_source(const std::filesystem::path& path,
                                              TextOptions options) {
  return std::make_unique<TextSource>(make_follow_feed(path),
                                      with_format_of(path, std::move(options)));
}

std::unique_ptr<Source> make_socket_source(const Address& address, TextOptions options) {
  return std::make_unique<TextSource>(make_socket_feed(address), std::move(options));
}

std::unique_ptr<Source> make_stdin_source(TextOptions options) {
  return std::make_unique<TextSource>(std::nullopt, std::move(options));
}

}  // namespace swell
