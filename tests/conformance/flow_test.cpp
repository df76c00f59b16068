// What every transport must do with frames.

#include "tests/conformance/ends.hpp"

namespace swell::conformance {
namespace {

struct TestLink {
  TestLink(Rig& on, const LinkOptions& options, uint32_t stream = 0)
      : rig(on),
        ends(on.connect(stream)),
        sender(std::move(ends.sender), stream, options),
        receiver(std::move(ends.receiver), stream, options) {}

  void run_until(const std::function<bool()>& done) {
    conformance::run_until(rig, {&sender, &receiver}, done);
  }

  void deliver(const std::deque<size_t>& lengths) {
    sender.lengths = lengths;
    run_until([&] { return receiver.lengths.size() == lengths.size(); });
    CHECK(receiver.lengths == lengths);
  }

  Rig& rig;
  LinkEnds ends;
  Sending sender;
  Receiving receiver;
};

TEST_CASE("frames of every size from empty to full arrive whole and in order") {
  const std::string name = GENERATE(from_range(all_transports()));
  CAPTURE(name);
  const auto rig = make_rig(name, {});
  std::deque<size_t> lengths;
  // From both ends at once, so that a short frame has every chance to overtake a long one.
  for (size_t length = 0; length <= full / 2; length += frame_alignment) {
    lengths.insert(lengths.end(), {full - length, length});
  }
  TestLink(*rig, {}).deliver(lengths);
}

TEST_CASE("any credits will do, down to one buffer") {
  const std::string name = GENERATE(from_range(all_transports()));
  const LinkOptions options = GENERATE(LinkOptions{1, 1, 1, 128}, LinkOptions{1, 10, 10, 1000},
                                       LinkOptions{7, 1, 2, 65536}, LinkOptions{200, 3, 200, 4096});
  CAPTURE(name, options.buffers, options.frame_bytes);
  const auto rig = make_rig(name, options);
  TestLink(*rig, options).deliver(std::deque<size_t>(600, body_capacity(options.frame_bytes)));
}

TEST_CASE("a sender whose credits are exhausted sends one frame for each release") {
  const std::string name = GENERATE(from_range(all_transports()));
  CAPTURE(name);
  const LinkOptions options{.buffers = 8};
  const auto rig = make_rig(name, options);
  TestLink link(*rig, options);
  link.receiver.hold = SIZE_MAX;
  link.sender.lengths.assign(100, full);
  for (size_t released = 0; released < 30; ++released) {
    link.run_until([&] { return link.receiver.held.size() == options.buffers; });
    link.sender.step();
    REQUIRE(link.sender.counters.frames.get() == options.buffers + released);
    link.receiver.release(options.buffers - 1);
  }
}

TEST_CASE("a slow receiver loses nothing") {
  const std::string name = GENERATE(from_range(all_transports()));
  CAPTURE(name);
  const auto rig = make_rig(name, {});
  TestLink link(*rig, {});
  link.receiver.hold = 50;
  link.sender.lengths.assign(450, full);
  for (size_t goal = 100; goal <= 400; goal += 100) {
    // The sender goes as far as it can while the receiver does nothing at all.
    while (link.sender.step()) {
    }
    link.run_until([&] { return link.receiver.lengths.size() >= goal; });
  }
  link.receiver.release(0);
  CHECK(link.receiver.lengths == std::deque<size_t>(450, full));
}

TEST_CASE("many streams flow side by side, past one that is not being read") {
  const std::string name = GENERATE(from_range(all_transports()));
  CAPTURE(name);
  const LinkOptions options{.buffers = 10, .every = 3};
  const auto rig = make_rig(name, options);
  std::deque<TestLink> links;
  std::vector<End*> ends;
  for (uint32_t stream = 0; stream < 16; ++stream) {
    TestLink& link = links.emplace_back(*rig, options, stream);
    link.sender.lengths.assign(50, 8 + 4000 * size_t{stream});
    ends.insert(ends.end(), {&link.sender, &link.receiver});
  }
  const auto finished = [&links] {
    return std::ranges::count_if(
        links, [](const TestLink& link) { return link.receiver.lengths.size() == 50; });
  };
  links[3].receiver.reading = false;
  run_until(*rig, ends, [&] { return finished() == 15; });
  CHECK(links[3].sender.counters.frames.get() <= options.buffers);
  links[3].receiver.reading = true;
  run_until(*rig, ends, [&] { return finished() == 16; });
}

TEST_CASE("links that carry one stream each go at their own pace") {
  const std::string name = GENERATE(from_range(all_transports()));
  const uint32_t buffers = GENERATE(1, 10);
  CAPTURE(name, buffers);
  const LinkOptions options{.buffers = buffers};
  const auto rig = make_rig(name, options);
  std::deque<TestLink> links;
  std::vector<End*> ends;
  for (size_t i = 0; i < 3; ++i) {
    TestLink& link = links.emplace_back(*rig, options);
    link.sender.lengths.assign(200, full);
    link.receiver.hold = std::min<size_t>(4 * i, buffers - 1);
    ends.insert(ends.end(), {&link.sender, &link.receiver});
  }
  const auto has = [](const TestLink& link) {
    return link.receiver.lengths.size() + link.receiver.held.size();
  };

  links[1].receiver.reading = false;
  run_until(*rig, ends, [&] { return has(links[0]) > buffers && has(links[2]) > buffers; });
  CHECK(links[1].sender.counters.frames.get() <= buffers);
  links[1].receiver.reading = true;
  run_until(*rig, ends, [&] { return std::ranges::count(links, 200, has) == 3; });
}

TEST_CASE("after traffic, a link that has nothing to do lets its threads sleep") {
  const std::string name = GENERATE(from_range(real_transports()));
  CAPTURE(name);
  const auto rig = make_rig(name, {});
  TestLink link(*rig, {});
  link.deliver(std::deque<size_t>(300, full));
  const auto asleep = [&link] {
    WakeSet wakes;
    return !link.sender.step() && !link.receiver.step() && link.sender.arm(wakes) &&
           link.receiver.arm(wakes) && !wakes.spin &&
           poll(wakes.descriptors.data(), wakes.descriptors.size(), 20) == 0;
  };
  int attempts = 0;
  while (attempts < 100 && !asleep()) ++attempts;
  CHECK(attempts < 100);
}

}  // namespace
}  // namespace swell::conformance
