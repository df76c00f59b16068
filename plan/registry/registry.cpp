#include "plan/registry/registry.hpp"

namespace swell {

Registry& registry() {
  static Registry all = [] {
    Registry kinds;
    const auto add_operator = [&kinds](OperatorKind kind) {
      kind.keys.push_back(
          {"on_error", value::choice({"fail", "skip"}), "What a row that cannot be computed does"});
      kinds.operators.add(std::move(kind));
    };
    kinds.sources.add(SWELL_ENTRY(SourceKind, file_source));
    kinds.sources.add(SWELL_ENTRY(SourceKind, stdin_source));
    kinds.sources.add(SWELL_ENTRY(SourceKind, socket_source));
    kinds.sources.add(SWELL_ENTRY(SourceKind, kafka_source));
    kinds.sources.add(SWELL_ENTRY(SourceKind, http_source));
    kinds.sources.add(SWELL_ENTRY(SourceKind, generate_source));
    kinds.sources.add(SWELL_ENTRY(SourceKind, nexmark_source));
    kinds.sources.add(SWELL_ENTRY(SourceKind, caller_source));

    add_operator(SWELL_ENTRY(OperatorKind, filter_operator));
    add_operator(SWELL_ENTRY(OperatorKind, route_operator));
    add_operator(SWELL_ENTRY(OperatorKind, map_operator));
    add_operator(SWELL_ENTRY(OperatorKind, unnest_operator));
    add_operator(SWELL_ENTRY(OperatorKind, union_operator));
    add_operator(SWELL_ENTRY(OperatorKind, aggregate_operator));
    add_operator(SWELL_ENTRY(OperatorKind, top_operator));
    add_operator(SWELL_ENTRY(OperatorKind, over_operator));
    add_operator(SWELL_ENTRY(OperatorKind, dedup_operator));
    add_operator(SWELL_ENTRY(OperatorKind, join_operator));
    add_operator(SWELL_ENTRY(OperatorKind, asof_operator));
    add_operator(SWELL_ENTRY(OperatorKind, lookup_operator));
    add_operator(SWELL_ENTRY(OperatorKind, sort_operator));
    add_operator(SWELL_ENTRY(OperatorKind, limit_operator));
    add_operator(SWELL_ENTRY(OperatorKind, nearby_operator));
    add_operator(SWELL_ENTRY(OperatorKind, shed_operator));

    kinds.sinks.add(SWELL_ENTRY(SinkKind, stdout_sink));
    kinds.sinks.add(SWELL_ENTRY(SinkKind, file_sink));
    kinds.sinks.add(SWELL_ENTRY(SinkKind, socket_sink));
    kinds.sinks.add(SWELL_ENTRY(SinkKind, kafka_sink));
    kinds.sinks.add(SWELL_ENTRY(SinkKind, http_sink));
    kinds.sinks.add(SWELL_ENTRY(SinkKind, measure_sink));
    kinds.sinks.add(SWELL_ENTRY(SinkKind, discard_sink));
    kinds.sinks.add(SWELL_ENTRY(SinkKind, caller_sink));
    return kinds;
  }();
  return all;
}

}  // namespace swell
