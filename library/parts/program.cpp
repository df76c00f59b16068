#include "deploy/cli/program.hpp"

#include "library/parts/adapters.hpp"
#include "plan/registry/registry.hpp"
#include "transport/core/module_loader.hpp"

namespace swell {
namespace {

constexpr const char* custom_help = "Of this program";

// The user's constructor checks their values.
Keys keys_named(const std::vector<std::string>& names) {
  Keys keys;
  for (const std::string& name : names) keys.push_back({name, value::any(), custom_help});
  return keys;
}

}  // namespace

void Program::add(const std::string& type, const Keys& keys, const Make<RowSource>& make,
                  Extent extent, bool can_save) {
  const auto read = [=](const Setting& part, const NodeOptions& /*node*/) {
    return LogicalSource{.make = [=] { return adapt_source(part, make); },
                         .live = extent == Extent::live,
                         .blocks = true,
                         .resuming = can_save ? Resuming::goes_on : Resuming::refused};
  };
  registry().sources.add({type, custom_help, keys_named(keys), read, true});
}

void Program::add(const std::string& type, const Keys& keys, const Make<RowOperator>& make,
                  State state, bool can_save) {
  swell::Keys all = swell::Keys{input_key()} + keys_named(keys);
  if (state == State::by_key) all.push_back({"group_by", value::texts(), "The columns of its key"});
  const auto read = [=](const Setting& part) {
    return adapt_operator(part, make, state, can_save);
  };
  registry().operators.add({type, custom_help, all, read, true});
}

void Program::add(const std::string& type, const Keys& keys, const Make<RowSink>& make) {
  const auto read = [=](const Setting& part, bool /*query_is_live*/) {
    return LogicalSink{.make = [=](bool) { return adapt_sink(part, make); }, .blocks = true};
  };
  registry().sinks.add(
      {type, custom_help, swell::Keys{input_key()} + keys_named(keys), read, true});
}

int Program::run(int argc, char** argv, const char* module_folder) {
  set_module_folder(module_folder);
  return run_program(argc, argv);
}

}  // namespace swell
