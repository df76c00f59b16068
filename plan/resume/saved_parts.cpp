#include "plan/resume/saved_parts.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "data/shell_word.hpp"
#include "data/suggestion.hpp"
#include "engine/checkpoint/bucket.hpp"
#include "engine/checkpoint/resumption.hpp"
#include "plan/place/exchanges.hpp"
#include "plan/place/factories.hpp"
#include "plan/resume/lineage.hpp"
#include "transport/core/log.hpp"

namespace swell {

namespace {

bool is_named_in(const std::vector<std::string>& names, const SavedPart& part) {
  return std::ranges::count(names, part.name) + std::ranges::count(names, part.id) > 0;
}

// The same command may be run again, so a name that the last run had is not dropped twice.
bool is_dropped(const LogicalPlan& plan, const Manifest& manifest, const SavedPart& part) {
  return std::ranges::any_of(plan.runtime.checkpoint->drop_state, [&](const std::string& name) {
    return is_named_in({name}, part) && std::ranges::count(manifest.dropped, name) == 0;
  });
}

// A script numbers the steps of one kind within a view or a sink.
std::string_view without_number(std::string_view id) {
  return id.substr(0, id.find_last_not_of("_0123456789") + 1);
}

class PartMatcher {
 public:
  PartMatcher(const LogicalPlan& plan, const Manifest& manifest, const MayMake& may_make)
      : plan_(plan),
        options_(*plan.runtime.checkpoint),
        may_make_(may_make),
        lineages_(lineages_of(plan)),
        matches_(plan.nodes.size()) {
    refuse_unknown_names(manifest);
    for (const SavedPart& part : manifest.parts) {
      if (!is_dropped(plan, manifest, part)) unmatched_[part.id].push_back(part);
    }
  }

  std::vector<SavedCopies> match() && {
    const std::vector<bool> is_saved = which_are_saved(plan_);
    std::vector<size_t> left;
    for (size_t index = 0; index < plan_.nodes.size(); ++index) {
      if (is_saved[index]) left.push_back(index);
    }
    for (const Way way : {&PartMatcher::unedited, &PartMatcher::moved}) take(way, left, {});
    for (const Way guess : {&PartMatcher::edited, &PartMatcher::renamed})
      take(guess, left, contested(guess, left));
    for (const size_t index : left) refuse_misfit(index);
    check_changes(is_saved);
    for (const auto& [id, copies] : unmatched_) refuse_loss(copies);
    for (const size_t index : left) warn_of_empty_start(index);
    return std::move(matches_);
  }

 private:
  using Unmatched = std::map<StableId, SavedCopies>;
  using Way = Unmatched::iterator (PartMatcher::*)(size_t index);

  // The plan nodes whose state is found this way leave `left`.
  void take(Way way, std::vector<size_t>& left, const std::set<StableId>& withheld) {
    std::erase_if(left, [&](size_t index) {
      const auto found = (this->*way)(index);
      if (found == unmatched_.end() || withheld.contains(found->first)) return false;
      matches_[index] = std::move(unmatched_.extract(found).mapped());
      return true;
    });
  }

  // The saved parts that a guess would give to more than one plan node.
  std::set<StableId> contested(Way guess, const std::vector<size_t>& left) {
    std::set<StableId> claimed;
    std::set<StableId> twice;
    for (const size_t index : left) {
      const auto found = (this->*guess)(index);
      if (found != unmatched_.end() && !claimed.insert(found->first).second)
        twice.insert(found->first);
    }
    return twice;
  }

  bool has_input_that_goes_on(size_t index) const {
    std::vector<bool> goes_on(index + 1);
    for (size_t each = 0; each <= index; ++each) {
      goes_on[each] = !matches_[each].empty() ||
                      std::ranges::any_of(plan_.nodes[each].inputs,
                                          [&](StreamRef input) { return goes_on[input.producer]; });
    }
    return goes_on[index];
  }

  // Warns of an operator that starts with no state, since its first results look whole and are not.
  void warn_of_empty_start(size_t index) const {
    const PlanNode& node = plan_.nodes[index];
    const bool keeps_rows =
        node.traits() && node.traits()->has_state && !is_for_a_sink(node) && node.type != "lookup";
    if (keeps_rows && node.is_bound && may_make_(index) && has_input_that_goes_on(index))
      log_warning(
          "'{}' starts with no state, so its results lack the rows from before the checkpoint",
          node.name);
  }

  void refuse_unknown_names(const Manifest& manifest) const {
    std::vector<std::string> names;
    names.reserve(manifest.parts.size());
    for (const SavedPart& part : manifest.parts) names.push_back(part.name);
    for (const std::string& name : options_.drop_state) {
      const auto has_it = [&](const SavedPart& part) { return is_named_in({name}, part); };
      if (names.empty() || std::ranges::count(manifest.dropped, name) > 0 ||
          std::ranges::any_of(manifest.parts, has_it))
        continue;
      throw Failed({Failure::Kind::query, "--drop-state: the checkpoint has nothing of " +
                                              quote(name) + "; " + suggest(name, names)});
    }
  }

  std::optional<std::string> why_not(size_t index, const SavedPart& saved) const {
    const PlanNode& node = plan_.nodes[index];
    if (saved.type != node.type) return "it was of the type " + quote(saved.type);
    if (!node.traits() || !node.is_bound || !may_make_(index)) return std::nullopt;
    return node.blaming([&] {
      const std::unique_ptr<Operator> made = operator_factory(plan_, node)();
      const auto* saveable = dynamic_cast<const Saveable*>(&made->unwrapped());
      const auto tables = saveable ? saveable->state_tables() : std::vector<StateTable>();
      const auto why = misfit(saved.tables, tables);
      return why || is_for_a_sink(node) ? why
                                        : lineage_misfit(saved.lineage, lineages_[index], tables);
    });
  }

  // A script's steps are named after their places in it, so any name will do for those. A sink is
  // known by its file too.
  Unmatched::iterator the_one_that_fits(size_t index, const auto& is_candidate) {
    const PlanNode& node = plan_.nodes[index];
    const SavedPart own = identity_of(plan_, node);
    std::vector<Unmatched::iterator> fitting;
    for (auto each = unmatched_.begin(); each != unmatched_.end(); ++each) {
      const SavedPart& saved = each->second[0];
      const bool is_alike = node.sink() ? !own.place.empty() && saved.place == own.place
                                        : node.traits() && plan_.is_script;
      if (is_alike && saved.role == own.role && is_candidate(saved) && !why_not(index, saved))
        fitting.push_back(each);
    }
    return fitting.size() == 1 ? fitting[0] : unmatched_.end();
  }

  // The ways to find a plan node's state, the surest first.

  Unmatched::iterator unedited(size_t index) {
    const auto own = unmatched_.find(plan_.nodes[index].id);
    if (own == unmatched_.end()) return own;
    const bool may_be_another = plan_.is_script && plan_.nodes[index].traits() &&
                                own->second[0].lineage.upstream != lineages_[index].upstream;
    return may_be_another || why_not(index, own->second[0]) ? unmatched_.end() : own;
  }
  Unmatched::iterator moved(size_t index) {
    return the_one_that_fits(index, [&](const SavedPart& saved) {
      return saved.lineage.upstream == lineages_[index].upstream;
    });
  }
  Unmatched::iterator edited(size_t index) {
    return the_one_that_fits(index, [&](const SavedPart& saved) {
      return without_number(saved.id) == without_number(plan_.nodes[index].id);
    });
  }
  Unmatched::iterator renamed(size_t index) {
    return the_one_that_fits(index, [](const SavedPart&) { return true; });
  }

  // A plan node that reads changes must have had the inserts of the rows that the changes delete.
  // So it resumes only together with the plan nodes that give those changes.
  void check_changes(const std::vector<bool>& is_saved) const {
    const std::set<StreamRef> changing = plan_.changing_streams();
    std::vector<std::set<size_t>> givers(plan_.nodes.size());
    for (size_t index = 0; index < plan_.nodes.size(); ++index) {
      const PlanNode& node = plan_.nodes[index];
      for (const StreamRef input : node.inputs) {
        if (takes_changes(node, input, changing))
          givers[index].insert(givers[input.producer].begin(), givers[input.producer].end());
      }
      const bool is_step_of_sink = is_for_a_sink(node) && !node.sink();
      if (!is_saved[index] || is_step_of_sink || node.type == "lookup") continue;
      for (const size_t giver : givers[index]) check_reader(index, giver);
      givers[index] = changing.contains({index}) ? std::set{index} : std::set<size_t>();
    }
  }

  void check_reader(size_t index, size_t giver) const {
    const PlanNode& node = plan_.nodes[index];
    const bool goes_on = !matches_[index].empty();
    const bool giver_goes_on = !matches_[giver].empty();
    const std::string& other = plan_.nodes[giver].name;
    if (node.sink()) {
      const bool is_the_same =
          goes_on && matches_[index][0].place == identity_of(plan_, node).place &&
          matches_[index][0].lineage.change_filters == lineages_[index].change_filters &&
          matches_[index][0].lineage.upstream == lineages_[index].upstream;
      if ((goes_on || giver_goes_on) && !(giver_goes_on && is_the_same) && may_make_(index))
        log_warning(
            "{}: after this edit, the changes that it gets from '{}' need not add up to the "
            "result, nor delete only rows that it has had",
            node.setting.label(), other);
    } else if (goes_on != giver_goes_on) {
      node.blaming([&] {
        throw misfit_error(
            goes_on ? node.name : other,
            fmt::format("'{}' reads the changes of '{}', and only one of the two has saved state",
                        node.name, other));
      });
    }
  }

  bool may_lose(const SavedCopies& copies) const {
    const SavedPart& saved = copies[0];
    if (is_named_in(options_.drop_state, saved)) return true;
    if (saved.role == SavedPart::Role::step)
      return std::ranges::all_of(copies, [](const SavedPart& copy) { return copy.files.empty(); });
    const auto is_uncommitted = [this](const std::string& name) {
      return open_storage(options_.path, options_.uses_role)->contains(name);
    };
    return saved.role == SavedPart::Role::sink &&
           std::ranges::none_of(saved.staged, is_uncommitted);
  }

  void refuse_misfit(size_t index) const {
    const PlanNode& node = plan_.nodes[index];
    const auto own = unmatched_.find(node.id);
    if (own == unmatched_.end() || may_lose(own->second)) return;
    node.blaming([&] {
      throw misfit_error(node.name,
                         why_not(index, own->second[0])
                             .value_or("it cannot be told from the other steps like it, unless "
                                       "they are added and edited in separate runs"));
    });
  }

  void refuse_loss(const SavedCopies& copies) const {
    if (may_lose(copies)) return;
    throw Failed({Failure::Kind::query,
                  fmt::format("the checkpoint in {0} has state of '{1}', which this query has no "
                              "place for; if it is of another query, choose another folder, and "
                              "else accept the loss with --drop-state {2}",
                              options_.path.string(), copies[0].name, shell_word(copies[0].name))});
  }

  const LogicalPlan& plan_;
  const CheckpointOptions& options_;
  const MayMake& may_make_;
  Unmatched unmatched_;
  std::vector<Lineage> lineages_;
  std::vector<SavedCopies> matches_;
};

}  // namespace

std::string saved_position(const LogicalPlan& plan, const PlanNode& source,
                           const Manifest& manifest) {
  std::string position;
  for (const SavedPart& copy : manifest.parts) {
    if (copy.id == source.id && copy.type == source.type && !is_dropped(plan, manifest, copy))
      position += copy.note;
  }
  return position;
}

std::vector<bool> which_are_saved(const LogicalPlan& plan) {
  std::vector<bool> is_saved = which_feed_a_table(plan);
  for (size_t index = 0; index < plan.nodes.size(); ++index) {
    const OperatorTraits* traits = plan.nodes[index].traits();
    is_saved[index] = !is_saved[index] && (!traits || traits->has_state || traits->sheds ||
                                           traits->finishes || traits->skips_bad_rows);
  }
  return is_saved;
}

std::vector<SavedCopies> match_saved_parts(const LogicalPlan& plan, const Manifest& manifest,
                                           const MayMake& may_make) {
  return PartMatcher(plan, manifest, may_make).match();
}

SavedPart identity_of(const LogicalPlan& plan, const PlanNode& node) {
  using enum SavedPart::Role;
  SavedPart part{node.source() ? source : node.sink() ? sink : step, node.id, node.name, node.type};
  for (const NodeId host : node.placement) part.placement.push_back(plan.node_names[host]);
  if (node.sink() && node.sink()->path)
    part.place = absolute(*node.sink()->path).lexically_normal();
  return part;
}

}  // namespace swell
