#include "deploy/cli/program.hpp"

#include "deploy/query/custom_parts.hpp"
#include "library/parts/adapters.hpp"
#include "transport/posted/module_loader.hpp"

namespace swell {
namespace {

void allow_keys(const PartSpec& spec, Setting::Names keys, const Setting::Names& standard) {
  keys.insert(keys.end(), standard.begin(), standard.end());
  spec.setting.allow(keys);
}

}  // namespace

void Program::add(const std::string& type, const Keys& keys, const Make<RowSource>& make,
                  Extent extent) {
  add_custom_type(Section::sources, type, [=](PartSpec& spec) {
    allow_keys(spec, keys, {"type", "node", "time"});
    spec.facts.live = extent == Extent::live;
    spec.make = MakeSource([make, part = spec.setting] { return adapt_source(part, make); });
  });
}

void Program::add(const std::string& type, const Keys& keys, const Make<RowOperator>& make,
                  State state) {
  add_custom_type(Section::operators, type, [=](PartSpec& spec) {
    Setting::Names standard{"type", "node", "input"};
    if (state == State::by_key) standard.emplace_back("group_by");
    allow_keys(spec, keys, standard);
    spec.make = MakeOperator(
        [make, state, part = spec.setting] { return adapt_operator(part, make, state); });
    spec.takes_any_rows = state == State::none;
    spec.needs_order = state != State::none;
    if (state == State::by_key) divide_by_groups(spec, spec.setting["group_by"].texts());
  });
}

void Program::add(const std::string& type, const Keys& keys, const Make<RowSink>& make) {
  add_custom_type(Section::sinks, type, [=](PartSpec& spec) {
    allow_keys(spec, keys, {"type", "node", "input"});
    spec.make = MakeSink([make, part = spec.setting] { return adapt_sink(part, make); });
  });
}

int Program::run(int argc, char** argv, const char* module_folder) {
  set_module_folder(module_folder);
  return run_program(argc, argv);
}

}  // namespace swell
