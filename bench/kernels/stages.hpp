// The ends and the plain steps of the workloads' graphs, for Swell and for oneTBB.
#pragma once

#include <tbb/parallel_pipeline.h>

#include "bench/kernels/workload.hpp"

namespace swell::bench {

// Gives make(0) to make(count - 1).
template <class T>
void add_source(KernelGraph& graph, const Queue<T>& to, size_t count, auto make) {
  graph.parallel("source", {}, {to}, [=](Activation& now) {
    if (now.ticket() >= count) return now.finish();
    if (auto got = now.reserve(to.push())) std::get<0>(*got).push_back(make(now.ticket()));
  });
}

template <class T>
void add_map(KernelGraph& graph, const char* name, const Queue<T>& from, const Queue<T>& to,
             auto function) {
  graph.parallel(name, {from}, {to}, [=](Activation& now) {
    if (auto got = now.reserve(from.pop(), to.push())) {
      auto [in, out] = *got;
      out.push_back(function(std::move(in[0])));
    }
  });
}

template <class T>
void add_digest(KernelGraph& graph, const Queue<std::vector<T>>& from, Digest& digest) {
  graph.sequential("digest", {from}, {}, [=, &digest](Activation& now) {
    if (auto got = now.reserve(from.pop())) digest.add<T>(std::get<0>(*got)[0]);
  });
}

template <class From>
auto in_order(const auto& function) {
  return tbb::make_filter<From, decltype(function(std::declval<From>()))>(
      tbb::filter_mode::serial_in_order, function);
}

template <class From>
auto in_parallel(const auto& function) {
  return tbb::make_filter<From, decltype(function(std::declval<From>()))>(
      tbb::filter_mode::parallel, function);
}

// Passes 0 to count - 1 through `steps`, which give vectors.
template <class T>
Digest run_pipeline(size_t count, const tbb::filter<size_t, std::vector<T>>& steps) {
  Digest digest;
  size_t next = 0;
  const auto numbers = tbb::make_filter<void, size_t>(tbb::filter_mode::serial_in_order,
                                                      [&](tbb::flow_control& control) {
                                                        if (next == count) control.stop();
                                                        return next++;
                                                      });
  const auto add = [&digest](const std::vector<T>& items) { digest.add<T>(items); };
  tbb::parallel_pipeline(in_flight, numbers & steps & in_order<std::vector<T>>(add));
  return digest;
}

}  // namespace swell::bench
