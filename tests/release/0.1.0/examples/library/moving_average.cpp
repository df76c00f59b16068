// Prints the mean of each three neighbours among the squares from 0 to 25.

#include <iostream>

#include <swell/kernels.hpp>

int main() try {
  swell::KernelGraph graph;
  const auto squares = graph.queue<double>("squares", 64);
  const auto means = graph.queue<double>("means", 64);

  graph.sequential("square", {}, {squares}, [=, next = 0](swell::Activation& now) mutable {
    if (next > 5) return now.finish();
    if (auto got = now.reserve(squares.push())) {
      auto [out] = *got;
      out.push_back(next * next);
      ++next;
    }
  });
  graph.parallel("average", {squares}, {means}, [=](swell::Activation& now) {
    if (auto got = now.reserve(squares.peek(3, 1), means.push())) {
      auto [in, out] = *got;
      out.push_back((in[0] + in[1] + in[2]) / 3);
    }
  });
  graph.sequential("print", {means}, {}, [=](swell::Activation& now) {
    if (auto got = now.reserve(means.pop())) std::cout << std::get<0>(*got)[0] << '\n';
  });
  graph.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
