#include <atomic>
#include <numeric>
#include <thread>

#include <swell/kernels.hpp>

#include "tests/catch.hpp"

namespace swell {
namespace {

using Numbers = std::vector<int>;

Numbers up_to(int end) {
  Numbers numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

RunOptions any_options() {
  const size_t workers = GENERATE(1, 2, 8);
  const int variant = GENERATE(0, 1, 2, 3);
  using enum RunOptions::Waiting;
  return {workers, std::array{blocking, blocking, backoff, nonblocking}[variant], variant != 1,
          variant != 2, variant != 3};
}

struct Rig : KernelGraph {
  Queue<int> give(const Numbers& numbers, size_t capacity = 8, const char* name = "given") {
    const auto output = queue<int>(name, capacity);
    parallel("give", {}, {output}, [=](Activation& now) {
      if (now.ticket() == numbers.size()) return now.finish();
      if (auto got = now.reserve(output.push())) std::get<0>(*got).push_back(numbers[now.ticket()]);
    });
    return output;
  }

  void collect(const Queue<int>& input, Numbers& numbers) {
    sequential("collect", {input}, {}, [=, &numbers](Activation& now) {
      if (auto got = now.reserve(input.pop())) numbers.push_back(std::get<0>(*got)[0]);
    });
  }

  // The body is given its activation, input and output.
  Numbers through(const Numbers& numbers, const RunOptions& options, auto body) {
    const auto input = give(numbers);
    const auto output = queue<int>("results", 8);
    parallel("work", {input}, {output}, [=](Activation& now) { body(now, input, output); });
    Numbers results;
    collect(output, results);
    run(options);
    return results;
  }
};

TEST_CASE("a parallel kernel keeps its order in each output, at any rates") {
  Rig rig;
  const auto input = rig.give(up_to(600));
  const auto copies = rig.queue<int>("copies", 9);
  const auto odd = rig.queue<int>("odd", 3);
  rig.parallel("work", {input}, {copies, odd}, [=](Activation& now) {
    if (auto got = now.reserve(input.pop(), copies.push(2), odd.push())) {
      auto [in, to_copies, to_odd] = *got;
      if (in[0] % 7 == 0) std::this_thread::yield();
      to_copies.assign(in[0] % 3, in[0]);
      if (in[0] % 2) to_odd.push_back(in[0]);
    }
  });
  std::array<Numbers, 2> found;
  std::array<Numbers, 2> expected;
  rig.collect(copies, found[0]);
  rig.collect(odd, found[1]);
  rig.run(any_options());
  for (const int n : up_to(600)) {
    expected[0].insert(expected[0].end(), n % 3, n);
    if (n % 2) expected[1].push_back(n);
  }
  CHECK(found == expected);
}

TEST_CASE("workers are in a parallel kernel at once") {
  const size_t workers = GENERATE(2, 4);
  std::atomic<size_t> inside = 0;
  const auto meet = [&](Activation& now, auto input, auto output) {
    if (auto got = now.reserve(input.pop(), output.push())) {
      for (++inside; inside < workers;) std::this_thread::yield();
      std::get<1>(*got).push_back(std::get<0>(*got)[0]);
    }
  };
  CHECK(Rig().through(up_to(20), {workers}, meet) == up_to(20));
}

TEST_CASE("a peek sees items that it leaves") {
  const auto sum = [](Activation& now, auto input, auto output) {
    if (auto got = now.reserve(input.peek(3, 2), output.push())) {
      auto [in, out] = *got;
      out.push_back(in[0] + in[1] + in[2]);
    }
  };
  CHECK(Rig().through(up_to(11), any_options(), sum) == Numbers{3, 9, 15, 21, 27});
}

TEST_CASE("a look sets a rate from the data") {
  const auto sum = [](Activation& now, auto input, auto output) {
    const int* length = now.look(input);
    if (!length) return;
    if (auto got = now.reserve(input.pop(1 + *length), output.push())) {
      auto [in, out] = *got;
      out.push_back(std::accumulate(in.begin() + 1, in.end(), 0));
    }
  };
  CHECK(Rig().through({2, 5, 6, 0, 3, 1, 1, 1}, any_options(), sum) == Numbers{11, 0, 3});
}

TEST_CASE("the last few items are taken, or the run fails") {
  const bool takes_rest = GENERATE(true, false);
  const auto count = [=](Activation& now, auto input, auto output) {
    if (auto got = now.reserve(takes_rest ? input.pop(4).or_rest() : input.pop(4), output.push()))
      std::get<1>(*got).push_back(static_cast<int>(std::get<0>(*got).size()));
  };
  const RunOptions options = any_options();
  if (takes_rest) {
    CHECK(Rig().through(up_to(10), options, count) == Numbers{4, 4, 2});
  } else {
    CHECK_THROWS_WITH(Rig().through(up_to(10), options, count), mentions("2 left in the queue"));
  }
}

TEST_CASE("a kernel merges two inputs that end at different times") {
  Rig rig;
  const auto left = rig.give({1, 4, 5, 8, 9, 10, 11}, 2, "left");
  const auto right = rig.give({0, 2, 3, 6, 7}, 2, "right");
  const auto both = rig.queue<int>("both", 1);
  rig.sequential("merge", {left, right}, {both}, [=](Activation& now) {
    const bool left_ended = now.has_ended(left);
    const bool right_ended = now.has_ended(right);
    const int* a = now.look(left);
    const int* b = now.look(right);
    if ((!a && !left_ended) || (!b && !right_ended) || (!a && !b)) return;
    if (auto got = now.reserve((a && (!b || *a < *b) ? left : right).pop(), both.push()))
      std::get<1>(*got).push_back(std::get<0>(*got)[0]);
  });
  Numbers found;
  rig.collect(both, found);
  rig.run(any_options());
  CHECK(found == up_to(12));
}

TEST_CASE("a cycle ends when it is empty and its input has ended") {
  Rig rig;
  const auto input = rig.give(up_to(50));
  const auto onward = rig.queue<int>("onward", 64);
  const auto back = rig.queue<int>("back", 64);
  const auto done = rig.queue<int>("done", 4);
  rig.sequential("enter", {input, back}, {onward}, [=](Activation& now) {
    for (const auto& from : {back, input}) {
      if (auto got = now.reserve(from.pop(), onward.push()))
        return std::get<1>(*got).push_back(std::get<0>(*got)[0]);
    }
  });
  rig.parallel("add", {onward}, {back, done}, [=](Activation& now) {
    if (auto got = now.reserve(onward.pop(), back.push(), done.push())) {
      auto [in, again, out] = *got;
      in[0] < 1000 ? again.push_back(in[0] + 100) : out.push_back(in[0] - 1000);
    }
  });
  Numbers found;
  rig.collect(done, found);
  rig.run(any_options());
  std::ranges::sort(found);
  CHECK(found == up_to(50));
}

TEST_CASE("an endless source ends with its reader, and items need only move") {
  KernelGraph graph;
  const auto boxes = graph.queue<std::unique_ptr<uint64_t>>("boxes", 4);
  graph.parallel("give", {}, {boxes}, [=](Activation& now) {
    if (auto got = now.reserve(boxes.push()))
      std::get<0>(*got).push_back(std::make_unique<uint64_t>(now.ticket()));
  });
  uint64_t sum = 0;
  graph.sequential("take", {boxes}, {}, [=, &sum](Activation& now) {
    if (now.ticket() == 100) return now.finish();
    if (auto got = now.reserve(boxes.pop())) sum += *std::get<0>(*got)[0];
  });
  graph.run(any_options());
  CHECK(sum == 4950);
}

TEST_CASE("a cycle ends with its reader") {
  KernelGraph graph;
  const auto last = graph.queue<int>("last", 2);
  const auto counts = graph.queue<int>("counts", 2);
  graph.sequential("count", {last}, {last, counts}, [=](Activation& now) {
    if (auto got = now.reserve(last.pop(now.ticket() > 0), last.push(), counts.push())) {
      auto [in, again, out] = *got;
      again = out = {in.empty() ? 0 : in[0] + 1};
    }
  });
  Numbers found;
  graph.sequential("take", {counts}, {}, [=, &found](Activation& now) {
    if (found.size() == 10) return now.finish();
    if (auto got = now.reserve(counts.pop())) found.push_back(std::get<0>(*got)[0]);
  });
  graph.run(any_options());
  CHECK(found == up_to(10));
}

TEST_CASE("nothing follows the activation that finishes") {
  const auto until = [](Activation& now, auto input, auto output) {
    if (auto got = now.reserve(output.push(), input.pop())) {
      auto [out, in] = *got;
      if (in[0] != 100) return out.push_back(in[0]);
      for (int i = 0; i < 20; ++i) std::this_thread::yield();
      now.finish();
    }
  };
  CHECK(Rig().through(up_to(200), any_options(), until) == up_to(100));
}

TEST_CASE("a kernel whose input has ended needs no room") {
  Rig rig;
  const auto input = rig.give({1});
  const auto output = rig.queue<int>("output", 4);
  rig.sequential("work", {input}, {output}, [=](Activation& now) {
    if (auto got = now.reserve(output.push(4), input.pop())) std::get<0>(*got) = {1};
  });
  size_t taken = 0;
  rig.sequential("take", {output}, {}, [=, &taken](Activation& now) {
    if (auto got = now.reserve(output.pop(4).or_rest())) taken += std::get<0>(*got).size();
  });
  rig.run(any_options());
  CHECK(taken == 1);
}

TEST_CASE("a deadlock names the queues at fault, and no other") {
  Rig rig;
  const auto input = rig.give(up_to(100));
  const auto few = rig.queue<int>("few", 2);
  const auto many = rig.queue<int>("many", 8);
  rig.parallel("fork", {input}, {few, many}, [=](Activation& now) {
    if (auto got = now.reserve(input.pop(), few.push(), many.push()))
      std::get<1>(*got) = std::get<2>(*got) = {0};
  });
  rig.sequential("join", {few, many}, {},
                 [=](Activation& now) { now.reserve(few.pop(), many.pop(5)); });
  try {
    rig.run(any_options());
    FAIL("it ran");
  } catch (const Deadlock& deadlock) {
    CHECK(deadlock.queues == std::vector<std::string>{"few", "many"});
    CHECK_THAT(deadlock.what(), mentions("'join' needs 5 from the queue 'many', which holds 2"));
  }
}

TEST_CASE("what a kernel throws is nested in the run's error") {
  const bool before_reserving = GENERATE(true, false);
  const auto fail = [=](Activation& now, auto input, auto output) {
    if (before_reserving && now.ticket() == 30) throw std::range_error("too far");
    if (now.reserve(input.pop(), output.push()) && now.ticket() == 30)
      throw std::range_error("too far");
  };
  try {
    Rig().through(up_to(100), any_options(), fail);
    FAIL("it ran");
  } catch (const KernelError& error) {
    CHECK_THAT(error.what(), mentions("kernel 'work': too far"));
    CHECK_THROWS_AS(std::rethrow_if_nested(error), std::range_error);
  }
}

TEST_CASE("a kernel that breaks a rule is told which") {
  const auto check = [](const char* message, auto body) {
    CHECK_THROWS_WITH(Rig().through(up_to(20), {2}, body), mentions(message));
  };
  check("neither tried", [](Activation&, auto, auto) {});
  check("capacity is 8", [](Activation& now, auto in, auto) { now.reserve(in.pop(9)); });
  check("one of its inputs", [](Activation& now, auto, auto out) { now.reserve(out.pop()); });
  check("twice", [](Activation& now, auto in, auto) { now.reserve(in.pop(), in.pop()); });
  check("pop more", [](Activation& now, auto in, auto) { now.reserve(in.peek(1, 2)); });
  check("after it had reserved", [](Activation& now, auto in, auto) {
    if (now.reserve(in.pop())) now.look(in);
  });
  check("having reserved 1", [](Activation& now, auto in, auto out) {
    if (auto got = now.reserve(in.pop(), out.push())) std::get<1>(*got) = {1, 2};
  });
}

TEST_CASE("a graph that is put together wrongly is refused") {
  Rig rig;
  CHECK_THROWS_AS(rig.queue<int>("none", 0), std::invalid_argument);
  rig.give({1});
  CHECK_THROWS_WITH(rig.run(), mentions("'given' is listed 1 times as an output and 0"));
  CHECK_THROWS_WITH(Rig().run({257}), mentions("limit of 256"));
}

TEST_CASE("only a small read-only buffer is copied") {
  const size_t size = GENERATE(10, 100'000);
  const ReadOnly<int> buffer(up_to(static_cast<int>(size)));
  const auto captured = [buffer] { return buffer.values(); };
  CHECK(std::ranges::equal(captured(), buffer.values()));
  CHECK((captured().data() == buffer.values().data()) == (size > 10));
}

}  // namespace
}  // namespace swell
