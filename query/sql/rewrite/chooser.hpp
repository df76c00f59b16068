// The state of choose_operators(). It visits each relation after its inputs. Its methods are in
// several files, and all may throw QueryError.
#pragma once

#include "query/sql/rewrite/rewrite.hpp"
#include "query/sql/rewrite/time_columns.hpp"

namespace swell::sql {

class Chooser {
 public:
  explicit Chooser(Algebra& algebra) : algebra_(algebra), readers_(algebra) {}

  void choose_all();

 private:
  using Sources = std::set<size_t>;
  // What is known of a relation's rows.
  struct Flow {
    bool is_timed = false;
    TimeColumns times = {};
    bool has_changes = false;  // It then has no times.
    bool has_watermarks = false;
    bool is_shared = false;  // It, or something that it reads, has another reader.
    Sources sources = {};
    Sources stalled = {};  // The sources that stop if it is not read.

    bool is_limited = false;  // An updating top has done the work of the limit above it.

    void forget_times() {
      is_timed = false;
      times = {};
    }
  };

  // choose_operators.cpp
  void visit(Relation& relation);
  void settle_inputs(Relation& relation);
  Flow flow_into(const Relation& relation);
  Relation* add(Step step, std::vector<Relation*> inputs, Place place);
  // Makes the column the event time of `input`, unless its offset is already a constant.
  void go_by(Relation*& input, ColumnId time, Place place);
  // The window that closes each group of these keys, if there is one.
  std::optional<Window> window_for(Relation& relation, const KeyColumns& keys);
  bool starts_with_time(const Relation& relation, const OrderKeys& order);
  void refuse_without_watermark(const Relation& input, const Syntax& time);
  // For a step that cannot go by time. If the relation streams, it becomes an updating one.
  static void keep_everything(Relation& relation, Flow& flow);

  void choose(Relation& relation, Scan& scan, Flow& flow);
  void choose(Relation& relation, Compute& compute, Flow& flow);
  void choose(Relation& relation, AssignWindows& windows, Flow& flow);
  void choose(Relation& relation, Retime& retime, Flow& flow);
  void choose(Relation& relation, Aggregate& aggregate, Flow& flow);
  void choose(Relation& relation, Over& over, Flow& flow);
  void choose(Relation& relation, Top& top, Flow& flow);
  void choose(Relation& relation, Sort& sort, Flow& flow);
  void choose(Relation& relation, Limit& limit, Flow& flow);
  static void choose(Relation& relation, Settle& settle, Flow& flow);
  static void choose(Relation& relation, Write& write, Flow& flow);
  void choose(Relation& relation, Union& united, Flow& flow);
  void choose(Relation& /*relation*/, auto& /*step*/, Flow& /*flow*/) {}
  void take_first_rows(Relation& relation, const Top& top);

  // choose_joins.cpp
  void choose(Relation& relation, Join& join, Flow& flow);
  void choose_as_of(Relation& relation, Join& join, Flow& flow);
  bool choose_window(Relation& relation, Join& join, Flow& flow);
  bool choose_bounds(Relation& relation, Join& join, Flow& flow);
  bool choose_lookup(Relation& relation, Join& join, Flow& flow);

  // sorted_as_of.cpp
  void join_by_sorting(Relation& relation, const Join& join);

  Algebra& algebra_;
  Algebra::Readers readers_;
  bool is_emitted_ = false;  // The current relation is bounded, and its changes are asked for.
  std::unordered_map<const Relation*, Flow> flows_;
  std::unordered_map<const Relation*, Relation*> settled_;
  std::map<size_t, Sources> awaited_;  // For each source, those whose end a lookup holds it for.
};

}  // namespace swell::sql
