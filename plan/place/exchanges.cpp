#include "plan/place/exchanges.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <fmt/format.h>

#include "operators/exchange/time_merger.hpp"
#include "plan/place/factories.hpp"
#include "plan/place/final_limits.hpp"
#include "plan/place/row_order.hpp"
#include "plan/place/time_waits.hpp"
#include "plan/place/watermark_aligner.hpp"

namespace swell {

namespace {

using Streams = std::vector<StreamId>;
using PartRole = PartOrigin::Role;

class ExchangePlanner {
 public:
  ExchangePlanner(PhysicalPlan& result, std::span<const size_t> workers, const TakeScanner& take)
      : result_(result),
        plan_(result.logical),
        graph_(result.graph),
        workers_(workers),
        take_scanner_(take),
        read_(plan_.read_streams()),
        final_limits_(final_limits(plan_)),
        feeds_a_table_(which_feed_a_table(plan_)),
        among_workers_(partitioned_among_workers(plan_)),
        order_is_hidden_(whose_order_is_hidden(plan_)),
        time_waits_(time_waits_after(plan_)),
        stdout_sinks_(std::ranges::count_if(plan_.nodes, [](const PlanNode& node) {
          return node.sink() && node.sink()->is_stdout;
        })) {}

  // After the plan nodes that it reads.
  void add(size_t index) {
    index_ = index;
    const Part whole = part_for(node());
    is_apart_.push_back(node().source() != nullptr);
    std::vector<Streams> inputs(node().placement.size());  // For each copy.
    for (Port port = 0; port < node().inputs.size(); ++port) {
      for (size_t copy = 0; const StreamId stream : exchange_among_nodes(port))
        inputs[copy++].push_back(stream);
    }
    for (size_t copy = 0; copy < inputs.size(); ++copy) {
      Part part = whole;
      part.node = node().placement[copy];
      part.inputs = inputs[copy];
      const bool has_workers = workers_[part.node] > 1;
      const Streams outputs = has_workers && among_workers_[index] ? add_copies_for_workers(part)
                              : has_workers && shares_splits()
                                  ? add_copies_of_source(part)
                                  : add_part(PartRole::copy, part, node().outputs);
      for (Port port = 0; port < outputs.size(); ++port)
        shards_[{index, port}].push_back(outputs[port]);
    }
  }

 private:
  const PlanNode& node() const { return plan_.nodes[index_]; }
  NodeId node_of(StreamId stream) const {
    return graph_.parts[graph_.streams[stream].producer].node;
  }
  PlanOutput renamed(StreamId stream, const std::string& suffix) const {
    return {graph_.streams[stream].name + suffix, graph_.streams[stream].schema};
  }

  // What all the copies of a plan node have in common.
  Part part_for(const PlanNode& node) {
    Part part{.name = node.name,
              .make = {},
              .late_output = node.late_output(),
              .errors_output = node.errors_output()};
    std::vector<TimedSources> sources;
    TimedSources& own = timed_sources_.emplace_back();
    for (const StreamRef input : node.inputs) {
      sources.push_back(timed_sources_[input.producer]);
      own.insert(sources.back().begin(), sources.back().end());
    }
    match(
        node.op,
        [&](const ScanNode& scan) {
          if (scan.source.time) own = {index_};
          const bool late_is_read = part.late_output && read_.contains({index_, *part.late_output});
          part.make = source_factory(node, late_is_read, time_waits_[index_], take_scanner_);
          part.blocks = scan.source.blocks;
          part.outlasts_stop = (plan_.live || plan_.runtime.checkpoint) && !scan.source.live &&
                               feeds_a_table_[index_];
        },
        [&](const OperatorNode& op) {
          const bool takes_any = op.traits.partitioning == Partitioning::any;
          part.make = operator_factory(plan_, node);
          part.is_final_limit = final_limits_.contains(index_);
          for (Port port = 0; port < node.inputs.size() && plan_.is_script; ++port) {
            if (const auto sign = plan_.output(node.inputs[port]).schema.find(HiddenColumn::sign))
              part.signs[port] = *sign;
          }
          part.stateless = takes_any && part.signs.empty() && !op.traits.has_state &&
                           !op.traits.expands && node.inputs.size() == 1;
          if (op.traits.awaits_table) {
            part.table_input = node.inputs.size() - 1;
            return;
          }
          part.alignment = aligner_.align(sources);
          // A union may feed nothing that holds rows, and then must not hold up a live source. Nor
          // may an updating join, whose rows do not wait for each other's times.
          const bool updates = op.traits.changes != OperatorTraits::Changes::refused;
          graph_.holds_changes |= op.traits.holds_changes;
          if (plan_.live && (takes_any || updates)) part.alignment.may_pause = false;
        },
        [&](const SinkNode& sink) {
          part.make = MakeSink(
              [make = sink.sink.make, shared = stdout_sinks_ > 1] { return make(shared); });
          part.blocks = sink.sink.blocks;
        });
    return part;
  }

  Streams add_part(PartRole role, Part part, const std::vector<PlanOutput>& outputs) {
    part.label = node().setting.label();
    part.gate = node().gate;
    for (Port port = 1; role == PartRole::copy && port < outputs.size(); ++port) {
      if (node().source() || port == part.late_output || port == part.errors_output)
        part.rejecting_outputs.push_back(port);
    }
    for (const auto& [name, schema] : outputs) {
      part.outputs.push_back(static_cast<StreamId>(graph_.streams.size()));
      graph_.streams.push_back({name, static_cast<PartId>(graph_.parts.size()), schema});
    }
    result_.origins.push_back({index_, role});
    return graph_.parts.emplace_back(std::move(part)).outputs;
  }

  // `part` has the inputs from `first` on. Its outputs are the inputs of each partition in turn.
  Streams add_partitioner(Part part, Port first, Partitions partitions, const std::string& suffix) {
    part.make = partitioner_factory(node(), first, part.inputs.size(), partitions);
    part.stateless =
        part.inputs.size() == 1 && node().traits()->partitioning == Partitioning::by_key;
    std::vector<PlanOutput> outputs;
    for (size_t partition = 0; partition < partitions.count; ++partition) {
      for (const StreamId input : part.inputs) outputs.push_back(renamed(input, suffix));
    }
    return add_part(PartRole::partitioner, std::move(part), outputs);
  }

  // Shards that come from the same copies of the sources are idle only together.
  StreamId add_merger(Part part, bool by_time, const PlanOutput& output, bool are_apart = false) {
    const size_t shards = part.inputs.size();
    part.make = MakeOperator(make_merger);
    if (by_time)
      part.make = MakeOperator(
          [shards, timed = output.schema.is_timed()] { return make_time_merger(shards, timed); });
    if (!are_apart) part.alignment.groups.resize(shards);
    return add_part(PartRole::merger, std::move(part), {output})[0];
  }

  // Gives the stream that the copy on each of the plan node's nodes reads at this port.
  Streams exchange_among_nodes(Port port) {
    const Streams& shards = shards_.at(node().inputs[port]);
    const std::vector<NodeId>& to = node().placement;
    std::vector<NodeId> from;
    for (const StreamId shard : shards) from.push_back(node_of(shard));
    const bool takes_any = node().traits() && node().traits()->partitioning == Partitioning::any;
    const bool is_table = node().traits() && node().traits()->awaits_table && port == 1;
    const bool each_has_its_own = is_table ? node().traits()->table.has_value() : takes_any;
    const bool are_apart = is_apart_[node().inputs[port].producer];
    if ((from.size() == 1 && to.size() == 1) || (each_has_its_own && from == to)) {
      is_apart_[index_] = is_apart_[index_] || (are_apart && !is_table);
      return shards;
    }

    using enum Exchange::Kind;
    result_.exchanges.push_back({index_, port,
                                 to.size() == 1 ? gather
                                 : is_table     ? broadcast
                                 : takes_any    ? round_robin
                                                : hash,
                                 from, to});
    const bool has_ports = node().inputs.size() > 1 && !node().traits()->awaits_table;
    const std::string suffix = fmt::format(" (for {}{})", node().name,
                                           has_ports ? fmt::format(", input {}", port + 1) : "");
    std::vector<Streams> partitions(to.size());
    for (const StreamId shard : shards) {
      const Part partitioner{
          .name = node().name, .make = {}, .node = node_of(shard), .inputs = {shard}};
      const Streams parts = to.size() == 1 || is_table
                                ? Streams(to.size(), shard)
                                : add_partitioner(partitioner, port, {to.size()}, suffix);
      for (size_t copy = 0; copy < to.size(); ++copy) partitions[copy].push_back(parts[copy]);
    }
    Streams merged;
    for (size_t copy = 0; copy < to.size(); ++copy) {
      const Streams& own = partitions[copy];
      const Part merger{.name = node().name, .make = {}, .node = to[copy], .inputs = own};
      merged.push_back(own.size() == 1
                           ? own[0]
                           : add_merger(merger, false, renamed(own[0], " (merged)"), are_apart));
    }
    return merged;
  }

  // Gives the node's outputs. One partitioner takes all the inputs, so that every copy gets the
  // same watermarks, which a merge by time needs.
  Streams add_copies_for_workers(const Part& whole) {
    const size_t workers = workers_[whole.node];
    const size_t ports = whole.inputs.size();
    for (Port port = 0; port < ports; ++port)
      result_.exchanges.push_back(
          {index_, port, Exchange::Kind::hash, {whole.node}, {whole.node}, workers});

    Part partitioner = part_beside(whole, "split", whole.inputs);
    partitioner.alignment = whole.alignment;
    const Streams partitions =
        add_partitioner(partitioner, 0, {workers, node().placement.size()}, "");

    return add_merged_copies(whole, workers, [&](Part& copy) {
      const auto own = std::span(partitions).subspan(*copy.worker * ports, ports);
      copy.inputs = {own.begin(), own.end()};
      copy.make = whole.make;
      copy.signs = whole.signs;
      copy.alignment.groups.resize(ports);
    });
  }

  // A source with event time does not share its splits, since which rows are late would then depend
  // on who reads which split.
  bool shares_splits() const {
    const LogicalSource* source = node().source();
    return source && source->has_splits && !source->time &&
           (source->is_unordered || order_is_hidden_[index_]);
  }

  Streams add_copies_of_source(const Part& whole) {
    constexpr size_t most_readers = 16;
    const size_t count = std::min(workers_[whole.node], most_readers);
    return add_merged_copies(whole, count, [&](Part& copy) {
      copy.make = source_factory(node(), false, {}, take_scanner_, {*copy.worker, count});
      copy.blocks = whole.blocks;
      copy.outlasts_stop = whole.outlasts_stop;
    });
  }

  static Part part_beside(const Part& whole, const std::string& what, Streams inputs) {
    return {.name = fmt::format("{} ({})", whole.name, what),
            .make = {},
            .node = whole.node,
            .inputs = std::move(inputs)};
  }

  Streams add_merged_copies(const Part& whole, size_t count,
                            const std::function<void(Part&)>& complete) {
    std::vector<Streams> results(node().outputs.size());  // For each output, of each worker.
    for (size_t worker = 0; worker < count; ++worker) {
      Part copy = part_beside(whole, std::to_string(worker), {});
      copy.worker = worker;
      copy.late_output = whole.late_output;
      copy.errors_output = whole.errors_output;
      complete(copy);
      std::vector<PlanOutput> outputs = node().outputs;
      for (PlanOutput& output : outputs) output.name += fmt::format(" ({})", worker);
      for (Port port = 0; const StreamId output : add_part(PartRole::copy, copy, outputs))
        results[port++].push_back(output);
    }

    Streams merged;
    for (Port port = 0; port < results.size(); ++port) {
      // A copy warns of its late rows if nothing reads them, so an unread output gets no merger.
      const OperatorTraits* traits = node().traits();
      const bool by_time = port == 0 && traits && traits->order == OperatorTraits::Order::by_time;
      merged.push_back(read_.contains({index_, port})
                           ? add_merger(part_beside(whole, "merge", results[port]), by_time,
                                        node().outputs[port], !traits)
                           : results[port][0]);
    }
    return merged;
  }

  PhysicalPlan& result_;
  const LogicalPlan& plan_;
  Graph& graph_;
  std::span<const size_t> workers_;
  const TakeScanner& take_scanner_;
  std::set<StreamRef> read_;
  std::set<size_t> final_limits_;
  std::vector<bool> feeds_a_table_;
  std::vector<bool> among_workers_;
  std::vector<bool> order_is_hidden_;
  std::vector<std::optional<TimeWait>> time_waits_;
  ptrdiff_t stdout_sinks_;

  size_t index_ = 0;  // The plan node that is being added.
  std::map<StreamRef, Streams> shards_;
  std::vector<TimedSources> timed_sources_;  // For each plan node so far.
  // Likewise: whether each of its copies has rows of a copy of a source that the others lack.
  std::vector<bool> is_apart_;
  WatermarkAligner aligner_;
};

}  // namespace

// Workers would change the order of an operator's rows, so they leave it whole if something
// downstream depends on that order.
std::vector<bool> partitioned_among_workers(const LogicalPlan& plan) {
  std::vector<bool> partitioned(plan.nodes.size());
  const std::vector<bool> order_matters = whose_order_matters(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    const OperatorTraits* traits = plan.nodes[index].traits();
    partitioned[index] = traits && traits->partitioning == Partitioning::by_key &&
                         !order_matters[index] &&
                         traits->order != OperatorTraits::Order::by_arrival;
  }
  return partitioned;
}

PhysicalPlan add_exchanges(LogicalPlan plan, std::span<const size_t> workers,
                           const TakeScanner& take_scanner) {
  PhysicalPlan result{std::move(plan), {}, {}, {}};
  result.graph.nodes = result.logical.node_names;
  result.graph.live = result.logical.live;
  ExchangePlanner planner(result, workers, take_scanner);
  for (size_t index = 0; index < result.logical.nodes.size(); ++index) planner.add(index);
  return result;
}

std::vector<bool> which_feed_a_table(const LogicalPlan& plan) {
  std::vector<bool> feeds(plan.nodes.size());
  for (size_t index = plan.nodes.size(); index-- > 0;) {
    const PlanNode& node = plan.nodes[index];
    if (node.traits() && node.traits()->awaits_table) feeds[node.inputs.back().producer] = true;
    for (const StreamRef input : node.inputs)
      feeds[input.producer] = feeds[input.producer] || feeds[index];
  }
  return feeds;
}

}  // namespace swell
