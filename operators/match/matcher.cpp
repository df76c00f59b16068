#include "operators/match/matcher.hpp"

#include "data/column_builder.hpp"
#include "data/spelling.hpp"

namespace swell {

void Pairs::add(uint32_t left, uint32_t right, uint32_t probe) {
  rows[left_side].push_back(left);
  rows[right_side].push_back(right);
  probes.push_back(probe);
}

void Pairs::clear() {
  rows[left_side].clear();
  rows[right_side].clear();
  probes.clear();
}

size_t Matcher::Side::bytes() const {
  return rows.bytes() + chains.bytes() + first.bytes() + last.bytes() + next.bytes();
}

size_t Matcher::bytes() const {
  return sides_[0].bytes() + sides_[1].bytes() + waiting_.bytes() + matched_.capacity() / 8;
}

Matcher::Matcher(const Pairing& pairing, Options options)
    : options_(options), within_(pairing.within) {
  if (pairing.rest) rest_.emplace(*pairing.rest);
  for (const expr::BoundExpression& key : pairing.keys[left_side])
    keys_.push_back(key.type().layout());
  for (const Port port : {left_side, right_side}) {
    const Schema& schema = pairing.sides[port];
    Side& side = sides_[port];
    side.fields = schema.fields.size();
    side.hidden = schema.hidden.size();
    expr::BoundExpressions columns;
    for (size_t i = 0; i < schema.width(); ++i)
      columns.push_back(expr::BoundExpression::column(schema, i));
    std::vector<Layout> layouts = schema.layouts();
    const auto after_fields = static_cast<ptrdiff_t>(side.fields);
    columns.insert(columns.begin() + after_fields, pairing.keys[port].begin(),
                   pairing.keys[port].end());
    layouts.insert(layouts.begin() + after_fields, keys_.begin(), keys_.end());
    projections_[port] = expr::Projection(std::move(columns));
    side.rows = RowStore(layouts);
    keep_only(port, {});
  }
}

EventTime Matcher::open_from(Port side) const {
  return shifted(sides_[1 - side].gone, *within_ + Duration(1));
}

void Matcher::add(Port side, const Batch& batch) {
  const uint32_t first = sides_[side].rows.size();
  projections_[side].for_each(
      batch, [&](const Batch& rows) { sides_[side].rows.append(rows.columns, rows.rows); });
  file_from(side, first);
}

std::span<const Column> Matcher::chain_keys(const Side& side, Ids rows, Duration offset) {
  scratch_.clear();
  const auto columns = scratch_.allocate<Column>(keys_.size() + (within_ ? 1 : 0));
  for (size_t i = 0; i < keys_.size(); ++i)
    columns[i] = side.rows.take(side.fields + i, rows, scratch_);
  if (within_) {
    columns.back() = build_column<int64_t>(Layout::int64, rows.size(), scratch_, [&](size_t i) {
      return std::optional(
          floor_divide(shifted(side.time_of(rows[i]), offset), 2 * within_->count() + 1));
    });
  }
  return columns;
}

void Matcher::file_from(Port port, uint32_t first_row) {
  Side& side = sides_[port];
  if (port == left_side) matched_.resize(side.rows.size());
  for (uint32_t row = first_row; row < side.rows.size() && within_; ++row) {
    side.oldest = std::min(side.oldest, side.time_of(row));
    if (port == left_side && options_.left_waits) waiting_.push(side.time_of(row), row);
  }
  if (!options_.probed[port]) return;

  side.next.resize(side.rows.size(), no_row);
  for (std::vector<uint32_t> rows; first_row < side.rows.size();
       first_row += static_cast<uint32_t>(rows.size())) {
    number_from(first_row, std::min<size_t>(side.rows.size() - first_row, rows_per_piece), rows);
    rows.resize(side.rows.piece_of(rows));
    side.chains.insert(chain_keys(side, rows, {}),
                       Selection::all(static_cast<uint32_t>(rows.size())), ids_);
    side.first.resize(side.chains.size(), no_row);
    side.last.resize(side.chains.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t chain = ids_[i];
      (side.first[chain] == no_row ? side.first[chain] : side.next[side.last[chain]]) = rows[i];
      side.last[chain] = rows[i];
    }
  }
}

void Matcher::probe(Port side, Ids rows) {
  probing_side_ = side;
  probing_.assign(rows.begin(), rows.end());
  finished_ = 0;
  const Side& other = sides_[1 - side];
  const Duration within = within_.value_or(Duration());
  cursors_[1].assign(rows.size(), no_row);
  for (size_t end = 0; end < (within > Duration() ? 2U : 1U); ++end) {
    const auto keys = chain_keys(sides_[side], rows, end == 0 ? -within : within);
    other.chains.find(keys, Selection::all(static_cast<uint32_t>(rows.size())), cursors_[end]);
    for (size_t i = 0; i < rows.size(); ++i) {
      uint32_t& cursor = cursors_[end][i];
      // Null is equal to nothing.
      const bool found = cursor != no_row && std::ranges::all_of(keys, [i](const Column& key) {
                           return key.has_value(i);
                         });
      cursor = found ? other.first[cursor] : no_row;
      if (end == 1 && cursor == cursors_[0][i]) cursor = no_row;
    }
  }
}

void Matcher::next(Pairs& pairs, Output& output) {
  pairs.clear();
  const Side& own = sides_[probing_side_];
  const Side& other = sides_[1 - probing_side_];
  const size_t fixed_bytes = sizeof(int64_t) * (own.fields + other.fields);
  for (size_t bytes = 0, steps = 0;
       is_probing() && steps < 2 * rows_per_piece && bytes < bytes_per_piece; ++steps) {
    uint32_t& cursor = cursors_[cursors_[0][finished_] == no_row ? 1 : 0][finished_];
    if (cursor == no_row) {
      ++finished_;
      continue;
    }
    const uint32_t row = probing_[finished_];
    const uint32_t partner = std::exchange(cursor, other.next[cursor]);
    if (within_) {
      const EventTime times[] = {own.time_of(row), other.time_of(partner)};
      if (std::ranges::max(times) > shifted(std::ranges::min(times), *within_)) continue;
    }
    const bool from_left = probing_side_ == left_side;
    pairs.add(from_left ? row : partner, from_left ? partner : row,
              static_cast<uint32_t>(finished_));
    bytes += fixed_bytes + own.rows.text_bytes(row) + other.rows.text_bytes(partner);
  }
  if (rest_ && pairs.size() > 0) apply_rest(pairs, output);
  for (const uint32_t row : pairs.rows[left_side]) matched_[row] = true;
}

void Matcher::apply_rest(Pairs& pairs, Output& output) {
  Pairs kept;
  skip_bad_rows(gather(pairs), output, [&](const Batch& candidates) {
    const expr::Mask mask = rest_->test(candidates.columns, candidates.rows);
    for (size_t i = 0; i < mask.size(); ++i) {
      const uint32_t pair = candidates.rows[i];
      if (mask[i] != 0)
        kept.add(pairs.rows[left_side][pair], pairs.rows[right_side][pair], pairs.probes[pair]);
    }
  });
  pairs = std::move(kept);
}

Batch Matcher::gather(const Pairs& pairs) {
  const Side& left = sides_[left_side];
  const Side& right = sides_[right_side];
  const auto columns = arena_.allocate<Column>(left.fields + right.fields + left.hidden);
  auto column = columns.begin();
  for (const Port port : {left_side, right_side}) {
    for (size_t i = 0; i < sides_[port].fields; ++i)
      *column++ = sides_[port].rows.take(i, pairs.rows[port], arena_);
  }
  for (size_t i = left.rows.width() - left.hidden; i + 1 < left.rows.width(); ++i)
    *column++ = left.rows.take(i, pairs.rows[left_side], arena_);
  if (left.hidden > 0) {
    *column = build_column<EventTime>(Layout::int64, pairs.size(), arena_, [&](size_t i) {
      const uint32_t partner = pairs.rows[right_side][i];
      const EventTime time = left.time_of(pairs.rows[left_side][i]);
      return std::optional(
          right.hidden > 0 && partner != no_row ? std::max(time, right.time_of(partner)) : time);
    });
  }
  return arena_.seal(columns, Selection::all(static_cast<uint32_t>(pairs.size())));
}

void Matcher::take_due(EventTime now, std::vector<uint32_t>& rows) {
  Side& left = sides_[left_side];
  const EventTime before = shifted(now, -*within_);
  rows.clear();
  for (size_t bytes = 0;
       oldest_waiting() < before && rows.size() < rows_per_piece && bytes < bytes_per_piece;) {
    const auto [time, row] = waiting_.pop();
    left.gone = std::max(left.gone, time);
    rows.push_back(row);
    bytes += left.rows.text_bytes(rows.back()) + sizeof(int64_t) * left.fields;
  }
}

void Matcher::forget_before(Port port, EventTime time) {
  Side& side = sides_[port];
  if (side.oldest >= time || (side.newest_kept >= time && side.rows.size() < 2 * side.kept)) return;
  side.newest_kept = min_time;
  GrowingArray<uint32_t> kept;
  for (uint32_t row = 0; row < side.rows.size(); ++row) {
    if (side.time_of(row) >= time) {
      kept.push_back(row);
      side.newest_kept = std::max(side.newest_kept, side.time_of(row));
    } else {
      side.gone = std::max(side.gone, side.time_of(row));
    }
  }
  keep_only(port, kept);
}

void Matcher::keep_only(Port port, Ids rows) {
  Side& side = sides_[port];
  if (port == left_side) {
    for (size_t i = 0; i < rows.size(); ++i) matched_[i] = matched_[rows[i]];
    waiting_ = {};
  }
  std::vector<Layout> keys = keys_;
  if (within_) keys.push_back(Layout::int64);
  side.rows.retain(rows);
  side.chains = KeyTable(keys);
  side.first.resize(0);
  side.last.resize(0);
  side.next.resize(0);
  side.kept = rows.size();
  side.oldest = max_time;
  file_from(port, 0);
}

}  // namespace swell
