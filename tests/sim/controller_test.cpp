// Each rule of the queue controller, on graphs of up to 24 threads.
#include <fmt/format.h>

#include "tests/catch.hpp"
#include "tests/sim/queue_model.hpp"
#include "tests/sim/timeline.hpp"

namespace swell::sim {
namespace {

using namespace std::chrono_literals;

ControllerOptions plenty(const PowerTerms& terms = {}) {
  return {terms, {5us, 0us, 5us, 0us, 30us}, 64};
}

// A line in which only `slow` can keep up no more than a blocking queue allows.
QueueModel line_with(size_t threads, size_t slow, const ControllerOptions& options = plenty()) {
  QueueModel model(threads, QueueModel::line(threads), options);
  model.work_us[slow] = 20;
  return model;
}

TEST_CASE("the slowest thread tries its input, and then its output, and nothing else is tried") {
  const size_t threads = GENERATE(3, 8, 24);
  const size_t slow = GENERATE_COPY(range<size_t>(1, threads - 1));
  QueueModel model = line_with(threads, slow);
  CHECK(model.run(5) ==
        fmt::format("trial {0}; keep {0}, trial {1}; keep {1}; ; ", slow - 1, slow));
}

TEST_CASE("a source has only an output to try, and a sink only an input") {
  CHECK(line_with(24, 0).run(3) == "trial 0; keep 0; ");
  CHECK(line_with(24, 23).run(3) == "trial 22; keep 22; ");
}

TEST_CASE("it goes on to the thread that has become the slowest") {
  QueueModel model = line_with(24, 0);
  model.work_us[23] = 18;
  CHECK(model.run(4) == "trial 0; keep 0, trial 22; keep 22; ");
}

TEST_CASE("a slowest thread that has time to spare is left alone") {
  QueueModel model = line_with(24, 5);
  model.offered = 0.9 * model.throughput();
  CHECK(model.run(3) == "; ; ");
  SECTION("unless that time goes in being woken") {
    model.sleeps = 2000;
    CHECK(model.run(1) == "trial 4");
  }
}

TEST_CASE("coarse items are not worth a trial, nor is a thread that is stuck") {
  QueueModel model = line_with(24, 5);
  model.work_us[5] = GENERATE(200, 1e9);
  CHECK(model.run(3) == "; ; ");
}

TEST_CASE("a trial is kept only at the price in power that was set") {
  // It gives 25% more throughput, and the cores go from 1.24 to 2.
  const double price = GENERATE(2.4, 2.5);
  QueueModel model = line_with(2, 0, plenty({.percent_per_percent = price}));
  model.base_watts = 0;
  CHECK(model.run(2) == (price < 2.45 ? "trial 0; roll back 0" : "trial 0; keep 0"));
  CHECK(model.reason == "throughput +25% for power +61%");
}

TEST_CASE("a trial that gains nothing is rolled back, even if it is free") {
  QueueModel model = line_with(2, 0, plenty({.percent_per_percent = 1e6}));
  CHECK(model.run(1) == "trial 0");
  model.work_us[0] = 25;
  CHECK(model.run(1) == "roll back 0");
}

TEST_CASE("after a rollback the thread is left for the cooldown, and then tries its other queue") {
  QueueModel model = line_with(24, 5, plenty({.percent_per_percent = 0, .cooldown = 3s}));
  CHECK(model.run(10) ==
        "trial 4; roll back 4; ; ; trial 5; roll back 5; ; ; trial 4; roll back 4");
}

TEST_CASE("the thread at the other end does not retry a queue in its cooldown") {
  QueueModel model = line_with(2, 0, plenty({.percent_per_percent = 0}));
  CHECK(model.run(2) == "trial 0; roll back 0");
  std::swap(model.work_us[0], model.work_us[1]);
  CHECK(model.run(3) == "; ; ");
}

TEST_CASE("the cap") {
  QueueModel model = line_with(2, 0, plenty({.cap_watts = 110}));
  SECTION("fails a trial that breaks it") {
    model.base_watts = 108.5;
    CHECK(model.run(2) == "trial 0; roll back 0");
    CHECK_THAT(model.reason, mentions("110.5 W is over the cap of 110 W"));
  }
  SECTION("ends spinning that was kept, and allows no trial while it is broken") {
    CHECK(model.run(2) == "trial 0; keep 0");
    model.base_watts = 109;
    CHECK(model.run(3) == "rest 0; ; ");
  }
}

TEST_CASE("with no reading of the power, a trial fails and none is begun") {
  QueueModel model = line_with(2, 0, plenty({.cooldown = 0s}));
  CHECK(model.run(1) == "trial 0");
  model.power_readable = false;
  CHECK(model.run(3) == "roll back 0; ; ");
}

TEST_CASE("busy and spinning threads must fit the cores") {
  ControllerOptions options = plenty();
  options.cores = 12;  // 22 threads that are 44% busy and two that spin need 11.5.
  QueueModel model = line_with(24, 0, options);
  SECTION("before a trial") {
    std::fill(model.work_us.begin() + 1, model.work_us.end(), 3);
    CHECK(model.run(2) == "; ");
  }
  SECTION("and during one, which gives the others more to do") {
    CHECK(model.run(2) == "trial 0; roll back 0");
    CHECK_THAT(model.reason, mentions("need 13.9 cores, of 12.0"));
  }
}

TEST_CASE("a queue goes back to blocking when the idle time at both ends covers the cost") {
  QueueModel model = line_with(24, 0);
  REQUIRE(model.run(2) == "trial 0; keep 0");
  const bool producer_is_busy = GENERATE(true, false);
  model.work_us[0] = producer_is_busy ? 20 : 1;
  model.work_us[1] = producer_is_busy ? 1 : 15;  // Its output blocks, which makes that 20 too.
  model.offered = 41'000;
  CHECK(model.run(1).find("rest") == std::string::npos);
  model.offered = 37'000;
  CHECK(model.glance().empty());
  CHECK_THAT(model.run(1), mentions("rest 0"));
  CHECK(model.throughput() == 37'000);
  CHECK(model.run(2) == "; ");
}

TEST_CASE("a queue stops spinning when a thread at its end gets stuck") {
  QueueModel model = line_with(24, 23);
  REQUIRE(model.run(2) == "trial 22; keep 22");
  model.work_us[23] = 1e9;
  CHECK(model.run(3) == "rest 22; ; ");
}

TEST_CASE("a broken cap stops every queue at once") {
  QueueModel model = line_with(24, 5, plenty({.cap_watts = 150}));
  model.run(3);
  model.base_watts = 150;
  CHECK(model.run(1) == "rest 4, rest 5");
}

TEST_CASE("each path has a slowest thread of its own, and a loop is passed over") {
  // Two lines of 11 between one source and one sink, with a way back in the second.
  std::vector<QueueEnds> queues = QueueModel::line(24);
  queues[11] = {0, 12};
  queues.insert(queues.end(), {{11, 23}, {20, 15}});
  QueueModel model(24, queues, plenty({.percent_per_percent = 0}));
  model.work_us[5] = 25;
  model.work_us[20] = 19.5;
  CHECK(model.run(4) == "trial 4; roll back 4; trial 19; roll back 19");
  CHECK(model.run(12).find("24") == std::string::npos);
}

TEST_CASE("on any graph it ends no slower than it began, and at rest when the load goes") {
  const unsigned seed = GENERATE(range(0U, SWELL_SEEDS / 2U));
  CAPTURE(seed);
  Dice dice(seed);
  const size_t threads = dice.between(2, 24);
  std::vector<QueueEnds> queues = QueueModel::line(threads);
  for (size_t extra = dice.between(0, threads); extra > 0; --extra) {
    const size_t from = dice.between(0, threads - 1);
    queues.push_back({from, (from + dice.between(1, threads - 1)) % threads});
  }
  QueueModel model(threads, queues, plenty());
  for (double& work : model.work_us) work = static_cast<double>(dice.between(1, 30));
  QueueModel twin = model;
  const double before = model.throughput();
  CHECK(model.run(100) == twin.run(100));
  CHECK(model.throughput() >= before);
  model.offered = 10;
  model.glance();
  CHECK(std::ranges::count(model.spins, true) == 0);
}

}  // namespace
}  // namespace swell::sim
