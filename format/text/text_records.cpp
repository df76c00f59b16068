#include "format/text/text_records.hpp"

#include <map>
#include <set>

#include "format/bytes/characters.hpp"
#include "format/bytes/encoding.hpp"
#include "format/bytes/read_buffer.hpp"
#include "format/cell/batch_builder.hpp"
#include "format/text/format_choice.hpp"
#include "format/text/sample.hpp"
#include "transport/core/log.hpp"

namespace swell {
namespace {

// The rows of one record.
class RecordRows {
 public:
  explicit RecordRows(const ReadOptions& options) : options_(options), formats_(options) {}

  const FormatChoice& formats() const { return formats_; }
  // The dialect of the last record that was divided.
  const Dialect& dialect() const { return dialect_; }

  // True if the record is taken for one row, with no look at its dialect.
  bool begin(Text record) {
    if (!options_.rows_are_messages || options_.encoding || record.starts_with(byte_order_mark)) {
      bytes_ = TextDecoder(options_.encoding).decode(record, /*at_end=*/true);
      record = bytes_;
    }
    if (record.data() != bytes_.data()) {
      if (bytes_.size() < record.size()) bytes_.resize(record.size());
      record.copy(bytes_.data(), record.size());
    }
    if (bytes_.size() < record.size() + read_padding) bytes_.resize(record.size() + read_padding);
    rest_ = row_ = {bytes_.data(), record.size()};
    splitter_.reset();
    is_whole_ = options_.rows_are_messages && !options_.skip_lines && !options_.comment &&
                formats_.known()->is_one_row(rest_);
    return has_more_ = is_whole_;
  }

  // Finds the record's dialect, and then gives its rows by that. Throws InputError.
  void divide() {
    rest_ = row_;
    is_whole_ = has_more_ = false;
    const Probe probe(rest_, /*all=*/true, options_);
    dialect_ = formats_.best_for(probe.text()).dialect_of(probe, options_);
    splitter_ = dialect_.format->make_splitter(dialect_, 1);
    has_more_ = true;
  }

  bool is_whole() const { return is_whole_; }
  void skip_rest() { has_more_ = false; }

  // Throws BadRow, and then has no more.
  std::optional<Text> next() {
    if (!std::exchange(has_more_, false)) return std::nullopt;
    if (is_whole_) return row_;
    row_ = rest_;
    const auto row = splitter_->next(rest_, /*at_end=*/true);
    if (!row) return std::nullopt;
    has_more_ = true;
    rest_.remove_prefix(row->bytes);
    return row_ = row->text;
  }

  // The last row is to come again, as several. False if it cannot.
  bool divide_line() {
    if (!splitter_ || !splitter_->divide_line(row_.size())) return false;
    rest_ = {row_.begin(), rest_.end()};
    return true;
  }

  uint64_t line() const { return splitter_ ? splitter_->line() : 1; }
  Text row() const { return row_; }

 private:
  const ReadOptions& options_;
  FormatChoice formats_;
  std::string bytes_;  // The record, and then at least the padding that parsers need.
  Text rest_;
  Text row_;
  bool is_whole_ = false;
  bool has_more_ = false;
  Dialect dialect_;
  std::unique_ptr<RowSplitter> splitter_;
};

class TextRecordDecoder final : public RecordDecoder {
 public:
  explicit TextRecordDecoder(ReadOptions read) : RecordDecoder(std::move(read)) {}

  void observe(Text record) override {
    if (!sampler_ && options().rows_are_messages) {
      rows_.begin("");
      begin_sampled_split();
    }
    needs_dialect_ = !rows_.begin(record);
    while (take_row([this] { begin_sampled_split(); },
                    [this](Text row) { return sampler_->observe(row, nullptr); }))
      ++sampled_rows_;
  }

  bool has_sampled_rows() const override { return sampled_rows_ > 0; }

  void begin(Text record) override { needs_dialect_ = !rows_.begin(record); }

  bool add_row() override {
    return take_row([this] { begin_parsed_split(); },
                    [this](Text row) {
                      const auto cells = parser_->parse(row, nullptr);
                      if (cells) builder_->add(*cells);
                      return cells.has_value();
                    });
  }

  uint64_t line() const override { return rows_.line(); }
  Text text() const override { return rows_.row(); }
  bool full() const override { return builder_->full(); }
  Batch finish() override { return builder_->finish(); }

 private:
  // Gives `take` the record's rows, up to one of which it says that it holds data.
  bool take_row(const auto& begin_split, const auto& take) try {
    if (std::exchange(needs_dialect_, false)) begin_split();
    while (const auto row = rows_.next()) {
      try {
        if (!take(*row)) continue;
        lacks_rows_ = false;
        return true;
      } catch (const SeveralRows&) {
        if (!rows_.is_whole() && !rows_.divide_line()) throw;
        if (rows_.is_whole()) begin_split();
      }
    }
    if (lacks_rows_)
      throw BadRow(R"(it has no rows; if its first line is one, set "header": false)");
    return false;
  } catch (const InputError& error) {
    lacks_rows_ = false;
    if (!dynamic_cast<const BadRow*>(&error)) rows_.skip_rest();
    throw BadRow(error.what());
  }

  const Dialect& divide() {
    const bool is_blank = trim(rows_.row()).empty();
    rows_.divide();
    lacks_rows_ = !is_blank && !rows_.dialect().format->traits().names_columns_in_rows;
    return rows_.dialect();
  }

  void begin_sampled_split() {
    const Dialect& dialect = divide();
    if (!sampler_) sampler_ = dialect.format->make_sampler(options(), survey_);
    sampler_->begin_split(dialect, /*stands_alone=*/true);
  }

  void begin_parsed_split() {
    const Dialect& dialect = divide();
    std::unique_ptr<RowParser>& parser = parsers_[dialect.format];
    if (!parser) parser = dialect.format->make_parser(fields_, options());
    parser_ = parser.get();
    parser_->begin_split(dialect, /*stands_alone=*/true);
    for (const Guess& guess : dialect.guesses) {
      if (warned_.insert(guess.kind).second)
        log_warning("{}: {}", options().label(), guess.warning);
    }
  }

  std::optional<Schema> find_columns() override {
    if (options().infer) return std::nullopt;
    return Schema{rows_.formats().known_or_assumed().listed_fields(options().columns)};
  }

  std::optional<Schema> columns_of_sample(bool whole) override {
    if (sampled_rows_ == 0) return std::nullopt;
    survey_.end_file(rows_.dialect().delimiter);
    const std::vector<Field> fields = sampler_->fields(whole).value();
    survey_.warn_of_doubts(fields);
    return schema_of_sample(fields, *rows_.dialect().format, survey_, whole,
                            !whole && sampled_rows_ < few_sampled_rows);
  }

  void start_decoding(std::span<const Field> fields) override {
    fields_ = fields;
    sampler_.reset();
    builder_.emplace(fields, options());
    builder_->set_notations(survey_.notations(fields, 0));
    if (!options().rows_are_messages) return;
    rows_.begin("");
    begin_parsed_split();
  }

  std::string save_findings(std::span<const Field> fields) const override {
    return survey_.save_notations(fields);
  }
  void load_findings(const std::string& saved) override { survey_.load_notations(saved); }

  RecordRows rows_{options()};
  ColumnSurvey survey_{options()};

  std::unique_ptr<RowSampler> sampler_;
  size_t sampled_rows_ = 0;

  std::span<const Field> fields_;
  std::map<const RowFormat*, std::unique_ptr<RowParser>> parsers_;
  RowParser* parser_ = nullptr;  // The parser of the last record that was divided.
  std::optional<BatchBuilder> builder_;
  bool needs_dialect_ = false;
  bool lacks_rows_ = false;  // So far, though it has text, which may have passed for a header.
  std::set<std::string> warned_;
};

}  // namespace

std::unique_ptr<RecordDecoder> make_text_decoder(ReadOptions options) {
  return std::make_unique<TextRecordDecoder>(std::move(options));
}

}  // namespace swell
