#include "format/text/text_reader.hpp"

#include <utility>

#include <fmt/format.h>

#include "data/error.hpp"
#include "engine/wire/encoding.hpp"
#include "format/bytes/input_error.hpp"
#include "format/text/row_decoder.hpp"
#include "format/text/sample.hpp"
#include "format/text/text_position.hpp"

namespace swell {
namespace {

// Runs the two passes, and decides the order in which rows, skipped rows and failures come out.
class TextReader final : public BatchReader {
 public:
  TextReader(Connector& connector, ReadOptions options)
      : options_(std::move(options)), splits_(connector, options_, formats_) {}

  void take_share(SourceShare share) override { splits_.ledger().take_share(share); }

  std::unique_ptr<BatchReader> sibling(PullConnector& files) const override {
    auto other = std::make_unique<TextReader>(files, options_);
    other->formats_ = formats_;
    other->splits_.ledger() = splits_.ledger();
    other->sampled_survey_ = &survey_;
    other->findings_ = findings_;
    other->paths_ = paths_;
    other->schema_ = schema_;
    other->failure_ = failure_;
    other->saved_ = saved_;
    other->restored_ = restored_;
    other->start_decoder();
    return other;
  }

  bool start_from(const std::string& position) override {
    options_.is_resumable = true;
    restored_ = TextPosition::decode(position);
    if (!restored_.empty()) saved_ = restored_[0];
    const bool was_pushed = std::exchange(saved_.is_pushed, splits_.merger() != nullptr);
    if (was_pushed != saved_.is_pushed && !saved_.splits.empty())
      throw changed_input(splits_.input().name(),
                          saved_.is_pushed ? "it was not followed then" : "it was followed then");
    formats_.settle(saved_.format);
    if (SplitMerger* merger = splits_.merger()) can_follow_ = merger->start_from(saved_.splits);
    if (const std::string listed = bytes_for({options_.columns, options_.infer});
        std::exchange(saved_.listed, listed) != listed)
      saved_.schema.clear();
    return !saved_.schema.empty();
  }

  Schema open() override {
    paths_ = PathColumns(options_, splits_.input().splits());
    if (!saved_.schema.empty() && !splits_.input().is_replayable()) {
      ByteReader in(saved_.schema);
      schema_ = decode_schema(in);
      survey_.load_notations(saved_.notations);
    } else if (options_.infer || splits_.input().is_replayable()) {
      sample();
    } else {
      schema_ = {formats_.known_or_assumed().listed_fields(options_.columns)};
    }
    if (options_.is_resumable && !splits_.input().is_replayable() && !schema_.open) {
      saved_.schema = bytes_for(schema_);
      saved_.notations = survey_.save_notations(schema_.fields);
    }
    if (splits_.input().is_replayable()) {
      splits_.ledger().begin(splits_.input().splits());
      for (const TextPosition& copy : restored_) splits_.ledger().restore(copy.splits);
    }
    paths_.add_to(schema_);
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
    if (splits_.ledger().has_begun() && !splits_.ends_at_once() && !catch_up())
      return EndReason::complete;
    // A checkpoint's position would be past the bad row.
    if (failure_ && skipped.empty() && options_.is_resumable) throw RowError(*failure_);
    if (splits_.ends_at_once() && skipped.empty()) return EndReason::stopped;
    if (!failure_ && skipped.empty()) decode();
    if (decoder_->in_split()) findings_.warn_of_guesses(splits_);
    if (!decoder_->batch().empty()) return decoder_->batch().finish();
    if (!skipped.empty()) return SideOutput{0, skipped.finish()};
    if (failure_) throw RowError(*failure_);
    if (splits_.is_open() && splits_.earlier_place()) return pull();
    if (!splits_.is_open() || !splits_.rows().end())
      return Pending{.descriptor = splits_.input().descriptor()};
    return end();
  }

  bool can_save() override {
    if (failure_ || faults_.holds_rows()) return false;
    if (!splits_.is_open()) return true;
    if (!can_follow_) return !splits_.rows().is_within_line();
    const bool is_all_taken = splits_.merger()->hold() && splits_.rows().remainder().empty();
    return is_all_taken || !splits_.merger()->dialect();
  }

  void save(StateWriter& out) override {
    std::string words = "not kept, since the input cannot be read again";
    const bool has_seen_rows =
        splits_.merger() ? splits_.merger()->dialect().has_value() : !saved_.schema.empty();
    if (formats_.known() && has_seen_rows) saved_.format = formats_.known()->name();
    saved_.sequences = decoder_->sequences();
    if (splits_.ledger().has_begun()) {
      words = has_first_split_ ? splits_.note_place() : "";
      saved_.splits = splits_.ledger().save();
    } else if (can_follow_) {
      ByteWriter place;
      words = splits_.is_open() ? splits_.merger()->save(place) : "";
      if (splits_.is_open()) saved_.splits = place.text();
    }
    out.position(saved_.encode(), words);
  }

  void stop() override { splits_.input().stop(); }
  std::string place_of(uint32_t row) const override { return faults_.place_of(row); }
  void reject(uint32_t row, const std::string& why) override { faults_.reject(row, why); }
  uint64_t skipped_rows() const override { return faults_.count(); }

  std::optional<uint64_t> unread_bytes() const override {
    const SplitLedger& ledger = splits_.ledger();
    if (!ledger.has_begun())
      return splits_.input().unread_bytes() +
             (splits_.is_open() ? splits_.rows().remainder().size() : 0);
    if (!has_first_split_) return ledger.bytes_from(0);
    const Split current = splits_.input().splits()[splits_.index()];
    return current.size - std::min(current.size, current.position) +
           ledger.bytes_from(splits_.index() + 1);
  }

  // A part of a row counts, since its writer may be waiting to write the rest.
  double intake() const override {
    if (!splits_.is_open() || splits_.input().is_collection()) return 0;
    const uint64_t bytes = splits_.rows().position() + splits_.rows().remainder().size();
    return static_cast<double>(bytes) / static_cast<double>(splits_.input().capacity());
  }

 private:
  static std::string bytes_for(const Schema& schema) {
    ByteWriter out;
    encode_schema(schema, out);
    return out.text();
  }

  // Reads the current split again up to its saved place, which finds any change to it. A stop may
  // cut that short, and the saved place then still holds. False if this copy has no split to read.
  bool catch_up() try {
    if (!has_first_split_ && !splits_.go_to_first()) return false;
    if (!std::exchange(has_first_split_, true)) resume_sequences();
    const std::optional<RowReader::Bookmark> place = splits_.earlier_place();
    if (!place || decoder_->skip_to(*place) || splits_.input().stopping()) return true;
    throw changed_input(splits_.name(),
                        fmt::format("its first {} bytes are not the same", place->position));
  } catch (const InputError& error) {
    throw changed_input(splits_.name(), error.what());
  }

  void resume_sequences() {
    for (const TextPosition& copy : restored_) {
      if (!copy.splits.empty() && SplitLedger::place_of(copy.splits) == splits_.index())
        decoder_->resume_sequences(copy.sequences);
    }
  }

  void start_decoder() {
    decoded_ = options_.batch_fields(schema_.fields);
    decoder_.emplace(decoded_, options_, *sampled_survey_, splits_, faults_, paths_);
    decoder_->resume_sequences(saved_.sequences);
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
  const ColumnSurvey* sampled_survey_ = &survey_;  // A sibling has that of the first.
  PathColumns paths_;
  Findings findings_{options_.label()};
  RowFaults faults_{splits_, options_};
  Schema schema_;
  std::vector<Field> decoded_;  // The columns of a batch.
  std::optional<size_t> few_rows_;
  std::optional<RowDecoder> decoder_;
  std::optional<std::string> failure_;  // Held back until the rows before it have been pulled.

  // With checkpoints:
  TextPosition saved_;
  std::vector<TextPosition> restored_;
  bool can_follow_ = false;       // The connector pushes, and can go on in a later run.
  bool has_first_split_ = false;  // The cursor has been brought to where the ledger starts.
};

}  // namespace

std::unique_ptr<BatchReader> make_text_reader(Connector& connector, ReadOptions options) {
  return std::make_unique<TextReader>(connector, std::move(options));
}

}  // namespace swell
