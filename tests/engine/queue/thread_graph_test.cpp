#include "engine/queue/thread_graph.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "tests/catch.hpp"

namespace swell {
namespace {

using Found = std::map<size_t, std::set<size_t>>;

Found search(const ThreadGraph& graph, const std::vector<double>& slowness) {
  Found found;
  for (const auto& [thread, queues] : graph.bottlenecks(slowness)) {
    found[thread] = {queues.begin(), queues.end()};
  }
  return found;
}

// The paper's way: walks every path that goes on from `path`, which is a list of queues.
void walk(const ThreadGraph& graph, const std::vector<double>& slowness,
          std::vector<size_t> threads, const std::vector<size_t>& path, Found& found) {
  bool is_sink = true;
  for (size_t queue = 0; queue < graph.queues().size(); ++queue) {
    if (graph.queues()[queue].producer != threads.back()) continue;
    is_sink = false;
    std::vector longer = path;
    longer.push_back(queue);
    threads.push_back(graph.queues()[queue].consumer);
    walk(graph, slowness, threads, longer, found);
    threads.pop_back();
  }
  const auto slowness_of = [&](size_t thread) { return slowness[thread]; };
  const double worst = slowness[std::ranges::max(threads, {}, slowness_of)];
  for (size_t i = 0; is_sink && i < threads.size(); ++i) {
    if (slowness[threads[i]] < worst) continue;
    std::set<size_t>& queues = found[threads[i]];
    if (i > 0) queues.insert(path[i - 1]);
    if (i < path.size()) queues.insert(path[i]);
  }
}

TEST_CASE("the search finds what walking every path finds") {
  const unsigned seed = GENERATE(range(0U, 300U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const size_t threads = 2 + seed % 23;
  std::vector<QueueEnds> queues;
  std::vector<double> slowness;
  std::vector<size_t> sources;
  for (size_t thread = 0; thread < threads; ++thread) {
    slowness.push_back(static_cast<double>(random() % 8));
    const size_t inputs = thread == 0 ? 0 : random() % 4;
    if (inputs == 0) sources.push_back(thread);
    for (size_t i = 0; i < inputs; ++i) queues.push_back({random() % thread, thread});
  }
  const ThreadGraph graph(threads, queues);
  Found walked;
  for (const size_t source : sources) walk(graph, slowness, {source}, {}, walked);
  CHECK(search(graph, slowness) == walked);
}

TEST_CASE("a graph with 2^200 paths is no trouble") {
  std::vector<QueueEnds> queues(400);
  for (size_t i = 0; i < queues.size(); ++i) queues[i] = {i / 2, i / 2 + 1};
  std::vector<double> slowness(201);
  slowness[100] = 1;
  CHECK(search({201, queues}, slowness) == Found{{100, {198, 199, 200, 201}}});
}

TEST_CASE("the queue that closes a loop is on no path") {
  CHECK(search({4, {{3, 2}, {2, 1}, {1, 2}, {1, 0}}}, {0, 1, 0, 0}) == Found{{1, {1, 3}}});
  CHECK(search({3, {{0, 1}, {1, 2}, {2, 0}}}, {0, 0, 1}) == Found{{2, {1}}});
}

}  // namespace
}  // namespace swell
