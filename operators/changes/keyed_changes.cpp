#include "operators/changes/keyed_changes.hpp"

namespace swell {
namespace {

constexpr size_t keys_per_piece = 512;

expr::BoundExpressions keyed_columns(const Schema& input, expr::BoundExpressions columns,
                                     const expr::BoundExpressions& values) {
  columns.insert(columns.end(), values.begin(), values.end());
  for (size_t i = input.fields.size(); i < input.width(); ++i)
    columns.push_back(expr::BoundExpression::column(input, i));
  return columns;
}

}  // namespace

expr::BoundExpressions all_fields(const Schema& schema) {
  expr::BoundExpressions columns;
  for (size_t i = 0; i < schema.fields.size(); ++i)
    columns.push_back(expr::BoundExpression::column(schema, i));
  return columns;
}

KeyedRows::KeyedRows(const Schema& input, const expr::BoundExpressions& keys,
                     const expr::BoundExpressions& values)
    : projection_(keyed_columns(input, keys, values)),
      keys_(keys.size()),
      values_(values.size()),
      has_changes_(input.has_changes()),
      is_timed_(input.is_timed()),
      saved_keys_(key_columns(keys, input)),
      hidden_(input.hidden) {}

KeyedChanges::KeyedChanges(const KeyedInput& input, const expr::BoundExpressions& values,
                           const MadeRows& made)
    : hint_(updating_hint(!input.keys.empty(), input.ttl.has_value())),
      input_(input.schema, input.keys, values),
      roster_(layouts_of(input.keys), input.keys.empty() ? std::nullopt : input.ttl),
      changes_(made.schema),
      select_(made.select) {}

void KeyedChanges::on_batch(Port /*port*/, const Batch& batch, Output& /*output*/) {
  take_input(batch);
}

void KeyedChanges::take_input(const Batch& batch) {
  input_.for_each(batch, [this](const Batch& rows) { take(rows); });
}

void KeyedChanges::take(const Batch& rows) { apply(rows, touch(rows)); }

Ids KeyedChanges::touch(const Batch& rows) {
  roster_.touch(rows, slots_);
  if (is_touched_.size() < roster_.end()) {
    is_touched_.resize(roster_.end());
    resize(roster_.end());
  }
  for (const uint32_t slot : slots_) {
    if (!is_touched_[slot]) touched_.push_back(slot);
    is_touched_[slot] = true;
  }
  return slots_;
}

void KeyedChanges::release() { due_.append(std::exchange(touched_, {})); }

Progress KeyedChanges::advance(EventTime now, Output& output) {
  if (now == max_time) release();
  if (changes_.empty() && !give_some() && !expire_some(now)) return Progress::done;
  const EventTime time = std::max(input_.latest(), now == max_time ? min_time : now);
  if (!changes_.empty()) select_.run_up_to_fault(changes_.take(time), output);
  return Progress::more;
}

bool KeyedChanges::give_some() {
  slots_.clear();
  for (; next_due_ < due_.size() && slots_.size() < keys_per_piece; ++next_due_) {
    const uint32_t slot = due_[next_due_];
    if (is_touched_[slot]) slots_.push_back(slot);
    is_touched_[slot] = false;
  }
  if (slots_.empty()) {
    due_.resize(0);
    next_due_ = 0;
    return false;
  }
  give(slots_);
  for (const uint32_t slot : slots_) {
    if (is_blank(slot)) drop(slot);
  }
  return true;
}

// A key gives its last changes before it goes, so it is dropped by the call after the one that
// finds it.
bool KeyedChanges::expire_some(EventTime now) {
  for (const uint32_t slot : expiring_) drop(slot);
  roster_.take_expired(now, expiring_);
  due_.append(expiring_);
  return !expiring_.empty();
}

void KeyedChanges::drop(uint32_t slot) {
  clear(slot);
  roster_.drop(slot);
}

std::vector<StateTable> KeyedChanges::state_tables() const {
  std::vector tables{
      KeyRoster::table(input_.saved_keys(), own_columns(),
                       input_.has_changes() ? "an input of changes" : "an input of rows")};
  if (journal_) tables.push_back(journal_->table());
  return tables;
}

void KeyedChanges::restore(size_t table, const Batch& rows) {
  table == 0 ? restore_own(rows, touch(rows)) : restore_rows(rows);
}

void KeyedChanges::resume(const Marks& marks) {
  input_.resume_at(marks.get(latest_time_mark));
  if (!marks.empty()) {
    for (release(); give_some();) changes_.clear();
  }
  roster_.start_saving(!own_columns().empty());
  if (journal_) journal_->start();
}

void KeyedChanges::save(StateWriter& out) {
  out.mark(latest_time_mark, input_.latest());
  roster_.save(out, !journal_, std::bind_front(&KeyedChanges::save_own, this));
  if (journal_) journal_->save(out, 1);
}

size_t KeyedChanges::state_bytes() const {
  return bytes() + roster_.bytes() + touched_.bytes() + due_.bytes() + changes_.bytes();
}

const char* updating_hint(bool has_keys, bool has_ttl) {
  if (!has_keys)
    return "give the step fewer rows, or keys by which runtime.state_ttl can drop some";
  return has_ttl ? "shorten runtime.state_ttl, or divide the keys among several nodes"
                 : "set runtime.state_ttl so that old keys are dropped, or divide the keys among "
                   "several nodes";
}

}  // namespace swell
