#include "plan/place/watermark_aligner.hpp"

namespace swell {

size_t WatermarkAligner::root_of(size_t source) {
  const auto next = tied_to_.find(source);
  return next == tied_to_.end() ? source : next->second = root_of(next->second);
}

WatermarkAlignment WatermarkAligner::align(const std::vector<TimedSources>& inputs) {
  if (inputs.size() < 2) return {};
  WatermarkAlignment alignment;
  std::map<TimedSources, Port> groups;
  std::set<size_t> roots;  // The sources of one input have all met already.
  for (const TimedSources& sources : inputs) {
    alignment.groups.push_back(groups.emplace(sources, alignment.groups.size()).first->second);
    if (!sources.empty()) roots.insert(root_of(*sources.begin()));
  }
  alignment.may_pause = roots.size() == inputs.size();
  for (const size_t root : roots) {
    if (root != *roots.begin()) tied_to_[root] = *roots.begin();
  }
  return alignment;
}

}  // namespace swell
