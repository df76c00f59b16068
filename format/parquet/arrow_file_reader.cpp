#include <fmt/format.h>

#include "format/bytes/characters.hpp"
#include "format/bytes/input_error.hpp"
#include "format/core/split_ledger.hpp"
#include "format/parquet/arrow_readers.hpp"
#include "transport/core/transport.hpp"

namespace swell {
namespace {

class ArrowFileReader final : public ArrowReader {
 public:
  ArrowFileReader(PullConnector& files, ArrowEncoding encoding, ReadOptions read)
      : ArrowReader(std::move(read)), files_(files), encoding_(encoding) {}

  void take_share(SourceShare share) override { ledger_.take_share(share); }
  void skip_by(const std::vector<RangeTest>& tests) override { tests_ = tests; }

  std::unique_ptr<BatchReader> sibling(PullConnector& files) const override {
    auto other = std::make_unique<ArrowFileReader>(files, encoding_, options);
    other->paths = paths;
    other->groups_ = groups_;
    other->ledger_ = ledger_;
    other->saved_ = saved_;
    return other;
  }

  bool start_from(const std::string& position) override {
    for (ByteReader in(position); in.remaining() > 0;) {
      if (in.get_text() != name()) throw changed_input(files_.name(), "it was in another format");
      saved_.push_back(in.get_text());
    }
    return false;
  }

  // Any file may have a column that the others lack, so every one is opened.
  Schema open() override try {
    const std::vector<Split> all = files_.splits();
    paths = PathColumns(options, all);
    std::vector<Split> splits;
    for (size_t file = 0; file < all.size() && !files_.stopping(); ++file) {
      open_file(file);
      matcher.observe(*input_);
      for (size_t group = 0; group < file_->groups(); ++group) {
        groups_.push_back({file, group, all[file].size, file_->groups()});
        splits.push_back(all[file]);
      }
    }
    file_.reset();
    if (files_.stopping()) return {options.columns, true};
    ledger_.begin(std::move(splits));
    for (const std::string& saved : std::exchange(saved_, {})) ledger_.restore(saved);
    for (size_t split = 0; split < groups_.size(); ++split) {
      if (const uint64_t size = ledger_.mark_of(split).digest;
          size != 0 && size != groups_[split].file_size)
        throw changed_input(all[groups_[split].file].name, "it has another size");
    }
    return matcher.schema();
  } catch (const InputError& error) {
    throw QueryError("", error.what());
  }

  Pulled pull() override try {
    while (!files_.stopping()) {
      if (cursor.has_rows()) return take_rows();
      if (split_ && next_array()) continue;
      if (split_) ledger_.finish(*split_);
      split_ = ledger_.next_from(split_.value_or(0));
      if (!split_) return EndReason::complete;
      begin_group();
    }
    return EndReason::stopped;
  } catch (const InputError& error) {
    throw RowError(error.what());
  }

  // Each row group counts as an equal share of its file.
  std::optional<uint64_t> unread_bytes() const override {
    uint64_t bytes = 0;
    for (auto split = ledger_.next_from(0); split; split = ledger_.next_from(*split + 1))
      bytes += groups_[*split].file_size / groups_[*split].groups_in_file;
    return bytes;
  }

  void stop() override { files_.stop(); }
  bool can_save() override { return true; }

  void save(StateWriter& out) override {
    std::string words;
    if (split_) {
      const Group& group = groups_[*split_];
      const uint64_t rows = std::max(ledger_.mark_of(*split_).position,
                                     cursor.has_rows() ? cursor.rows_read() : group_rows_);
      ledger_.note(*split_, {rows, group.file_size});
      words = fmt::format("{}, after row {} of group {}", input_->name, rows, group.index);
    }
    ByteWriter position;
    if (saved_.empty()) saved_.push_back(ledger_.save());
    for (const std::string& saved : std::exchange(saved_, {})) {
      position.put_text(name());
      position.put_text(saved);
    }
    out.position(position.text(), words);
  }

 private:
  struct Group {
    size_t file;
    size_t index;
    uint64_t file_size;
    size_t groups_in_file;
  };

  const char* name() const { return encoding_ == ArrowEncoding::parquet ? "Parquet" : "Arrow"; }

  auto with_library(const auto& call) const try {
    return call();
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{} cannot be read as {}: {}", files_.name(), name(), as_utf8(error.what())));
  }

  void open_file(size_t index) {
    const ArrowModule& library = arrow_library();
    file_.reset();
    files_.open_split(open_index_ = index);
    with_library([&] {
      file_ = library.open(encoding_,
                           {files_.size(), std::bind_front(&PullConnector::read_at, &files_)});
      input_ = std::make_shared<ColumnMatcher::Input>(files_.name(), file_->schema());
    });
  }

  void begin_group() {
    const Group& group = groups_[*split_];
    if (!file_ || open_index_ != group.file) open_file(group.file);
    if (files_.size() != group.file_size)
      throw InputError(files_.name() + " was changed while the query ran");
    group_rows_ = 0;
    columns_ = matcher.wanted_of(*input_);
    is_skipped_ = !std::ranges::all_of(
        tests_, [&](const RangeTest& test) { return may_pass(test, group.index); });
    if (!is_skipped_) with_library([&] { file_->begin(group.index, columns_); });
  }

  bool may_pass(const RangeTest& test, size_t group) try {
    Arena arena;
    if (const auto constant = matcher.from_path(*input_, test.column, 2, arena))
      return test.may_pass(*constant);
    const Field& field = matcher.fields()[test.column];
    const auto place = input_->find(field.name);
    if (!place || input_->columns[*place].type() != field.type) return true;
    const OwnedArray range = with_library([&] { return file_->range_of(group, *place); });
    return !range || test.may_pass(input_->columns[*place].read(range, 0, 2, arena));
  } catch (const InputError&) {
    return true;  // The greatest text may have been cut in the middle of a character.
  }

  // Leaves out the rows that an earlier run has read.
  bool next_array() {
    OwnedArray array = is_skipped_ ? OwnedArray() : with_library([this] { return file_->next(); });
    if (!array) return false;
    const uint64_t earlier =
        std::exchange(group_rows_, group_rows_ + static_cast<uint64_t>(array.length));
    const uint64_t passed =
        std::clamp(ledger_.mark_of(*split_).position, earlier, group_rows_) - earlier;
    cursor.begin({input_, std::move(array)}, earlier, static_cast<int64_t>(passed), columns_);
    return true;
  }

  PullConnector& files_;
  ArrowEncoding encoding_;
  std::vector<Group> groups_;
  SplitLedger ledger_;
  std::vector<std::string> saved_;  // Until the ledger has them.
  std::vector<RangeTest> tests_;

  std::unique_ptr<ArrowFile> file_;
  size_t open_index_ = 0;
  std::shared_ptr<const ColumnMatcher::Input> input_;
  std::optional<size_t> split_;
  std::vector<size_t> columns_;
  bool is_skipped_ = false;
  uint64_t group_rows_ = 0;  // In the arrays so far.
};

}  // namespace

std::unique_ptr<BatchReader> make_arrow_file_reader(PullConnector& files, ArrowEncoding encoding,
                                                    ReadOptions options) {
  return std::make_unique<ArrowFileReader>(files, encoding, std::move(options));
}

}  // namespace swell
