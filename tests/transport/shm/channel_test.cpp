#include "transport/shm/channel.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <functional>
#include <thread>

#include "tests/catch.hpp"
#include "transport/shm/parcel.hpp"

namespace swell::shm {
namespace {

constexpr size_t generation = size_t{64} << 10;  // Whole pages, on any machine.

std::vector<std::byte> message(size_t number, size_t length) {
  std::vector<std::byte> bytes(length);
  for (size_t i = 0; i < length; ++i) bytes[i] = static_cast<std::byte>(i % 251 + number * 7);
  return bytes;
}

// It gives exactly messages of these lengths, and then its end.
bool gives(Receiver receiver, const std::vector<size_t>& lengths) {
  bool intact = true;
  for (size_t i = 0; i < lengths.size(); ++i) {
    const auto received = receiver.receive();
    intact = intact && received && std::ranges::equal(*received, message(i, lengths[i]));
  }
  return !receiver.receive() && intact;
}

void send_all(Sender& sender, const std::vector<size_t>& lengths) {
  for (size_t i = 0; i < lengths.size(); ++i) sender.send(message(i, lengths[i]));
}

class Process {
 public:
  explicit Process(const std::function<bool()>& body) : pid_(fork()) {
    if (pid_ == 0) _exit(body() ? 0 : 1);
  }
  bool succeeded() const {
    int status = 0;
    return waitpid(pid_, &status, 0) == pid_ && status == 0;
  }

 private:
  pid_t pid_;
};

TEST_CASE("messages of any size reach every thread and process, even at the least cap") {
  const Publishing publishing = GENERATE(Publishing::eager, Publishing::lazy);
  const size_t generations = GENERATE(2, 1000);
  std::vector<size_t> lengths{0, 1, 0, 20 * generation, 7, 0};
  for (size_t length = generation - 40; length < generation + 9; ++length)
    lengths.push_back(length);
  for (size_t i = 0; i < 3000; ++i) lengths.push_back(i * i % 700);

  Sender sender({generation, generations * generation, generation}, publishing);
  Descriptor setup = sender.add_receiver();
  const Process process([&] { return gives(Receiver(std::move(setup)), lengths); });
  setup = {};
  std::array<bool, 3> intact{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(intact.size());
    for (bool& each : intact) {
      threads.emplace_back([&each, &lengths, receiver = Receiver(sender.add_receiver())]() mutable {
        each = gives(std::move(receiver), lengths);
      });
    }
    send_all(sender, lengths);
    sender.close();
  }
  CHECK(intact == std::array{true, true, true});
  CHECK(process.succeeded());
}

TEST_CASE("a receiver that lags by 100 generations reads it all, and the memory comes back") {
  Sender sender({.generation = generation, .spare = generation});
  Receiver prompt(sender.add_receiver());
  Receiver late(sender.add_receiver());
  const size_t messages = 100 * generation / 1000;
  for (size_t i = 0; i < messages; ++i) {
    sender.send(message(i, 1000));
    REQUIRE(std::ranges::equal(prompt.receive().value(), message(i, 1000)));
  }
  sender.trim();
  CHECK(sender.resident_bytes() >= 100 * generation);
  for (size_t i = 0; i < messages; ++i) {
    REQUIRE(std::ranges::equal(late.receive().value(), message(i, 1000)));
  }
  SECTION("on request") { sender.trim(); }
  SECTION("as the sender goes on") { sender.send(message(0, generation - 100)); }
  CHECK(sender.resident_bytes() <= 3 * generation);
}

TEST_CASE("receivers that keep up make it reuse two generations") {
  Sender sender({.generation = generation});
  Receiver receiver(sender.add_receiver());
  for (int i = 0; i < 1000; ++i) {
    sender.send(message(0, 1000));
    receiver.receive();
  }
  CHECK(sender.resident_bytes() <= 2 * generation);
}

TEST_CASE("lazy publishing waits for a page, or a flush") {
  Sender sender({}, Publishing::lazy);
  Reader reader(sender.add_receiver());
  for (int i = 0; i < 4; ++i) sender.send(message(0, 1000));
  CHECK_FALSE(reader.has_record());
  sender.send(message(0, 1000));
  sender.send(message(0, 1));
  for (int i = 0; i < 5; ++i) CHECK(reader.read());
  CHECK_FALSE(reader.has_record());
  sender.flush();
  CHECK(reader.read().value().bytes.size() == 1);
}

TEST_CASE("a receiver that joins later starts at the next message") {
  Sender sender({.generation = generation});
  send_all(sender, {3 * generation, 5});
  Receiver receiver(sender.add_receiver());
  send_all(sender, {9, generation});
  sender.close();
  const bool intact = gives(std::move(receiver), {9, generation});
  CHECK(intact);
  CHECK_THROWS_AS(sender.send({}), std::logic_error);
}

TEST_CASE("a record's lease keeps its pages, even when its reader has gone") {
  Writer writer({generation, 2 * generation});
  const auto fill = [&writer] {
    return writer.append(writer.max_record_bytes(), RecordHeader::Kind::last).has_value();
  };
  std::optional<Reader> reader(writer.add_reader().second);
  REQUIRE((fill() && fill()));
  writer.publish();
  std::optional<Record> held = reader->read();
  reader->read();
  reader.reset();
  WakeSet wakes;
  CHECK((!fill() && writer.arm(wakes)));
  held.reset();
  CHECK(poll(wakes.descriptors.data(), 1, 0) == 1);
  CHECK(fill());
}

TEST_CASE("dropping a forked copy of a receiver leaves the real one as it was") {
  Sender sender({.generation = generation});
  std::optional<Receiver> receiver(sender.add_receiver());
  const Process process([&] {
    receiver.reset();
    return true;
  });
  REQUIRE(process.succeeded());
  const std::vector<size_t> lengths(100, 1000);
  send_all(sender, lengths);
  sender.close();
  CHECK(gives(std::move(*receiver), lengths));
}

TEST_CASE("receivers that come and go do not pile up") {
  Sender sender;
  for (int i = 0; i < 10; ++i) sender.add_receiver();
  CHECK(sender.receivers() == 1);
}

TEST_CASE("a receiver that is killed pins nothing, even if the sender is waiting for it") {
  Sender sender({generation, 4 * generation, 0});
  Descriptor setup = sender.add_receiver();
  const Process process([&] {
    Receiver receiver(std::move(setup));
    return receiver.receive() && raise(SIGKILL) == 0;
  });
  setup = {};
  send_all(sender, std::vector<size_t>(100, generation / 2));
  CHECK_FALSE(process.succeeded());
  CHECK(sender.receivers() == 0);
  CHECK(sender.resident_bytes() <= 2 * generation);
}

TEST_CASE("a sender that dies in the middle of a message publishes nothing torn") {
  std::optional<Sender> sender(Sizes{.generation = generation});
  Receiver receiver(sender->add_receiver());
  // Copying it faults part of the way through: in its first record, or in a later one.
  const size_t readable = GENERATE(generation / 4, 3 * generation);
  const Process process([&] {
    std::signal(SIGSEGV, [](int) { raise(SIGKILL); });
    void* bytes = mmap(nullptr, 2 * readable, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(bytes, readable, PROT_READ);
    sender->send(message(0, 10));
    sender->send({static_cast<std::byte*>(bytes), 2 * readable + generation / 4});
    return true;
  });
  sender.reset();
  CHECK(std::ranges::equal(receiver.receive().value(), message(0, 10)));
  CHECK_THROWS_AS(receiver.receive(), ConnectionLost);
  CHECK_FALSE(process.succeeded());
}

TEST_CASE("a receiver can neither write the memory nor resize it") {
  Sender sender;
  ReaderSetup setup;
  const auto given =
      receive_parcel(sender.add_receiver(), std::as_writable_bytes(std::span(&setup, 1)), 2)
          .value();
  CHECK(mmap(nullptr, 1, PROT_WRITE, MAP_SHARED, given[0].get(), 0) == MAP_FAILED);
  const Mapping view(given[0], Sizes().cap, Mapping::Access::read);
  CHECK(mprotect(view.bytes().data(), 1, PROT_WRITE) != 0);
  for (const Descriptor& memory : given) CHECK(ftruncate(memory.get(), 0) != 0);
}

TEST_CASE("a reader checks every kind, length and slot") {
  using Kind = RecordHeader::Kind;
  const auto [spoiled, words] = GENERATE(table<RecordHeader, std::string>({
      {{Kind::last, UINT32_MAX}, "a length of"},
      {{Kind::last, static_cast<uint32_t>(generation)}, "a length of"},
      {{Kind{9}, 8}, "a record of kind 9"},
      {{Kind::link, 2}, "a link to slot 2 of 2"},
      {{Kind::link, 0}, "a record of kind 3"},
  }));
  Writer writer({generation, 2 * generation});
  Reader reader(writer.add_reader().second);
  std::memcpy(writer.append(8, Kind::last)->data() - sizeof spoiled, &spoiled, sizeof spoiled);
  writer.publish();
  CHECK_THROWS_WITH(reader.read(), mentions(words));
}

TEST_CASE("memory that could shrink under a reader is refused") {
  const Descriptor unsealed(memfd_create("test", 0));
  REQUIRE(ftruncate(unsealed.get(), 4096) == 0);
  CHECK_THROWS_AS(Mapping(unsealed, 4096, Mapping::Access::read), Malformed);
  CHECK_THROWS_AS(Mapping(make_memory(4096), 8192, Mapping::Access::read), Malformed);
}

TEST_CASE("sizes that cannot work are refused") {
  CHECK_THROWS_WITH(Sender({.generation = generation, .cap = generation}), mentions("from 2 to"));
  CHECK_THROWS_AS(Sender({.generation = 0}), std::invalid_argument);
}

}  // namespace
}  // namespace swell::shm
