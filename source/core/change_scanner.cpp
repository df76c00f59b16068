#include "source/core/change_scanner.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "data/change_buffer.hpp"
#include "data/keys.hpp"
#include "data/suggestion.hpp"
#include "format/bytes/characters.hpp"
#include "format/core/change_words.hpp"

namespace swell {
namespace {

// What Debezium writes for a long value of PostgreSQL's that an update has left alone.
constexpr Text unavailable = "__debezium_unavailable_value";

class ChangeScanner final : public Scanner {
 public:
  ChangeScanner(std::unique_ptr<Scanner> rows, ChangeOptions options)
      : rows_(std::move(rows)), options_(std::move(options)) {}

  SourceDescription open() override {
    SourceDescription found = rows_->open();
    if (const auto word = found.schema.find(change_word::column); word && !options_.is_debezium) {
      word_column_ = *word;
      found.schema.fields.erase(found.schema.fields.begin() + static_cast<ptrdiff_t>(*word));
    }
    for (const std::string& name : options_.primary_key) {
      if (!found.schema.open && !column_named(found.schema, name)) {
        throw QueryError("primary_key", "there is no column " + quote(name) + "; " +
                                            suggest(name, found.schema.names()));
      }
    }
    return found;
  }

  // Every column is read, since a delete must equal its row in all of them.
  void settle(const Schema& wanted) override {
    Schema read = wanted;
    for (Field& field : read.fields) field.pruned = false;
    all_layouts_ = read.layouts();
    wanted_layouts_ = wanted.layouts();
    for (const std::string& name : options_.primary_key) {
      if (const auto column = column_named(read, name))
        key_.push_back({*column, read.fields[*column].type});
    }
    changes_.emplace(Schema{wanted.fields, false, {HiddenColumn::sign}});
    if (!options_.is_debezium)
      read.fields.insert(read.fields.begin() + static_cast<ptrdiff_t>(word_column_),
                         {std::string(change_word::column), TypeId::string});
    rows_->settle(read);
  }

  Pulled pull(Instant now) override {
    while (changes_->empty()) {
      if (failure_) std::rethrow_exception(failure_);
      Pulled pulled = rows_->pull(now);
      const auto* batch = std::get_if<Batch>(&pulled);
      if (!batch) return pulled;
      apply_all(*batch);
    }
    return changes_->take();
  }

  void stop() override { rows_->stop(); }
  double intake() const override { return rows_->intake(); }
  uint64_t skipped_rows() const override { return rows_->skipped_rows(); }
  size_t state_bytes() const override {
    return flat_map_bytes(copies_) + flat_map_bytes(by_key_) + row_bytes_;
  }

 private:
  using Columns = std::span<const Column>;

  static std::optional<size_t> column_named(const Schema& schema, const std::string& name) {
    if (const auto exact = schema.find(name)) return exact;
    for (size_t i = 0; i < schema.fields.size(); ++i) {
      if (equal_in_any_case(schema.fields[i].name, name)) return i;
    }
    return std::nullopt;
  }

  // With any spaces around it, and in any letter case.
  static Text word_in(Text cell) {
    for (const Text word : {change_word::insert, change_word::remove, change_word::upsert}) {
      if (equal_in_any_case(trim(cell), word)) return word;
    }
    return cell;
  }

  void apply_all(const Batch& batch) try {
    std::vector<Column> columns(batch.columns.begin(), batch.columns.end());
    const auto word = options_.is_debezium ? columns.end() - 1
                                           : columns.begin() + static_cast<ptrdiff_t>(word_column_);
    const Column words = *word;
    columns.erase(word);
    const Columns after = Columns(columns).first(all_layouts_.size());
    const Columns before = Columns(columns).last(all_layouts_.size());
    for (uint32_t i = 0; i < batch.size(); ++i) {
      const uint32_t row = batch.rows[i];
      const std::string fault =
          apply(words.has_value(row) ? word_in(words.text(row)) : "", before, after, row);
      if (!fault.empty()) rows_->reject(row, fault);
    }
  } catch (const RowError&) {
    failure_ = std::current_exception();
  }

  // Gives what is wrong with the change, if anything, having done nothing.
  std::string apply(Text word, Columns before, Columns after, uint32_t row) {
    const bool updates = options_.is_debezium && word == change_word::update;
    if (word == change_word::upsert && !has_key()) {
      return options_.is_debezium
                 ? "the update has no row in 'before'; give the table its primary key"
                 : "an upsert needs the table to have a primary key";
    }
    for (size_t i = 0; i < key_.size(); ++i) {
      if (!(word == change_word::remove ? before : after)[key_[i].column].has_value(row))
        return "it has no value for " + quote(options_.primary_key[i]) + ", of the primary key";
    }
    replaced_.clear();
    if (updates || word == change_word::remove) {
      if (!remove(before, row))
        return fmt::format("it {} a row that is not there{}", updates ? "updates" : "deletes",
                           has_key() ? ""
                                     : "; unless it has all the row's values as they were written, "
                                       "give the table its primary key");
    } else if (word != change_word::insert && word != change_word::upsert) {
      return fmt::format("{} is {}, expected insert, delete or upsert", change_word::column,
                         word.empty() ? "missing" : quote(word));
    }
    if (word != change_word::remove) insert(after, row);
    return "";
  }

  bool has_key() const { return !options_.primary_key.empty(); }

  Digest digest_of(Columns columns, uint32_t row) {
    has_key() ? append_sort_key(row_.erase(), key_, columns, row)
              : pack_row(row_.erase(), all_layouts_, columns, row);
    return {row_};
  }

  Text wanted_of(Columns columns, uint32_t row) {
    pack_row(row_.erase(), wanted_layouts_, columns, row);
    if (options_.is_debezium && !replaced_.empty() && row_.find(unavailable) != row_.npos)
      pack_with_old_values(columns, row);
    return row_;
  }

  void pack_with_old_values(Columns columns, uint32_t row) {
    Arena arena;
    std::vector<Column> old(wanted_layouts_.size());
    std::array packed{replaced_.c_str()};
    unpack_rows(wanted_layouts_, packed, old, arena);
    row_.clear();
    for (size_t i = 0; i < old.size(); ++i) {
      const bool stays = wanted_layouts_[i] == Layout::text && columns[i].text(row) == unavailable;
      pack_row(row_, {&wanted_layouts_[i], 1}, {stays ? &old[i] : &columns[i], 1}, stays ? 0 : row);
    }
  }

  void insert(Columns columns, uint32_t row) {
    if (has_key()) remove(columns, row);
    const Digest digest = digest_of(columns, row);
    changes_->add(1, wanted_of(columns, row));
    if (has_key()) {
      row_bytes_ += heap_cost(by_key_.emplace(digest, row_).first->second);
    } else {
      ++copies_[digest];
    }
  }

  bool remove(Columns columns, uint32_t row) {
    const Digest digest = digest_of(columns, row);
    if (const auto found = by_key_.find(digest); found != by_key_.end()) {
      changes_->add(-1, found->second);
      row_bytes_ -= heap_cost(found->second);
      replaced_ = std::move(found->second);
      by_key_.erase(found);
      return true;
    }
    const auto found = copies_.find(digest);
    if (found == copies_.end()) return false;
    changes_->add(-1, wanted_of(columns, row));
    if (--found->second == 0) copies_.erase(found);
    return true;
  }

  std::unique_ptr<Scanner> rows_;
  ChangeOptions options_;
  size_t word_column_ = 0;  // Of `rows_`, unless it reads Debezium.
  std::vector<Layout> all_layouts_;
  std::vector<Layout> wanted_layouts_;
  std::vector<SortKey> key_;

  // The table. Without a key, the rows themselves are not needed.
  boost::unordered_flat_map<Digest, uint64_t> copies_;
  boost::unordered_flat_map<Digest, std::string> by_key_;
  size_t row_bytes_ = 0;

  std::optional<ChangeBuffer> changes_;
  std::exception_ptr failure_;  // Of the row after those.
  std::string replaced_;        // By the change in hand, if it has a key.
  std::string row_;
};

}  // namespace

std::unique_ptr<Scanner> make_change_scanner(std::unique_ptr<Scanner> rows, ChangeOptions options) {
  return std::make_unique<ChangeScanner>(std::move(rows), std::move(options));
}

}  // namespace swell
