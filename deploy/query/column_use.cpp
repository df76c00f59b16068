#include "deploy/query/column_use.hpp"

#include <map>
#include <set>

#include "expr/parse/parser.hpp"

namespace swell {
namespace {

// What a part does with the columns that come to it.
struct Use {
  std::set<std::string> names;  // In lower case.
  bool all = false;
  bool passes_others = true;  // To its first output. Any others, such as `late`, get them anyway.

  void add_name(const std::string& name) {
    const std::string lower = expr::lower(name);
    names.insert(lower);
    if (lower.starts_with("left.") || lower.starts_with("right."))
      names.insert(lower.substr(lower.find('.') + 1));
  }

  // False if one is `*`, or that of a side.
  bool add_expressions(const Setting& setting) {
    bool named = true;
    for (const std::string& text : setting.texts()) {
      if (const std::string item = expr::lower(text); item == "left.*" || item == "right.*")
        return false;
      const expr::Origin origin(setting.key(), text);
      const auto syntax = expr::parse_select_item(origin).expression;
      if (syntax)
        for_each_column(*syntax, [this](const expr::Syntax& column) { add_name(column.name); });
      named = named && syntax;
    }
    return named;
  }
};

Use use_by(const PartSpec& spec) {
  const Setting& part = spec.setting;
  const std::string& type = spec.facts.type;
  if (spec.facts.is_custom) return {{}, !spec.inputs.empty()};
  if (spec.facts.is_sink) return {{"seq", "value", "created"}, type != "measure"};
  Use use;
  for (const Setting& names : {part["group_by"], part["by"], part["time"]["column"]}) {
    for (const std::string& name : names.texts()) use.add_name(name);
  }
  for (const Setting& expression : {part["where"], part["on"], part["time"]["expression"]})
    use.add_expressions(expression);
  if (type == "route") {
    for (const Setting& route : part["routes"].items()) use.add_expressions(route["where"]);
  }
  const bool selects = use.add_expressions(part["select"]) && part["select"];
  use.passes_others = type != "aggregate" && (type == "nearby" || !selects);
  // Where columns of two sides meet, they may be renamed.
  use.all = use.passes_others && part["on"];
  return use;
}

}  // namespace

void find_column_use(std::vector<PartSpec>& specs) {
  std::vector<Use> uses;
  std::multimap<std::string, size_t> readers;
  for (const PartSpec& spec : specs) {
    for (const Setting& input : spec.inputs) readers.emplace(input.text(), uses.size());
    uses.push_back(use_by(spec));
  }
  for (size_t source = 0; source < specs.size() && specs[source].inputs.empty(); ++source) {
    Use use;
    std::set<size_t> reached{source};
    for (std::vector<size_t> next{source}; !next.empty() && !use.all;) {
      const size_t part = next.back();
      next.pop_back();
      use.all = uses[part].all;
      use.names.insert(uses[part].names.begin(), uses[part].names.end());
      for (size_t port = uses[part].passes_others ? 0 : 1; port < specs[part].outputs.size();
           ++port) {
        for (auto [at, end] = readers.equal_range(specs[part].outputs[port]); at != end; ++at) {
          if (reached.insert(at->second).second) next.push_back(at->second);
        }
      }
    }
    if (use.all) continue;
    specs[source].is_read = [names = std::move(use.names)](const std::string& name) {
      return names.contains(expr::lower(name));
    };
  }
}

}  // namespace swell
