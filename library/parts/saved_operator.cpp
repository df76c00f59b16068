#include "library/parts/saved_operator.hpp"

#include "data/column_draft.hpp"
#include "expr/run/projection.hpp"
#include "library/kernels/user_code.hpp"
#include "operators/state/key_table.hpp"
#include "operators/state/state_tables.hpp"
#include "operators/state/unsaved.hpp"

namespace swell {

namespace {

StateColumns own_bytes() { return {{"its own bytes", Layout::text}}; }

class SavedWhole final : public SavedOperator {
 public:
  explicit SavedWhole(Checkpointed& user) : user_(user) {}

  std::vector<StateTable> state_tables() const override {
    return {keyed_table("a state", StateTable::Kind::log, {}, own_bytes())};
  }

  void restore(size_t /*table*/, const Batch& rows) override {
    call_user<std::runtime_error>(
        [&] { user_.restore(std::string(rows.columns[0].text(rows.rows[0]))); });
  }

  void note(const Batch& /*rows*/) override { has_changed_ = true; }

  void save(StateWriter& out) override {
    if (!std::exchange(has_changed_, false)) return;
    ColumnDraft saved(Layout::text);
    saved.append(Text(call_user<std::runtime_error>([this] { return user_.save(); })));
    out.start_afresh();
    out.put(0, std::array{saved.view()}, Selection::all(1));
  }

 private:
  Checkpointed& user_;
  bool has_changed_ = false;
};

class SavedGroups final : public SavedOperator {
 public:
  SavedGroups(CheckpointedByKey& user, const Schema& input, const expr::BoundExpressions& keys)
      : user_(user),
        key_values_(keys),
        table_(keyed_table("groups", StateTable::Kind::map, key_columns(keys, input),
                           own_bytes() + columns_of(input))),
        keys_(layouts_of(keys)),
        rows_(input.layouts()) {}

  std::vector<StateTable> state_tables() const override { return {table_}; }
  size_t bytes() const override { return keys_.bytes() + rows_.bytes() + last_rows_.bytes(); }
  void resume(const Marks& /*marks*/) override { is_on_ = true; }

  void restore(size_t /*table*/, const Batch& saved) override {
    const Batch rows{saved.columns.last(rows_.width()), saved.rows, 0, {}};
    call_user<std::runtime_error>([&] {
      for (uint32_t place = 0; place < rows.size(); ++place)
        user_.restore(Row(rows, place),
                      std::string(saved.columns[table_.keys].text(rows.rows[place])));
    });
  }

  void note(const Batch& rows) override {
    if (!is_on_) return;
    uint32_t row = rows_.size();
    key_values_.for_each(rows, [&](const Batch& keys) {
      keys_.insert(keys.columns, keys.rows, ids_);
      last_rows_.resize(keys_.size());
      for (const uint32_t key : ids_) last_rows_[key] = row++;
    });
    rows_.append(rows.columns, rows.rows);
    if (rows_.size() < 2 * keys_.size() + rows_per_piece) return;
    rows_.retain(renumber_used(
        rows_.size(), [this](const auto& visit) { std::ranges::for_each(last_rows_, visit); }));
  }

  void save(StateWriter& out) override {
    for_each_piece(keys_.keys(), 0, every_row, [&](Ids keys) { save_groups(keys, out); });
    keys_.retain({});
    rows_.retain({});
    last_rows_.resize(0);
  }

 private:
  void save_groups(Ids keys, StateWriter& out) {
    Arena arena;
    const Batch rows{
        rows_.take(Ids(last_rows_).subspan(keys[0], keys.size()), arena), all_of(keys), 0, {}};
    ColumnDraft saved(Layout::text);
    std::array<std::vector<uint32_t>, 2> gone_and_kept;
    for (uint32_t place = 0; place < rows.size(); ++place) {
      const std::string bytes =
          call_user<std::runtime_error>([&] { return user_.save(Row(rows, place)); });
      saved.append(Text(bytes));
      gone_and_kept[bytes.empty() ? 0 : 1].push_back(place);
    }
    std::vector<Column> columns = keys_.keys().columns_of(keys, arena);
    out.erase(0, columns, Selection::of(gone_and_kept[0]));
    columns.push_back(saved.view());
    columns.insert(columns.end(), rows.columns.begin(), rows.columns.end());
    out.put(0, columns, Selection::of(gone_and_kept[1]));
  }

  CheckpointedByKey& user_;
  expr::Projection key_values_;
  StateTable table_;
  bool is_on_ = false;

  // Since the last checkpoint:
  KeyTable keys_;
  RowStore rows_;
  GrowingArray<uint32_t> last_rows_;  // For each key.
  std::vector<uint32_t> ids_;
};

}  // namespace

std::unique_ptr<SavedOperator> make_saved_operator(RowOperator& user, State state,
                                                   const Schema& input,
                                                   const expr::BoundExpressions& keys) {
  auto* by_key = dynamic_cast<CheckpointedByKey*>(&user);
  auto* whole = dynamic_cast<Checkpointed*>(&user);
  if (state == State::by_key && by_key) return std::make_unique<SavedGroups>(*by_key, input, keys);
  return whole ? std::make_unique<SavedWhole>(*whole) : nullptr;
}

}  // namespace swell
