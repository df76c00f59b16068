#include "format/text/text_reader.hpp"

#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "format/bytes/input_error.hpp"
#include "format/text/row_decoder.hpp"
#include "format/text/sample.hpp"

namespace swell {
namespace {

// Runs the two passes, and decides the order in which rows, skipped rows and failures come out.
class TextReader final : public BatchReader {
 public:
  TextReader(Connector& connector, ReadOptions options)
      : options_(std::move(options)), splits_(connector, options_, formats_) {}

  Schema open() override {
    if (options_.infer || splits_.input().is_replayable()) {
      sample();
    } else {
      schema_ = {formats_.known_or_assumed().listed_fields(options_.columns)};
    }
    start_decoder();
    return schema_;
  }

  std::string findings() const override {
    return schema_.open ? "" : findings_.describe(splits_, schema_.fields, survey_);
  }

  void settle(const Schema& wanted) override {
    if (few_rows_) findings_.warn_of_few_rows(*few_rows_, schema_, wanted);
    schema_.fields.resize(wanted.fields.size());
    for (size_t i = 0; Field & field : schema_.fields) {
      const Tentative tentative = field.tentative;
      field = wanted.fields[i++];
      field.tentative = tentative;
    }
    start_decoder();
  }

  Pulled pull() override {
    BadRows& skipped = faults_.skipped();
    faults_.collect_rejected();
    if (splits_.ends_at_once() && skipped.empty()) return EndReason::stopped;
    if (!failure_ && skipped.empty()) decode();
    if (decoder_->in_split()) findings_.warn_of_guesses(splits_);
    if (!decoder_->batch().empty()) return decoder_->batch().finish();
    if (!skipped.empty()) return SideOutput{0, skipped.finish()};
    if (failure_) throw RowError(*failure_);
    if (!splits_.is_open() || !splits_.rows().end())
      return Pending{.descriptor = splits_.input().descriptor()};
    return end();
  }

  void stop() override { splits_.input().stop(); }
  std::string place_of(uint32_t row) const override { return faults_.place_of(row); }
  void reject(uint32_t row, const std::string& why) override { faults_.reject(row, why); }
  uint64_t skipped_rows() const override { return faults_.count(); }

  // A part of a row counts, since its writer may be waiting to write the rest.
  double intake() const override {
    if (!splits_.is_open() || splits_.input().is_collection()) return 0;
    const uint64_t bytes = splits_.rows().position() + splits_.rows().remainder().size();
    return static_cast<double>(bytes) / static_cast<double>(splits_.input().capacity());
  }

 private:
  void start_decoder() {
    decoded_ = schema_.fields;
    if (options_.is_debezium) {
      decoded_.insert(decoded_.end(), schema_.fields.begin(), schema_.fields.end());
      decoded_.push_back({"", TypeId::string});
    }
    decoder_.emplace(decoded_, options_, survey_, splits_, faults_);
  }

  void sample() try {
    SampledSchema sampled = sample_schema(splits_, options_, formats_, survey_, findings_);
    schema_ = std::move(sampled.schema);
    failure_ = std::move(sampled.first_fault);
    few_rows_ = sampled.few_rows;
  } catch (const InputError& error) {
    throw QueryError(error.key(), fmt::format("{}: {}", splits_.input().name(), error.what()));
  }

  void decode() try { decoder_->decode(); } catch (const InputError& error) {
    const std::string place =
        decoder_->in_split() ? splits_.rows().place() : splits_.input().name();
    failure_ = fmt::format("{}: {}", place, error.what());
  } catch (const QueryError& error) {
    failure_ = error.what();  // A file has gone since it was sampled.
  }

  EndReason end() {
    const RowReader& rows = splits_.rows();
    if (rows.end() == EndReason::failed)
      throw RowError(rows.place() + ": " + rows.decoded().fault());
    if (rows.end() == EndReason::stopped && !splits_.input().seekable()) faults_.report_cut_row();
    return *rows.end();
  }

  ReadOptions options_;
  FormatChoice formats_{options_};
  SplitCursor splits_;
  ColumnSurvey survey_{options_};
  Findings findings_{options_.label()};
  RowFaults faults_{splits_, options_};
  Schema schema_;
  std::vector<Field> decoded_;  // The columns of a batch.
  std::optional<size_t> few_rows_;
  std::optional<RowDecoder> decoder_;
  std::optional<std::string> failure_;  // Held back until the rows before it have been pulled.
};

}  // namespace

std::unique_ptr<BatchReader> make_text_reader(Connector& connector, ReadOptions options) {
  return std::make_unique<TextReader>(connector, std::move(options));
}

}  // namespace swell
