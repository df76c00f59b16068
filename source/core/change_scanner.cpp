#include "source/core/change_scanner.hpp"

#include <bit>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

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
      if (!found.schema.open && !place_named(found.schema.fields, name, &Field::name)) {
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
      if (const auto column = place_named(read.fields, name, &Field::name))
        key_.push_back({*column, read.fields[*column].type});
    }
    describe_table(read, wanted);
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
  Backlog backlog(Instant now) override { return rows_->backlog(now); }
  uint64_t skipped_rows() const override { return rows_->skipped_rows(); }
  size_t state_bytes() const override {
    return flat_map_bytes(copies_) + flat_map_bytes(by_key_) + row_bytes_;
  }

  bool start_from(const std::string& position) override { return rows_->start_from(position); }
  bool can_save() override { return changes_->empty() && !failure_ && rows_->can_save(); }
  void commit() override { rows_->commit(); }
  void succeed() override { rows_->succeed(); }
  std::vector<StateTable> state_tables() const override { return {table_}; }
  void resume(const Marks& /*marks*/) override { is_saved_ = true; }

  void restore(size_t /*table*/, const Batch& rows) override {
    for (uint32_t i = 0; i < rows.size(); ++i) {
      const auto digest = std::bit_cast<Digest>(value_at<Int128>(rows.columns[0], rows.rows[i]));
      if (has_key()) {
        pack_row(row_.erase(), wanted_layouts_, rows.columns.subspan(1), rows.rows[i]);
        row_bytes_ += heap_cost(by_key_.emplace(digest, row_).first->second);
      } else {
        copies_[digest] = value_at<uint64_t>(rows.columns[1], rows.rows[i]);
      }
    }
  }

  void save(StateWriter& out) override {
    constexpr size_t most_rows = 2048;
    rows_->save(out);
    std::vector<Digest> piece;
    for (const Digest& digest : unsaved_) {
      piece.push_back(digest);
      if (piece.size() == most_rows) save_piece(std::exchange(piece, {}), out);
    }
    save_piece(std::move(piece), out);
    unsaved_ = {};
  }

 private:
  using Columns = std::span<const Column>;

  void describe_table(const Schema& read, const Schema& wanted) {
    const auto spell = [](const Field& field) {
      return fmt::format("the column {} ({})", field.name, name_of(field.type));
    };
    table_ = {.name = "a table",
              .kind = StateTable::Kind::map,
              .columns = {{"digest", Layout::int128}},
              .identity = 1};
    table_.meaning = has_key() ? "rows known by" : "rows of";
    for (const SortKey& key : key_) table_.meaning += " " + spell(read.fields[key.column]);
    for (const Field& field : wanted.fields) {
      if (has_key()) table_.columns.push_back({spell(field), field.layout()});
      if (!has_key()) table_.meaning += " " + spell(field);
    }
    if (!has_key()) table_.columns.push_back({"copies", Layout::int64});
  }

  void save_piece(std::vector<Digest> digests, StateWriter& out) {
    const auto is_there = [this](const Digest& digest) {
      return by_key_.contains(digest) || copies_.contains(digest);
    };
    const auto gone = std::ranges::partition(digests, is_there);
    const auto kept = static_cast<uint32_t>(digests.size() - gone.size());
    std::vector<Column> columns(table_.columns.size(), {Layout::int128, digests.data()});
    out.erase(0, std::span(columns).first(1), {nullptr, kept, static_cast<uint32_t>(gone.size())});

    std::vector<const char*> rows;
    std::vector<uint64_t> copies;
    for (const Digest& digest : std::span(digests).first(kept))
      has_key() ? rows.push_back(by_key_.at(digest).data()) : copies.push_back(copies_.at(digest));
    Arena arena;
    if (has_key()) unpack_rows(wanted_layouts_, rows, std::span(columns).subspan(1), arena);
    if (!has_key()) columns[1] = {Layout::int64, copies.data()};
    out.put(0, columns, Selection::all(kept));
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
      if (!remove(before, row) && !options_.are_upserts)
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
    const Digest digest(row_);
    if (is_saved_) unsaved_.insert(digest);
    return digest;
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
  size_t word_column_ = 0;  // The column of `rows_` that names the change, except with Debezium.
  std::vector<Layout> all_layouts_;
  std::vector<Layout> wanted_layouts_;
  std::vector<SortKey> key_;

  // The table. Without a key, the rows themselves are not needed.
  boost::unordered_flat_map<Digest, uint64_t> copies_;
  boost::unordered_flat_map<Digest, std::string> by_key_;
  size_t row_bytes_ = 0;

  StateTable table_;
  bool is_saved_ = false;
  boost::unordered_flat_set<Digest> unsaved_;

  std::optional<ChangeBuffer> changes_;
  std::exception_ptr failure_;  // The error of the row after those in `changes_`.
  std::string replaced_;        // The row that the change in hand replaces, if it has a key.
  std::string row_;
};

}  // namespace

std::unique_ptr<Scanner> make_change_scanner(std::unique_ptr<Scanner> rows, ChangeOptions options) {
  return std::make_unique<ChangeScanner>(std::move(rows), std::move(options));
}

}  // namespace swell
