// Sorts pieces of an array, and then merges them in pairs, round a feedback queue.
#include <algorithm>
#include <bit>
#include <map>

#include <tbb/flow_graph.h>

#include "bench/kernels/stages.hpp"

namespace swell::bench {
namespace {

using Run = std::vector<uint32_t>;
using RunPair = std::pair<Run, Run>;

constexpr size_t run_length = 65'536;

[[gnu::noinline]] Run sorted(Run run) {
  std::ranges::sort(run);
  return run;
}

// Without a branch on the keys, since the last merges cannot be shared among workers.
[[gnu::noinline]] Run merged(const RunPair& pair) {
  const auto& [left, right] = pair;
  Run both(left.size() + right.size());
  auto a = left.begin();
  auto b = right.begin();
  auto out = both.begin();
  while (a != left.end() && b != right.end()) {
    const bool from_right = *b < *a;
    *out++ = std::min(*a, *b);
    a += !from_right;
    b += from_right;
  }
  std::copy(b, right.end(), std::copy(a, left.end(), out));
  return both;
}

// Holds a run until another of its length comes.
class Pairing {
 public:
  std::optional<RunPair> offer(Run run) {
    if (auto other = waiting_.extract(run.size()))
      return RunPair(std::move(other.mapped()), std::move(run));
    waiting_[run.size()] = std::move(run);
    return std::nullopt;
  }

 private:
  std::map<size_t, Run> waiting_;
};

class MergeSort final : public Workload {
 public:
  explicit MergeSort(size_t size) : runs_(std::bit_ceil(size + 1)), keys_(runs_ * run_length) {
    for (size_t i = 0; i < keys_.size(); ++i) keys_[i] = static_cast<uint32_t>(scramble(i));
  }

  Digest run_serial() const override {
    Digest digest;
    digest.add<uint32_t>(sorted(keys_));
    return digest;
  }

  Digest run_swell(const RunOptions& options) const override {
    KernelGraph graph;
    const auto fresh = graph.queue<Run>("sorted", in_flight);
    const auto pairs = graph.queue<RunPair>("pairs", runs_);
    const auto back = graph.queue<Run>("merged", runs_);
    const auto whole = graph.queue<Run>("whole", 1);
    add_source(graph, fresh, runs_, [this](size_t index) { return sorted_run(index); });
    graph.sequential("pair", {fresh, back}, {pairs, whole},
                     [=, this, pairing = Pairing()](Activation& now) mutable {
                       auto got = now.reserve(back.pop(), pairs.push(), whole.push());
                       if (!got) {
                         const auto other = now.reserve(fresh.pop(), pairs.push(), whole.push());
                         if (!other) return;
                         got.emplace(*other);
                       }
                       auto [in, to_merge, done] = *got;
                       if (in[0].size() == keys_.size()) return done.push_back(std::move(in[0]));
                       if (auto pair = pairing.offer(std::move(in[0])))
                         to_merge.push_back(std::move(*pair));
                     });
    graph.parallel("merge", {pairs}, {back}, [=](Activation& now) {
      if (auto got = now.reserve(pairs.pop(), back.push())) {
        auto [in, out] = *got;
        out.push_back(merged(in[0]));
      }
    });
    Digest digest;
    add_digest(graph, whole, digest);
    graph.run(options);
    return digest;
  }

  // A flow graph copies its messages, so they are pointers.
  Digest run_tbb() const override {
    namespace flow = tbb::flow;
    using SharedRun = std::shared_ptr<Run>;
    using SharedPair = std::shared_ptr<RunPair>;
    Digest digest;
    Pairing pairing;
    flow::graph graph;
    flow::function_node<size_t, SharedRun> sort(graph, flow::unlimited, [this](size_t index) {
      return std::make_shared<Run>(sorted_run(index));
    });
    flow::multifunction_node<SharedRun, std::tuple<SharedPair>> pair(
        graph, flow::serial, [&](const SharedRun& run, auto& outputs) {
          if (run->size() == keys_.size()) return digest.add<uint32_t>(*run);
          if (auto both = pairing.offer(std::move(*run)))
            std::get<0>(outputs).try_put(std::make_shared<RunPair>(std::move(*both)));
        });
    flow::function_node<SharedPair, SharedRun> merge(
        graph, flow::unlimited,
        [](const SharedPair& both) { return std::make_shared<Run>(merged(*both)); });
    flow::make_edge(sort, pair);
    flow::make_edge(flow::output_port<0>(pair), merge);
    flow::make_edge(merge, pair);
    for (size_t index = 0; index < runs_; ++index) sort.try_put(index);
    graph.wait_for_all();
    return digest;
  }

 private:
  Run sorted_run(size_t index) const {
    const auto keys = std::span(keys_).subspan(index * run_length, run_length);
    return sorted({keys.begin(), keys.end()});
  }

  size_t runs_;  // A power of two, so that every run finds its pair.
  Run keys_;
};

}  // namespace

std::unique_ptr<Workload> make_merge_sort(size_t size) { return std::make_unique<MergeSort>(size); }

}  // namespace swell::bench
