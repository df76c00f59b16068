#include "engine/queue/energy_meter.hpp"

#include <string>

#include "tests/catch.hpp"
#include "tests/sink/scratch_folder.hpp"

namespace swell {
namespace {

struct Powercap {
  void add(const std::string& zone, const std::string& name, uint64_t microjoules) const {
    std::filesystem::create_directory(folder / zone);
    folder.write(zone + "/name", name + "\n");
    folder.write(zone + "/max_energy_range_uj", "10000000\n");
    set(zone, microjoules);
  }
  void set(const std::string& zone, uint64_t microjoules) const {
    folder.write(zone + "/energy_uj", std::to_string(microjoules) + "\n");
  }

  ScratchFolder folder;
};

TEST_CASE_METHOD(Powercap, "RAPL sums the packages, each once, through a wrap") {
  add("intel-rapl:0", "package-0", 9'000'000);
  add("intel-rapl:1", "package-1", 0);
  for (const auto& [zone, name] : {std::pair("intel-rapl:0:0", "core"),
                                   {"intel-rapl:2", "psys"},
                                   {"intel-rapl-mmio:0", "package-0"}}) {
    add(zone, name, 0);
  }
  EnergyMeter meter(folder / "");
  CHECK(meter.source() == std::string("rapl"));
  for (const char* zone : {"intel-rapl:1", "intel-rapl:0:0", "intel-rapl:2", "intel-rapl-mmio:0"}) {
    set(zone, 2'000'000);
  }
  CHECK(meter.read() == 2);
  set("intel-rapl:0", 500'000);
  CHECK(meter.read() == 3.5);
}

TEST_CASE_METHOD(Powercap, "a counter that fails for a while loses nothing") {
  add("intel-rapl:0", "package-0", 0);
  add("intel-rapl:1", "package-1", 0);
  EnergyMeter meter(folder / "");
  set("intel-rapl:0", 1'000'000);
  folder.write("intel-rapl:1/energy_uj", GENERATE("", "n/a", "-5"));
  CHECK(meter.read() == std::nullopt);
  set("intel-rapl:1", 2'000'000);
  CHECK(meter.read() == 3);
}

TEST_CASE_METHOD(Powercap, "unless every package can be read, the measure is CPU time") {
  SECTION("there is none") {}
  SECTION("one cannot be read") {
    add("intel-rapl:0", "package-0", 0);
    add("intel-rapl:1", "package-1", 0);
    std::filesystem::remove(folder / "intel-rapl:1" / GENERATE("energy_uj", "max_energy_range_uj"));
  }
  EnergyMeter meter(folder / "");
  CHECK(meter.source() == std::string("cpu-time"));
  CHECK(meter.read() > 0);
}

}  // namespace
}  // namespace swell
