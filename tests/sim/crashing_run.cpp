#include "tests/sim/crashing_run.hpp"

#include <csignal>
#include <deque>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/column_builder.hpp"
#include "format/json/json_writer.hpp"
#include "plan/bind/binder.hpp"
#include "plan/planner/planner.hpp"
#include "plan/registry/registry.hpp"
#include "plan/resume/resume.hpp"
#include "query/read/query.hpp"
#include "query/sql/script/script_document.hpp"
#include "tests/sim/disk.hpp"

namespace swell::sim {

namespace {

// What outlasts the nodes, and the fuse of their next crash.
struct World {
  explicit World(uint64_t seed) : dice(seed) {}

  // A step of a checkpoint, a commit or a recovery, at which the node may die.
  void step(NodeId node) {
    if (--fuse == 0) dead.insert(node);
    if (dead.contains(node)) throw std::system_error(EIO, std::generic_category());
  }

  Dice dice;
  std::map<std::string, std::vector<std::string>> ledgers;
  std::map<std::string, NodeId> sink_nodes;
  int64_t fuse = -1;
  std::set<NodeId> dead;
};

World* world = nullptr;

class ScriptedSource final : public Scanner {
 public:
  explicit ScriptedSource(const Setting& keys)
      : rows_(keys["rows"].signed_integer()),
        step_ms_(keys["step_ms"].signed_integer()),
        ends_(keys["ends"].boolean()),
        is_slow_(keys["slow"].is_true()) {}

  SourceDescription open() override {
    return {{{{"n", TypeId::int64},
              {"k", TypeId::int64},
              {"v", TypeId::int64},
              {"t", TypeId::timestamp},
              {"pad", TypeId::string}}}};
  }
  bool start_from(const std::string& position) override {
    return (next_ = std::stoll("0" + position)) > 0;
  }
  void save(StateWriter& out) override { out.position(std::to_string(next_), ""); }
  void stop() override { is_stopped_ = true; }

  Pulled pull(Instant now) override {
    if (next_ == rows_ && ends_) return EndReason::complete;
    if (is_stopped_) return EndReason::stopped;
    if (next_ == rows_) return Pending();
    if (now < resume_at_) return Pending{resume_at_};
    if (is_slow_ || world->dice.one_in(3))
      resume_at_ = now + Duration(world->dice.between(0, is_slow_ ? 3'000'000 : 500'000));
    const size_t rows = std::min<size_t>(rows_ - next_, world->dice.between(1, 6));
    const auto columns = arena_.allocate<Column>(5);
    const auto numbers = [&](auto of) {
      return build_column<int64_t>(Layout::int64, rows, arena_,
                                   [&](size_t i) { return std::optional<int64_t>(of(next_ + i)); });
    };
    columns[0] = numbers([](int64_t n) { return n; });
    columns[1] = numbers([](int64_t n) { return n * n / 3 % 7; });
    columns[2] = numbers([](int64_t n) { return n * 37 % 23; });
    columns[3] = numbers([this](int64_t n) { return n * step_ms_ * 1'000'000; });
    columns[4] = build_column<Text>(Layout::text, rows, arena_,
                                    [this](size_t) { return std::optional<Text>(pad_); });
    next_ += static_cast<int64_t>(rows);
    return arena_.seal(columns, Selection::all(rows));
  }

 private:
  int64_t rows_;
  int64_t step_ms_;
  bool ends_;
  bool is_slow_;
  int64_t next_ = 0;
  std::string pad_ = std::string(400, 'x');
  Instant resume_at_;
  bool is_stopped_ = false;
  Arena arena_;
};

// Its note has the lines that are not shown yet, and how many come before them.
class LedgerSink final : public Sink {
 public:
  explicit LedgerSink(std::string name) : name_(std::move(name)), shown_(world->ledgers[name_]) {}

  void bind(const Schema& schema) override { writer_ = make_json_writer(schema); }

  void recover(const std::string& note, const Staging& /*staging*/) override {
    is_staged_ = true;
    if (note.empty()) return;
    ByteReader in(note);
    for (auto place = in.get<uint64_t>(); in.remaining() > 0; ++place) {
      const std::string line = in.get_text();
      if (place >= shown_.size()) show(line);
    }
  }

  void write(const Batch& batch, Instant /*now*/) override {
    for (uint32_t i = 0; i < batch.size(); ++i) {
      std::string line;
      writer_->append(line, batch.columns, batch.rows[i]);
      is_staged_ ? static_cast<void>(waiting_.emplace_back(line, UINT64_MAX))
                 : shown_.push_back(line);
    }
  }

  Prepared prepare(uint64_t epoch) override {
    ByteWriter note;
    note.put(uint64_t{shown_.size()});
    for (auto& [line, due] : waiting_) {
      due = std::min(due, epoch);
      note.put_text(line);
    }
    return {note.text()};
  }

  void commit(uint64_t epoch) override {
    for (; !waiting_.empty() && waiting_.front().second <= epoch; waiting_.pop_front())
      show(waiting_.front().first);
  }

 private:
  void show(const std::string& line) {
    world->step(world->sink_nodes.at(name_));
    shown_.push_back(line);
  }

  std::string name_;
  std::vector<std::string>& shown_;
  std::unique_ptr<RowWriter> writer_;
  bool is_staged_ = false;
  std::deque<std::pair<std::string, uint64_t>> waiting_;
};

void register_kinds() {
  Keys keys;
  for (const char* name : {"rows", "step_ms", "ends", "slow"})
    keys.push_back({name, value::any(), ""});
  registry().sources.add(
      {"scripted", "", keys, [](const Setting& source, const NodeOptions&) {
         return LogicalSource{.make = [source] { return std::make_unique<ScriptedSource>(source); },
                              .live = !source["ends"].boolean()};
       }});
  registry().sinks.add(
      {"ledger", "", {input_key()}, [](const Setting& sink, bool) {
         return LogicalSink{
             .make = [name = sink.key()](bool) { return std::make_unique<LedgerSink>(name); },
             .blocks = true,
             .changes = WrittenChanges()};
       }});
}

Tables shown_tables() {
  Tables tables;
  for (const auto& [name, lines] : world->ledgers) {
    for (const std::string& line : lines) {
      Json row = Json::parse(line);
      const int64_t sign = row.value("_op", "") == "delete" ? -1 : 1;
      row.erase("_op");
      const int64_t copies = tables[name][row.dump()] += sign;
      if (copies < 0) ++tables[name]["a delete of a row that is not there"];
      if (copies == 0) tables[name].erase(row.dump());
    }
  }
  return tables;
}

// One start of the nodes.
struct Start {
  Start(const std::string& script, const std::vector<std::string>& overrides) {
    static const bool is_registered = (register_kinds(), true);
    ensure(is_registered, "the kinds are there");
    outline = read_query(sql::script_document("script.sql", script, overrides));
    settings = Settings::random(world->dice.between(0, 1 << 30), outline.node_names.size());
  }

  void plan(const Manifest* manifest) {
    Catalog catalog(outline);
    for (NodeId node = 0; node < settings.nodes.size(); ++node) {
      NodeOptions& options = settings.nodes[node];
      options.state_limit = size_t{256} << 10;
      catalog.add({node, options.schedule == Schedule::dynamic ? options.workers.value() : 1});
    }
    for (const PlanNode& node : outline.nodes) {
      if (!node.source()) continue;
      const auto& scanner = scanners[node.id] = node.source()->make();
      if (manifest) scanner->start_from(saved_position(outline, node, *manifest));
      catalog.add(node, scanner->open().schema);
    }
    const LogicalPlan whole = completed(outline, catalog);
    physical = plan_physically(
        bind_plan(whole, catalog), catalog,
        [this](const StableId& id, SourceShare) { return std::move(scanners.at(id)); });
    if (manifest) resume_from(*manifest, physical, [](size_t) { return true; });
    for (const PlanNode& node : physical.logical.nodes) {
      if (node.sink()) world->sink_nodes[node.name] = node.placement[0];
    }
  }

  LogicalPlan outline;
  Settings settings;
  std::map<StableId, std::unique_ptr<Scanner>> scanners;
  PhysicalPlan physical;
};

class Campaign {
 public:
  Campaign(const std::string& script, uint64_t seed, Sabotage sabotage)
      : script_(script), sabotage_(sabotage), world_(seed) {
    world = &world_;
    for (int i = 0; i < 4; ++i) disks_.emplace_back(sabotage != Sabotage::skip_syncs);
  }

  CrashingRun run() && try {
    for (size_t crashes = dice_.between(1, 5); crashes > 0; --crashes) {
      run_once(true);
      for (Disk& disk : disks_) {
        if (!dice_.one_in(3)) disk.lose_power(dice_);
      }
    }
    run_once(false);
    result_.shown = shown_tables();

    return result_;
  } catch (const std::exception& error) {
    return {.trouble = error.what()};
  }

 private:
  std::string any_nodes() {
    return dice_.pick<const char*>({"null", R"(["a"])", R"(["a", "b"])", R"(["c", "b", "a"])"});
  }

  void run_once(bool crashes) {
    if (!has_own_disks_) parallel_ = any_nodes();
    Start start(script_, {"runtime.checkpoint.path=state", "runtime.parallel=" + parallel_});
    world_.dead.clear();
    const bool has_fuse = crashes && !dice_.one_in(3);
    world_.fuse = has_fuse ? static_cast<int64_t>(dice_.between(1, dice_.pick({10, 60, 400}))) : -1;

    std::vector<std::unique_ptr<Storage>> mounts;
    Checkpointing saving{{}, {}, Duration(dice_.pick({1'000, 300'000, 2'000'000})), sabotage_};
    for (NodeId node = 0; node < start.settings.nodes.size(); ++node) {
      mounts.push_back(disks_[has_own_disks_ ? node : 0].mount([node] { world->step(node); }));
      saving.storages.push_back(mounts.back().get());
    }
    try {
      saving.manifest = begin_run(*mounts[0], ++runs_);
      for (const auto& mount : mounts) remove_leftovers(*mount, saving.manifest);
    } catch (const std::system_error&) {
      return;
    }
    result_.resumes += saving.manifest.number > 0 ? 1 : 0;
    start.plan(&saving.manifest);
    start.settings.checkpointing = saving;
    start.settings.is_dead = [](NodeId node) { return world->dead.contains(node); };
    Cluster cluster(start.physical.graph, start.settings, dice_.between(0, 1 << 30));
    crashes ? run_to_crash(cluster, mounts.size(), has_fuse)
            : run_to_end(cluster, start.outline.live);
  }

  // The other nodes go on for a while, and may yet complete a checkpoint. Some runs are stopped
  // first.
  void run_to_crash(Cluster& cluster, size_t nodes, bool has_fuse) {
    const auto any_node = [&] { return static_cast<NodeId>(dice_.between(0, nodes - 1)); };
    if (dice_.one_in(4)) {
      cluster.settle(dice_.between(0, 1500));
      if (world_.dead.empty()) cluster.signal(any_node(), SIGTERM);
    }
    if (!has_fuse) {
      cluster.settle(dice_.between(0, dice_.pick({200, 3000})));
      world_.dead.insert(any_node());
    }
    while (world_.dead.empty() && !cluster.settle(20)) continue;
    cluster.settle(dice_.between(0, 300));
  }

  // A live query must show all that it has read without being stopped.
  static void run_to_end(Cluster& cluster, bool is_live) {
    if (!cluster.settle(5'000'000)) throw std::runtime_error("it never falls quiet");
    const Tables before = shown_tables();
    if (is_live) cluster.signal(0, SIGTERM);
    cluster.settle();
    if (shown_tables() != before) throw std::runtime_error("the stop gave more rows");
    if (!cluster.outcomes()) throw std::runtime_error("a deadlock");
    if (const auto failure = cluster.outcomes().value()[0].failure)
      throw std::runtime_error(failure->message);
  }

  const std::string& script_;
  Sabotage sabotage_;
  World world_;
  Dice& dice_ = world_.dice;
  std::deque<Disk> disks_;
  bool has_own_disks_ = dice_.one_in(3);
  std::string parallel_ = any_nodes();
  uint64_t runs_ = 0;
  CrashingRun result_;
};

}  // namespace

CrashingRun run_with_crashes(const std::string& script, uint64_t seed, Sabotage sabotage) {
  return Campaign(script, seed, sabotage).run();
}

Tables run_without_checkpoints(const std::string& script) {
  World own(0);
  world = &own;
  Start start(script, {});
  start.plan(nullptr);
  Cluster(start.physical.graph, start.settings, 0).settle();
  return shown_tables();
}

}  // namespace swell::sim
