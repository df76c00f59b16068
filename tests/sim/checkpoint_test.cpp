// Whenever nodes crash, the output is that of a run with no crash.

#include <fmt/format.h>

#include "tests/catch.hpp"
#include "tests/sim/crashing_run.hpp"

namespace swell::sim {

namespace {

std::string scripted(const char* name, int rows, int step_ms, const char* more) {
  return fmt::format(
      "CREATE TABLE {} WITH (type = 'scripted', rows = {}, step_ms = {}, time.column = 't', "
      "time.delay = '0s', {});",
      name, rows, step_ms, more);
}

std::string into_ledger(const char* name, const char* select, const char* more = "") {
  return fmt::format("CREATE TABLE {0} WITH (type = 'ledger'{2}); INSERT INTO {0} {1};", name,
                     select, more);
}

const std::map<std::string, std::string>& crash_scripts() {
  constexpr const char* on_a = ", node = 'a'";
  static const std::map<std::string, std::string> scripts{
      {"a diamond",
       scripted("s", 60, 100, "ends = true, node = 'b'") +
           into_ledger("pairs",
                       "SELECT x.n, y.n AS m FROM (FROM s WHERE v > 5) x LEFT JOIN (FROM s WHERE v "
                       "< 15) y ON x.k = y.k AND y.t BETWEEN x.t AND x.t + INTERVAL '1' SECOND",
                       on_a) +
           into_ledger("sums",
                       "SELECT window_start, k, sum(v) FROM HOP(s, t, INTERVAL '1' SECOND, "
                       "INTERVAL '3' SECOND) GROUP BY ALL")},
      {"a paused join",
       scripted("fast", 160, 1000, "ends = true") +
           scripted("slow", 40, 4000, "ends = true, slow = true, node = 'a'") +
           into_ledger("pairs",
                       "SELECT f.n, length(f.pad || s.pad) FROM fast f JOIN slow s ON f.k = s.k "
                       "AND s.t BETWEEN f.t AND f.t + INTERVAL '9' SECOND")},
      {"an input that ends and one that falls quiet",
       scripted("brief", 9, 100, "ends = true, node = 'b'") +
           scripted("quiet", 20, 300, "ends = false") +
           scripted("busy", 60, 100, "ends = false, slow = true") +
           into_ledger("counts",
                       "SELECT window_start, k, count(*) FROM TUMBLE((FROM brief UNION ALL FROM "
                       "quiet UNION ALL FROM busy), t, INTERVAL '1' SECOND) GROUP BY ALL",
                       on_a) +
           into_ledger("known", "SELECT busy.n, brief.n AS m FROM busy JOIN brief USING (k)") +
           into_ledger("copied", "SELECT n FROM brief")},
      {"sessions and frames",
       scripted("s", 70, 100, "ends = true") +
           into_ledger("visits",
                       "SELECT window_start, k, count(*) FROM SESSION(TABLE s PARTITION BY k, "
                       "DESCRIPTOR(t), INTERVAL '1' SECOND) GROUP BY ALL") +
           into_ledger("totals",
                       "SELECT n, sum(v) OVER (PARTITION BY k ORDER BY t ROWS 3 PRECEDING) FROM s",
                       on_a) +
           into_ledger("whole", "SELECT count(*), sum(v) FROM s")},
      {"changing results",
       scripted("s", 60, 100, "ends = false, node = 'b'") +
           "CREATE VIEW sums AS SELECT k, sum(v) AS total FROM s GROUP BY k;" +
           into_ledger("spread", "SELECT total % 3, count(*), min(total) FROM sums GROUP BY ALL",
                       on_a) +
           into_ledger("best", "SELECT k, total FROM sums ORDER BY total DESC, k LIMIT 2") +
           into_ledger(
               "alike",
               "SELECT x.k, y.k AS other FROM sums x LEFT JOIN sums y ON x.total % 4 = y.k")},
  };
  return scripts;
}

}  // namespace

TEST_CASE("crashes at any step of a checkpoint, a commit or a recovery change no output") {
  const auto& [name, script] = *std::next(crash_scripts().begin(), GENERATE(range(0, 5)));
  const Tables expected = run_without_checkpoints(script);
  for (const auto& [sink, rows] : expected) REQUIRE(!rows.empty());
  const char* asked = std::getenv("SWELL_CRASH_SEEDS");
  const uint64_t seeds = asked ? std::stoull(asked) : 2 * SWELL_SEEDS;
  size_t resumes = 0;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    INFO(name + ", with the seed " + std::to_string(seed));
    const CrashingRun run = run_with_crashes(script, seed);
    INFO(run.trouble);
    REQUIRE(run.trouble.empty());
    REQUIRE(run.shown == expected);
    resumes += run.resumes;
  }
  CHECK(resumes >= seeds);
}

TEST_CASE("the simulation notices a broken protocol") {
  const Sabotage sabotage =
      GENERATE(Sabotage::commit_before_manifest, Sabotage::stale_share, Sabotage::skip_syncs);
  CAPTURE(sabotage);
  const std::string& script = crash_scripts().at("a diamond");
  const Tables expected = run_without_checkpoints(script);
  int noticed = 0;
  for (uint64_t seed = 0; seed < 20; ++seed)
    noticed += run_with_crashes(script, seed, sabotage).shown != expected ? 1 : 0;
  CHECK(noticed >= 3);
}

}  // namespace swell::sim
