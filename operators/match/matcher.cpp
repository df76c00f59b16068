#include "operators/match/matcher.hpp"

#include "data/column_builder.hpp"
#include "operators/state/fetch_ahead.hpp"

namespace swell {

size_t Matcher::Side::bytes() const {
  return chains.bytes() + first.bytes() + last.bytes() + next.bytes() + waiting.bytes() +
         matched.capacity() / 8;
}

size_t Matcher::bytes() const { return rows_.bytes() + sides_[0].bytes() + sides_[1].bytes(); }

Matcher::Matcher(const Pairing& pairing, Options options)
    : options_(options), reach_(pairing.reach), rows_(pairing) {
  if (pairing.rest) rest_.emplace(*pairing.rest);
  for (const Port side : {left_side, right_side}) keep_only(side, {});
}

EventTime Matcher::open_from(Port side) const {
  if (!reach_) return min_time;
  return shifted(reach_->of(1 - side, sides_[1 - side].gone).greatest, Duration(1));
}

void Matcher::add(Port side, const Batch& batch) {
  const uint32_t first = rows_of(side).size();
  rows_.add(side, batch);
  file_from(side, first);
}

std::span<const Column> Matcher::chain_keys(Port side, Ids rows, auto place) {
  scratch_.clear();
  const auto columns = rows_.keys(side, rows, scratch_, reach_ ? 1 : 0);
  if (reach_) {
    columns.back() = build_column<int64_t>(Layout::int64, rows.size(), scratch_, [&](size_t i) {
      return std::optional(reach_->stretch_of(place(rows_.time_of(side, rows[i]))));
    });
  }
  return columns;
}

void Matcher::file_from(Port port, uint32_t first_row) {
  Side& side = sides_[port];
  const RowStore& store = rows_of(port);
  side.matched.resize(store.size());
  for (uint32_t row = first_row; row < store.size() && reach_; ++row) {
    side.oldest = std::min(side.oldest, rows_.time_of(port, row));
    side.newest = std::max(side.newest, rows_.time_of(port, row));
    if (options_.waits[port]) side.waiting.push(rows_.time_of(port, row), row);
  }
  if (!options_.probed[port]) return;

  side.next.resize(store.size(), no_row);
  for (std::vector<uint32_t> rows; first_row < store.size();
       first_row += static_cast<uint32_t>(rows.size())) {
    number_from(first_row, std::min<size_t>(store.size() - first_row, rows_per_piece), rows);
    rows.resize(store.piece_of(rows));
    side.chains.insert(chain_keys(port, rows, std::identity()),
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
  cursors_[1].assign(rows.size(), no_row);
  for (size_t end = 0; end < (reach_ && !reach_->has_one_stretch() ? 2U : 1U); ++end) {
    const auto keys = chain_keys(side, rows, [&](EventTime time) {
      const auto [least, greatest] = reach_->of(side, time);
      const EventTime first = std::min(std::max(least, other.oldest), greatest);
      return end == 0 ? first : std::max(first, std::min(greatest, other.newest));
    });
    if (reach_) {
      // The other side often has rows in only one of the two stretches.
      const std::span stretches(keys.back().as<int64_t>(), rows.size());
      if (end == 1 && std::ranges::equal(stretches, first_stretches_)) break;
      first_stretches_.assign(stretches.begin(), stretches.end());
    }
    other.chains.find(keys, Selection::all(static_cast<uint32_t>(rows.size())), cursors_[end]);
    for (const uint32_t chain : cursors_[end]) {
      if (chain != no_row) fetch_ahead(&other.first[chain]);
    }
    for (size_t i = 0; i < rows.size(); ++i) {
      uint32_t& cursor = cursors_[end][i];
      cursor = cursor != no_row && have_values(keys, i) ? other.first[cursor] : no_row;
      if (end == 1 && cursor == cursors_[0][i]) cursor = no_row;
      if (cursor == no_row) continue;
      fetch_ahead(&other.next[cursor]);
      if (reach_) rows_.prefetch_time(1 - side, cursor);
    }
  }
}

void Matcher::next(Pairs& pairs, Output& output) {
  pairs.clear();
  const Port own = probing_side_;
  const Port other = 1 - own;
  const bool from_left = own == left_side;
  for (size_t bytes = 0, steps = 0;
       is_probing() && steps < 2 * rows_per_piece && bytes < bytes_per_piece; ++steps) {
    uint32_t& cursor = cursors_[cursors_[0][finished_] == no_row ? 1 : 0][finished_];
    const uint32_t row = probing_[finished_];
    const bool wants_one = options_.pairs_left_once && from_left;
    if (cursor == no_row || (wants_one && was_matched(own, row))) {
      ++finished_;
      continue;
    }
    const uint32_t partner = std::exchange(cursor, sides_[other].next[cursor]);
    if (reach_) {
      const auto [least, greatest] = reach_->of(own, rows_.time_of(own, row));
      const EventTime time = rows_.time_of(other, partner);
      if (time < least || time > greatest) continue;
    }
    pairs.add(from_left ? row : partner, from_left ? partner : row,
              static_cast<uint32_t>(finished_));
    bytes += rows_.bytes_of(own, row) + rows_.bytes_of(other, partner);
    if (wants_one && !rest_) ++finished_;
  }
  if (rest_ && pairs.size() > 0) apply_rest(pairs, output);
  mark_matched(pairs);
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

void Matcher::mark_matched(Pairs& pairs) {
  Pairs firsts;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const uint32_t left = pairs.rows[left_side][i];
    if (options_.pairs_left_once && !was_matched(left_side, left))
      firsts.add(left, pairs.rows[right_side][i], pairs.probes[i]);
    mark_matched(left_side, left);
    if (options_.waits[right_side]) mark_matched(right_side, pairs.rows[right_side][i]);
  }
  if (options_.pairs_left_once) pairs = std::move(firsts);
}

void Matcher::mark_matched(Port side, uint32_t row) {
  if (sides_[side].matched[row]) return;
  sides_[side].matched[row] = true;
  sides_[side].unsaved_matches.add(row);
}

void Matcher::take_due(Port port, EventTime now, std::vector<uint32_t>& rows) {
  Side& side = sides_[port];
  const EventTime before = reach_ ? reach_->horizon(port, now) : min_time;
  const auto has_one = [&] {
    return reach_ ? side.waiting.next_time() < before
                  : options_.waits[port] && now == max_time && side.taken < rows_of(port).size();
  };
  rows.clear();
  for (size_t bytes = 0; has_one() && rows.size() < rows_per_piece && bytes < bytes_per_piece;) {
    const auto [time, row] = reach_ ? side.waiting.pop() : TimeQueue::Entry{min_time, side.taken++};
    side.gone = std::max(side.gone, time);
    rows.push_back(row);
    bytes += rows_.bytes_of(port, row);
  }
}

void Matcher::forget_before(Port port, EventTime time) {
  Side& side = sides_[port];
  side.horizon = time;
  const uint32_t rows = rows_of(port).size();
  if (side.oldest >= time || (side.newest_kept >= time && rows < 2 * side.kept)) return;
  side.newest_kept = min_time;
  GrowingArray<uint32_t> kept;
  for (uint32_t row = 0; row < rows; ++row) {
    const EventTime own = rows_.time_of(port, row);
    if (own >= time) kept.push_back(row);
    EventTime& latest = own >= time ? side.newest_kept : side.gone;
    latest = std::max(latest, own);
  }
  keep_only(port, kept);
}

void Matcher::keep_only(Port port, Ids rows) {
  Side& side = sides_[port];
  for (size_t i = 0; i < rows.size(); ++i) side.matched[i] = side.matched[rows[i]];
  side.waiting = {};
  side.unsaved_matches.retain(rows);
  std::vector<Layout> keys = rows_.key_layouts();
  if (reach_) keys.push_back(Layout::int64);
  rows_.retain(port, rows);
  side.chains = KeyTable(keys);
  side.first.resize(0);
  side.last.resize(0);
  side.next.resize(0);
  side.kept = rows.size();
  side.oldest = max_time;
  file_from(port, 0);
}

}  // namespace swell
