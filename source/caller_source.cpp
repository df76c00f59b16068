#include "source/caller_source.hpp"

#include <fmt/format.h>

#include "data/error.hpp"
#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "transport/core/log.hpp"
#include "transport/core/stop_event.hpp"

namespace swell {
namespace {

class CallerSource final : public Scanner {
 public:
  CallerSource(std::shared_ptr<CallerTable> table, ReadOptions options)
      : table_(std::move(table)), options_(std::move(options)) {}

  // A bounded table is taken to be the same in every run.
  bool start_from(const std::string& position) override {
    rows_to_skip_ = static_cast<uint64_t>(parse_int64(position).value_or(0));
    return false;
  }

  void save(StateWriter& out) override {
    if (table_->live) return out.position("", "not kept, since the input cannot be read again");
    const std::string rows = std::to_string(std::max(rows_to_skip_, cursor_.rows_read()));
    out.position(rows, rows + " rows");
  }

  SourceDescription open() override {
    if (table_->live && !options_.infer) return {matcher_.schema()};
    while (!(next_ = table_->chunks.take()) && !table_->chunks.is_over())
      stop_.wait(table_->chunks.descriptor(), never);
    if (next_) matcher_.observe(*next_->input);
    return {matcher_.schema()};
  }

  void settle(const Schema& wanted) override { matcher_.settle(wanted); }

  Pulled pull(Instant /*now*/) override {
    if (stop_.is_set() && !table_->live) return EndReason::stopped;
    while (!cursor_.has_rows()) {
      if (!next_) next_ = table_->chunks.take();
      if (!next_)
        return has_ended() ? Pulled(stop_.is_set() ? EndReason::stopped : EndReason::complete)
                           : Pending{.descriptor = table_->chunks.descriptor()};
      begin(*std::exchange(next_, std::nullopt));
    }
    return cursor_.take(matcher_, options_.batch_rows);
  }

  // The chunks that a live table has been given are still pulled.
  void stop() override {
    stop_.set();
    table_->chunks.end();
  }

  std::string place_of(uint32_t row) const override {
    return fmt::format("row {}", cursor_.number_of(row));
  }
  void reject(uint32_t row, const std::string& why) override {
    throw RowError(place_of(row) + ": " + why);
  }

 private:
  // The rows before a failure are delivered, as those before a bad row are.
  bool has_ended() const try {
    return table_->chunks.is_over();
  } catch (const std::exception& error) {
    throw RowError(error.what());
  }

  void begin(ArrowChunk chunk) {
    const uint64_t earlier = cursor_.rows_read();
    if (options_.infer && chunk.rows.length > 0) refuse_new_columns(*chunk.input, earlier);
    if (!options_.infer && earlier == 0 && chunk.rows.length > 0)
      warn_of_absent_columns(*chunk.input);
    const auto passed = static_cast<int64_t>(rows_to_skip_ - std::min(rows_to_skip_, earlier));
    const int64_t length = chunk.rows.length;
    cursor_.begin(std::move(chunk), earlier, std::min(passed, length));
  }

  // A live table's listed columns are settled before any batch could show that one is misspelt.
  void warn_of_absent_columns(const ColumnMatcher::Input& input) const {
    std::vector<std::string> names;
    std::ranges::transform(input.columns, std::back_inserter(names), &ArrowColumn::name);
    for (const Field& field : matcher_.fields()) {
      if (field.pruned || input.find(field.name)) continue;
      log_warning("the first batch of {} has no column {}, so it is null there; {}",
                  quote(options_.name), quote(field.name), suggest(field.name, names));
    }
  }

  // Their values would otherwise be lost.
  void refuse_new_columns(const ColumnMatcher::Input& input, uint64_t earlier) const {
    for (size_t place = 0; place < input.columns.size(); ++place) {
      const ArrowColumn& column = input.columns[place];
      const auto takes_it = [&](const Field& field) {
        return input.find(field.name) == input.find(column.name()) &&
               (field.pruned || field.type != TypeId::null);
      };
      if (column.type() == TypeId::null || std::ranges::any_of(matcher_.fields(), takes_it))
        continue;
      throw RowError(
          fmt::format("row {}: the first batch did not have the column {}, or gave it no type; "
                      "list the table's columns",
                      earlier + 1, quote(column.name())));
    }
  }

  std::shared_ptr<CallerTable> table_;
  ReadOptions options_;
  PathColumns no_paths_;
  ColumnMatcher matcher_{options_, no_paths_};
  ArrowCursor cursor_;
  std::optional<ArrowChunk> next_;
  uint64_t rows_to_skip_ = 0;
  StopEvent stop_;
};

}  // namespace

std::unique_ptr<Scanner> make_caller_source(std::shared_ptr<CallerTable> table,
                                            ReadOptions options) {
  return std::make_unique<CallerSource>(std::move(table), std::move(options));
}

}  // namespace swell
