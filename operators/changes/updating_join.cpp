// A symmetric hash join. Each change to one side is stored, and meets the other side's rows of its
// key. Each row counts its partners, so a row that is given alone, as in an outer join, is taken
// back when its first partner comes and given again when its last one goes.
#include "expr/run/condition.hpp"
#include "operators/changes/keyed_changes.hpp"
#include "operators/changes/row_bags.hpp"

namespace swell {
namespace {

class UpdatingJoin final : public StatefulOperator, public KeyExpirer, public Saveable {
 public:
  UpdatingJoin(const Pairing& pairing, JoinKind kind, std::optional<Duration> ttl,
               const MadeRows& made)
      : kind_(kind),
        may_be_deleted_(std::ranges::any_of(pairing.sides, &Schema::has_changes)),
        hint_(updating_hint(!pairing.keys[left_side].empty(), ttl.has_value())),
        roster_(layouts_of(pairing.keys[left_side]), ttl),
        sides_{Side(pairing, left_side, false, roster_),
               Side(pairing, right_side, gives_left_rows_once(kind), roster_)},
        changes_(made.schema),
        select_(made.select) {
    if (pairing.rest) rest_.emplace(*pairing.rest);
  }

  void on_batch(Port port, const Batch& batch, Output& /*output*/) override {
    own_ = port;
    sides_[port].input.for_each(batch, [this](const Batch& rows) { store(rows); });
  }

  Progress advance(EventTime now, Output& output) override {
    if (changes_.empty() && next_ == probes_.size()) return finish_batch(now);
    if (changes_.empty()) meet_some(output);
    const EventTime time =
        std::max({sides_[left_side].input.latest(), sides_[right_side].input.latest(),
                  now == max_time ? min_time : now});
    if (!changes_.empty()) select_.run_up_to_fault(changes_.take(time), output);
    return Progress::more;
  }

  uint64_t expired_keys() const override { return roster_.expired(); }
  size_t state_bytes() const override {
    return roster_.bytes() + sides_[left_side].rows.bytes() + sides_[right_side].rows.bytes();
  }
  const char* state_hint() const override { return hint_; }

  bool outlasts_end() const override { return true; }

  std::vector<StateTable> state_tables() const override {
    return {KeyRoster::table(sides_[left_side].input.saved_keys(), {},
                             "a join of the kind " + std::to_string(static_cast<int>(kind_))),
            sides_[left_side].journal.table(), sides_[right_side].journal.table()};
  }

  // The rows meet again, so that each counts its partners. An inner join has no use for those.
  void restore(size_t table, const Batch& saved) override {
    if (table == 0) {
      roster_.touch(saved, slots_);
      for (Side& side : sides_) side.rows.resize(roster_.end());
      return;
    }
    own_ = table - 1;
    RowJournal::for_each_copy(
        saved, 0, saved.columns.size() - 1, sides_[own_].input.hidden(), [this](const Batch& rows) {
          store(rows);
          for (Unheard output; kind_ != JoinKind::inner && next_ < probes_.size(); changes_.clear())
            meet_some(output);
          finish_batch(min_time);
        });
  }

  void resume(const Marks& marks) override {
    roster_.start_saving(false);
    for (Side& side : sides_) {
      side.input.resume_at(marks.get(latest_time_mark));
      side.journal.start();
    }
  }

  void save(StateWriter& out) override {
    out.mark(latest_time_mark,
             std::max(sides_[left_side].input.latest(), sides_[right_side].input.latest()));
    roster_.save(out, false);
    for (const Port side : {left_side, right_side}) sides_[side].journal.save(out, side + 1);
  }

 private:
  struct Unheard final : Output {
    void emit(Port /*port*/, Batch /*batch*/) override {}
  };

  struct Side {
    Side(const Pairing& pairing, Port port, bool merges_equal_rows, const KeyRoster& roster)
        : input(pairing.sides[port], pairing.keys[port], all_fields(pairing.sides[port])),
          layouts(pairing.sides[port].visible().layouts()),
          nulls(packed_nulls(layouts)),
          rows(input.has_changes() || merges_equal_rows),
          journal(&roster, port == left_side ? "left rows" : "right rows", input.saved_keys(),
                  columns_of(pairing.sides[port].visible())) {}

    KeyedRows input;
    std::vector<Layout> layouts;
    std::string nulls;
    RowBags rows;  // A bag for each slot.
    RowJournal journal;
  };

  // A change of the batch in hand.
  struct Probe {
    int64_t sign;
    uint32_t slot;
    size_t start;  // Where the change's row starts in `packed_`.
    size_t bytes;
    std::optional<RowBags::Place> place;  // A row with a null key meets nothing, and is not kept.
    // It is the first copy of its row, or the last. Partners are counted without their copies.
    bool is_news = false;
  };

  struct Meeting {
    const Probe* probe;
    RowBags::Entry* partner;  // Null after the probe's last.
  };

  Port other() const { return 1 - own_; }
  Text row_of(const Probe& probe) const { return Text(packed_).substr(probe.start, probe.bytes); }

  void store(const Batch& rows) {
    Side& side = sides_[own_];
    roster_.touch(rows, slots_);
    for (Side& each : sides_) {
      each.rows.resize(roster_.end());
      each.rows.prefetch(slots_);
    }
    touched_.insert(touched_.end(), slots_.begin(), slots_.end());
    for (uint32_t i = 0; i < rows.size(); ++i) {
      Probe probe{side.input.sign_of(rows, i), slots_[i], packed_.size(), 0, {}};
      pack_row(packed_, side.layouts, side.input.values_of(rows), rows.rows[i]);
      probe.bytes = packed_.size() - probe.start;
      if (have_values(side.input.keys_of(rows), rows.rows[i])) {
        probe.place = side.rows.try_add(probe.slot, row_of(probe), probe.sign);
        if (!probe.place) continue;  // The TTL has dropped the row that this deletes.
        side.journal.add(probe.slot, row_of(probe), probe.sign);
        probe.is_news = side.rows.at(probe.slot, *probe.place).copies == (probe.sign > 0 ? 1 : 0);
      }
      if (probe.is_news || own_ == left_side || !gives_left_rows_once(kind_))
        probes_.push_back(probe);
    }
  }

  void meet_some(Output& output) {
    find_meetings();
    if (rest_) apply_rest(output);
    for (const Meeting& meeting : meetings_) meeting.partner ? meet(meeting) : end_probe(meeting);
  }

  void find_meetings() {
    meetings_.clear();
    RowBags& partners = sides_[other()].rows;
    for (size_t bytes = 0;
         next_ < probes_.size() && meetings_.size() < rows_per_piece && bytes < bytes_per_piece;) {
      const Probe& probe = probes_[next_];
      if (!probe.place || next_partner_ == partners.end(probe.slot)) {
        meetings_.push_back({&probe, nullptr});
        ++next_;
        next_partner_ = 0;
        continue;
      }
      RowBags::Entry& partner = partners.at(probe.slot, next_partner_);
      next_partner_ += partner.length();
      if (partner.copies == 0) continue;
      meetings_.push_back({&probe, &partner});
      bytes += probe.bytes + partner.bytes;
    }
  }

  // Drops the meetings that do not meet the rest of the condition.
  void apply_rest(Output& output) {
    for (auto& rows : unpacked_) rows.clear();
    probe_of_pair_.clear();
    for (const auto& [probe, partner] : meetings_) {
      if (!partner) continue;
      probe_of_pair_.push_back(probe);
      unpacked_[own_].push_back(row_of(*probe).data());
      unpacked_[other()].push_back(partner->row().data());
    }
    const auto pairs = static_cast<uint32_t>(unpacked_[0].size());
    if (pairs == 0) return;
    arena_.clear();
    const auto& [left, right] = sides_;
    const auto columns = arena_.allocate<Column>(left.layouts.size() + right.layouts.size());
    unpack_rows(left.layouts, unpacked_[left_side], columns, arena_);
    unpack_rows(right.layouts, unpacked_[right_side], columns.last(right.layouts.size()), arena_);

    passed_.assign(pairs, 0);
    isolate_bad_rows(
        {columns, Selection::all(pairs), 0, {}},
        [this](const Batch& some) {
          std::ranges::copy(rest_->test(some.columns, some.rows), &passed_[some.rows[0]]);
        },
        [&](const Batch& pair, const RowError& error) {
          const Probe& probe = *probe_of_pair_[pair.rows[0]];
          return may_be_deleted_ && (!probe.is_news || output.doubt(error, probe.sign));
        });
    size_t kept = 0;
    for (size_t pair = 0; const Meeting meeting : meetings_) {
      if (!meeting.partner || passed_[pair++] != 0) meetings_[kept++] = meeting;
    }
    meetings_.resize(kept);
  }

  void meet(const Meeting& meeting) {
    const auto& [probe, partner] = meeting;
    const Text row = row_of(*probe);
    const bool had_partners = partner->partners > 0;
    if (probe->is_news) partner->partners += static_cast<uint32_t>(probe->sign);
    const bool turns = had_partners != (partner->partners > 0);

    if (turns) add_alone(other(), partner->row(), -partner->copies, had_partners, row);
    if (!gives_left_rows_once(kind_))
      add_pair(own_, row, partner->row(), probe->sign * partner->copies);
    if (turns) add_alone(other(), partner->row(), partner->copies, !had_partners, row);
    ++partners_;
    last_partner_ = partner->row();
  }

  void end_probe(const Meeting& meeting) {
    const Probe& probe = *meeting.probe;
    if (probe.place) sides_[own_].rows.at(probe.slot, *probe.place).partners = partners_;
    add_alone(own_, row_of(probe), probe.sign, partners_ > 0, last_partner_);
    partners_ = 0;
  }

  // What the join gives for a row besides its pairs, if anything. `copies` is negative to delete.
  void add_alone(Port side, Text row, int64_t copies, bool has_partners, Text partner) {
    if (!has_partners && gives_unmatched(kind_, side))
      add_pair(side, row, sides_[1 - side].nulls, copies);
    if (has_partners && side == left_side && (kind_ == JoinKind::semi || kind_ == JoinKind::mark))
      add_pair(side, row, partner, copies);
  }

  void add_pair(Port side, Text row, Text partner, int64_t copies) {
    if (side == right_side) std::swap(row, partner);
    changes_.add(copies < 0 ? -1 : 1, row, partner, static_cast<uint64_t>(std::abs(copies)));
  }

  Progress finish_batch(EventTime now) {
    probes_.clear();
    packed_.clear();
    next_ = 0;
    for (const uint32_t slot : touched_) {
      sides_[own_].rows.tidy(slot);
      if (sides_[own_].rows.end(slot) == 0 && sides_[other()].rows.end(slot) == 0)
        roster_.drop(slot);
    }
    touched_.clear();

    roster_.take_expired(now, slots_);
    for (const uint32_t slot : slots_) {
      for (Side& side : sides_) {
        side.journal.remove_all(slot, side.rows);
        side.rows.clear(slot);
      }
      roster_.drop(slot);
    }
    return slots_.empty() ? Progress::done : Progress::more;
  }

  JoinKind kind_;
  bool may_be_deleted_;  // A pair.
  const char* hint_;
  KeyRoster roster_;
  std::array<Side, 2> sides_;
  std::optional<expr::Condition> rest_;
  ChangeBuffer changes_;
  expr::Projection select_;

  // The batch in hand, which has been stored. The other side does not change meanwhile.
  Port own_ = left_side;
  std::string packed_;
  std::vector<uint32_t> touched_;
  std::vector<Probe> probes_;
  size_t next_ = 0;
  RowBags::Place next_partner_ = 0;
  std::vector<Meeting> meetings_;
  uint32_t partners_ = 0;  // The partners that the current probe has met so far.
  Text last_partner_;

  std::vector<uint32_t> slots_;
  std::array<std::vector<const char*>, 2> unpacked_;
  std::vector<const Probe*> probe_of_pair_;
  std::vector<uint8_t> passed_;
  Arena arena_;
};

}  // namespace

std::unique_ptr<Operator> make_updating_join(const Pairing& pairing, JoinKind kind,
                                             std::optional<Duration> ttl, const MadeRows& made) {
  return std::make_unique<UpdatingJoin>(pairing, kind, ttl, made);
}

}  // namespace swell
