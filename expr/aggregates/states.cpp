#include "expr/aggregates/states.hpp"

#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "expr/evaluate/operation.hpp"

namespace swell {
namespace {

// The result lasts until the next call.
AggregateInput input_for(const States::Use& use, Ids groups, const Batch& batch,
                         const EventTime* times) {
  const auto columns = batch.columns.subspan(use.first_column, use.columns);
  if (use.filter == States::Filter::none) return {groups, columns, batch.rows, times};
  thread_local std::vector<uint32_t> kept_groups;
  thread_local std::vector<uint32_t> kept_rows;
  kept_groups.resize(groups.size());
  kept_rows.resize(groups.size());
  const Column& condition = batch.columns[use.first_column + use.columns];
  size_t kept = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    const uint32_t row = kept_rows[kept] = batch.rows[i];
    kept_groups[kept] = groups[i];
    kept += condition.has_value(row) && condition.as<uint8_t>()[row] != 0 ? 1 : 0;
  }
  return {Ids(kept_groups).first(kept), columns, Selection::of(Ids(kept_rows).first(kept)), times};
}

}  // namespace

States::States(const States& other) {
  all_.reserve(other.all_.size());
  for (const Entry& each : other.all_) all_.push_back({each.accumulator->clone(), each.use});
}

void States::push_back(AccumulatorPtr accumulator, Use use) {
  all_.push_back({std::move(accumulator), std::make_shared<Use>(std::move(use))});
}

void States::add(Ids groups, const Batch& rows, const EventTime* times) {
  for (const Entry& each : all_) each.accumulator->add(input_for(*each.use, groups, rows, times));
}

void States::retract(Ids groups, const Batch& rows, const EventTime* times) {
  for (const Entry& each : all_)
    each.accumulator->retract(input_for(*each.use, groups, rows, times));
}

Column States::results(size_t index, Ids groups, Arena& arena) const try {
  return (*this)[index].results(groups, arena);
} catch (const expr::Fault& fault) {
  const Text reason = fault.what();
  const size_t advice = std::min(reason.find(';'), reason.size());
  throw RowError(fmt::format("{} in {}{}", reason.substr(0, advice), quote(all_[index].use->text),
                             reason.substr(advice)));
}

}  // namespace swell
