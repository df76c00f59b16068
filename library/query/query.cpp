#include "swell/query.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "data/spelling.hpp"
#include "data/suggestion.hpp"
#include "data/utf8.hpp"
#include "expr/parse/type_parser.hpp"
#include "format/bytes/characters.hpp"
#include "library/query/arrow_function.hpp"
#include "library/query/literal.hpp"
#include "library/query/run.hpp"
#include "plan/settings/strict_json.hpp"
#include "query/read/parameters.hpp"
#include "query/read/query.hpp"
#include "query/sql/script/script_document.hpp"
#include "source/caller_source.hpp"
#include "transport/core/module_loader.hpp"
#include "transport/core/secrets.hpp"

namespace swell {
namespace {

constexpr const char* script_label = "<sql>";

// `what` starts the message of whatever `step` throws.
auto or_refused(const std::string& what, const auto& step, const StartFolder& folder = {}) try {
  return step();
} catch (const std::exception& error) {
  throw QueryRefused(folder.removed_from(concealed(what + error.what())));
}

DataType type_spelt(const std::string& text) {
  const DataType type = expr::parse_type(expr::Origin("", text));
  if (type == TypeId::null) throw std::invalid_argument("null is no type to declare");
  return type;
}

bool awaits_columns(const LogicalPlan& plan) {
  return !plan.is_explained && std::ranges::any_of(plan.nodes, [](const PlanNode& node) {
    return node.source() && node.source()->learns_columns;
  });
}

[[noreturn]] void refuse_nodes(const LogicalPlan& plan, const std::filesystem::path& file,
                               std::vector<std::string> overrides, const StartFolder& folder) {
  SeveralNodes error(
      fmt::format("{}: it is placed on the nodes {}, and must run on one, in the caller's process",
                  file.string(), fmt::join(plan.node_names, ", ")));
  for (const PlanNode& node : plan.nodes) {
    if (!node.sink() || node.type != caller_type) continue;
    overrides.insert(overrides.end(),
                     {node.setting.path() + ".type=stdout", node.setting.path() + ".format=arrow"});
    error.has_rows = true;
  }
  error.overrides = std::move(overrides);
  error.awaits_columns = awaits_columns(plan);
  error.explain = [plan, folder] {
    return or_refused("", [&] { return folder.removed_from(explain_locally(plan)); }, folder);
  };
  throw std::move(error);
}

// A feed that waits for room then returns.
void close_tables(const decltype(Caller::tables)& tables) {
  for (const auto& [name, table] : tables) table->chunks.close();
}

void read_stream(Feed feed, ArrowOwned<ArrowArrayStream> stream) try {
  feed.push(&stream);
  feed.end();
} catch (const std::exception& error) {
  feed.fail(error.what());
}

}  // namespace

struct Query::Draft {
  Draft(std::filesystem::path path, std::optional<std::string> content)
      : file(std::move(path)), text(std::move(content)) {}
  ~Draft() { close_tables(caller->tables); }

  Document document() const {
    if (!text) return load_query(file, overrides, caller);
    if (file == script_label) return sql::script_document(file, *text, overrides, caller);
    return Document::of(file, parse_strict_json(*text), overrides).with(caller);
  }

  std::filesystem::path file;
  std::optional<std::string> text;  // In place of the file's.
  std::vector<std::string> overrides;
  std::shared_ptr<Caller> caller = std::make_shared<Caller>();
  std::vector<std::pair<Feed, ArrowOwned<ArrowArrayStream>>> streams;
  std::shared_ptr<FirstException> cause = std::make_shared<FirstException>();
  std::function<void()> on_signal;
  bool is_started = false;
};

Query::Query(std::filesystem::path file, std::optional<std::string> text)
    : draft_(std::make_unique<Draft>(std::move(file), std::move(text))) {}
Query::Query(Query&&) noexcept = default;
Query& Query::operator=(Query&&) noexcept = default;
Query::~Query() = default;

Query Query::sql(std::string script) {
  return std::move(Query(script_label, std::move(script)).set("name", "sql"));
}
Query Query::json(std::string query) {
  return std::move(Query("<json>", std::move(query)).set("name", "json"));
}
Query Query::file(std::filesystem::path path) { return Query(std::move(path), std::nullopt); }

Query& Query::set(const std::string& path, const std::string& value) {
  if (path.find('=') != path.npos)
    throw QueryRefused("expected a path such as runtime.wait, and found " + quote(path));
  draft_->overrides.push_back(path + "=" + value);
  return *this;
}

Query& Query::param(const std::string& name, const types::Value& value) {
  draft_->overrides.push_back(or_refused("the parameter " + quote(name) + ": ", [&] {
    return parameter_override(name, literal_of(value));
  }));
  return *this;
}

Query& Query::state(const std::filesystem::path& folder) {
  return set("runtime.checkpoint.path",
             or_refused("state: ", [&] { return Json(folder.string()).dump(); }));
}

Query& Query::table(const std::string& name, ArrowArrayStream* stream) {
  auto own = ArrowOwned<ArrowArrayStream>::taken_from(*stream);
  draft_->streams.emplace_back(feed(name, Extent::bounded), std::move(own));
  return *this;
}

Feed Query::feed(const std::string& name, Extent extent) {
  if (name.empty() || name.find('.') != name.npos || !is_utf8(name) ||
      expr::on_one_line(name) != name)
    throw QueryRefused(quote(name) + " cannot name a table, which has no dot or control character");
  for (const auto& [other, table] : draft_->caller->tables) {
    if (expr::lower(other) == expr::lower(name))
      throw QueryRefused("a second table " + quote(name));
  }
  return Feed(draft_->caller->tables[name] = std::make_shared<CallerTable>(extent == Extent::live));
}

Query& Query::function(const std::string& name, const std::vector<std::string>& parameter_types,
                       const std::string& result_type, Function function) {
  const auto noting = [cause = draft_->cause,
                       function = std::move(function)](std::vector<ArrowData> arguments) {
    try {
      return function(std::move(arguments));
    } catch (const std::exception&) {
      cause->note_current();
      throw;
    }
  };
  or_refused("the function " + quote(name) + ": ", [&] {
    if (!is_plain_name(name) || is_digit(name[0]))
      throw std::invalid_argument("a name has only letters, digits and _");
    if (parameter_types.empty())
      throw std::invalid_argument("it needs a parameter, to tell it how many rows there are");
    std::vector<DataType> parameters(parameter_types.size());
    std::ranges::transform(parameter_types, parameters.begin(), type_spelt);
    auto adapted = adapt_function(name, parameters, type_spelt(result_type), noting);
    if (!draft_->caller->functions.emplace(expr::lower(name), std::move(adapted)).second)
      throw std::invalid_argument("there is another of that name");
  });
  return *this;
}

Query& Query::on_signal(std::function<void()> check) {
  draft_->on_signal = std::move(check);
  return *this;
}

Result Query::start(const std::filesystem::path& module_folder) try {
  if (std::exchange(draft_->is_started, true))
    throw QueryRefused("a query can be started only once");
  static std::once_flag first;
  std::call_once(first, set_module_folder, module_folder);
  auto run = std::make_unique<Result::Run>();
  run->result = draft_->caller->result = std::make_shared<CallerResult>();
  draft_->caller->folder = run->folder.prefix();
  run->cause = draft_->cause;
  run->on_signal = draft_->on_signal;

  LogicalPlan plan = or_refused("", [this] { return read_and_warn(draft_->document()); });
  if (plan.node_names.size() > 1 && !plan.is_explained)
    refuse_nodes(plan, draft_->file, draft_->overrides, run->folder);
  run->has_rows = run->result->is_written && !plan.is_explained;
  run->has_checkpoints = plan.runtime.checkpoint.has_value();
  run->awaits_columns = awaits_columns(plan);
  run->has_live_tables = std::ranges::any_of(draft_->caller->tables, [](const auto& entry) {
    return entry.second->is_read && entry.second->live;
  });
  run->has_other_sinks = std::ranges::any_of(
      plan.nodes, [](const PlanNode& node) { return node.sink() && node.type != caller_type; });
  run->engine.emplace(std::move(plan), [tables = draft_->caller->tables, result = run->result] {
    close_tables(tables);
    result->batches.end();
  });
  draft_->caller = std::make_shared<Caller>();
  for (auto& [feed, stream] : draft_->streams) {
    if (feed.is_read()) run->table_readers.emplace_back(read_stream, feed, std::move(stream));
  }
  return Result(std::move(run));
} catch (...) {
  close_tables(draft_->caller->tables);
  throw;
}

}  // namespace swell
