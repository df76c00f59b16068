// Regular expressions, by RE2, whose time is linear in the text.
#include <array>
#include <memory>
#include <set>

#include <re2/re2.h>

#include "data/items.hpp"
#include "data/suggestion.hpp"
#include "expr/functions/families.hpp"

namespace swell::expr {

namespace {

constexpr int max_group = 9;

using Groups = std::span<re2::StringPiece>;

Text text_of(re2::StringPiece group) { return {group.data(), group.size()}; }

// Compiles a constant pattern once, and any other when it differs from that of the row before.
class Regexp {
 public:
  // The pattern is the call's second argument. Only a replacement may be global.
  Regexp(const CallSite& site, size_t options_at, bool may_be_global = false)
      : constant_(site.text(1)) {
    options_.set_log_errors(false);
    for (const char letter :
         options_at < site.types.size() ? site.required_text(options_at, "the options") : "") {
      if (letter == 'c' || letter == 'i') {
        options_.set_case_sensitive(letter == 'c');
      } else if (letter == 'l') {
        options_.set_literal(true);
      } else if (Text("smnp").find(letter) != Text::npos) {
        options_.set_dot_nl(letter == 's');
      } else if (letter == 'g' && may_be_global) {
        is_global_ = true;
      } else {
        throw Fault("the option " + quote({&letter, 1}) + " is none of c, " +
                    (may_be_global ? "g, " : "") + "i, l, m, n, p and s");
      }
    }
    if (constant_) compile(*site.text(1));
  }

  bool is_global() const { return is_global_; }

  const RE2& compiled(Text pattern) {
    if (!constant_ && (!compiled_ || compiled_->pattern() != pattern)) compile(pattern);
    return *compiled_;
  }

  bool match(Text text, Text pattern, Groups groups = {}, size_t from = 0,
             RE2::Anchor anchor = RE2::UNANCHORED) {
    // A group that took no part is told by its null pointer, so the text may not have one.
    const re2::StringPiece subject(text.empty() ? "" : text.data(), text.size());
    return compiled(pattern).Match(subject, from, text.size(), anchor, groups.data(),
                                   static_cast<int>(groups.size()));
  }

 private:
  void compile(Text pattern) {
    auto fresh = std::make_shared<const RE2>(std::string(pattern), options_);
    if (!fresh->ok()) throw Fault("a bad pattern (" + quote(fresh->error()) + ")");
    compiled_ = std::move(fresh);
  }

  RE2::Options options_;
  bool constant_;
  bool is_global_ = false;
  std::shared_ptr<const RE2> compiled_;  // Shared only because a kernel must be copyable.
};

// Room for the whole match, and for the groups up to this one.
class UpToGroup {
 public:
  explicit UpToGroup(int64_t group) : count_(static_cast<size_t>(group) + 1) {
    if (group < 0 || group > max_group) throw Fault("a group outside 0 to 9");
  }

  Groups all() { return std::span(groups_).first(count_); }
  // Where the match starts and ends in `text`.
  size_t start(Text text) const {
    return text.empty() ? 0 : static_cast<size_t>(groups_[0].data() - text.data());
  }
  size_t end(Text text) const { return start(text) + groups_[0].size(); }

 private:
  std::array<re2::StringPiece, max_group + 1> groups_;
  size_t count_;
};

size_t character_at(Text text, size_t at) {
  return std::max<size_t>(prefix_bytes(text.substr(at), 1), 1);
}

Prepare matching(RE2::Anchor anchor) {
  return [anchor](CallSite& site) {
    return Operation{TypeId::boolean,
                     by_row([regexp = Regexp(site, 2), anchor](Text text, Text pattern) mutable {
                       return regexp.match(text, pattern, {}, 0, anchor);
                     })};
  };
}

// The kernel of `function(text, pattern, group)`, for a call that may leave the group out.
VectorFunction with_group(const CallSite& site, auto function) {
  if (site.types.size() > 2) return by_row(function);
  return by_row([function](Text text, Text pattern) mutable { return function(text, pattern, 0); });
}

Operation group_extraction(CallSite& site) {
  return {
      TypeId::string,
      with_group(site, [regexp = Regexp(site, 3)](Text text, Text pattern, int64_t group) mutable {
        UpToGroup groups(group);
        return regexp.match(text, pattern, groups.all()) ? text_of(groups.all().back()) : Text();
      })};
}

Operation named_extraction(CallSite& site) {
  Regexp regexp(site, 3);
  const int available =
      regexp.compiled(site.required_text(1, "with names, the pattern")).NumberOfCapturingGroups();
  std::vector<Member> members;
  for (ItemReader names(std::get<Text>(site.required(2, "the list of names"))); !names.at_end();) {
    const Datum name = names.next(TypeId::string);
    if (is_null(name) || std::ranges::count(members, std::get<Text>(name), &Member::name) > 0)
      throw Fault("a name is null, or is repeated");
    members.push_back({std::string(std::get<Text>(name)), TypeId::string});
    if (std::ssize(members) > available)
      throw Fault("there are more names than the pattern has groups");
  }
  if (members.empty()) throw Fault("the list of names is empty");
  std::vector<re2::StringPiece> groups(members.size() + 1);
  return {DataType::struct_of(std::move(members)),
          by_row([regexp, groups](Text text, Text pattern) mutable {
            const bool found = regexp.match(text, pattern, groups);
            std::string& out = blank_draft();
            for (const re2::StringPiece group : std::span(groups).subspan(1))
              append_text_item(out, found ? text_of(group) : Text());
            return NewText{out};
          })};
}

Operation extraction_of_all(CallSite& site) {
  return {
      DataType::list_of(TypeId::string),
      with_group(site, [regexp = Regexp(site, 3)](Text text, Text pattern, int64_t group) mutable {
        UpToGroup groups(group);
        std::string& out = blank_draft();
        for (size_t from = 0;
             from <= text.size() && regexp.match(text, pattern, groups.all(), from);) {
          if (group > regexp.compiled(pattern).NumberOfCapturingGroups())
            throw Fault("a group that the pattern lacks");
          const re2::StringPiece found = groups.all().back();
          found.data() ? append_text_item(out, text_of(found)) : out.push_back(null_tag);
          from = groups.end(text) > from ? groups.end(text) : from + character_at(text, from);
        }
        return NewText{out};
      })};
}

Operation replacement(CallSite& site) {
  const auto check = [](const RE2& compiled, Text rewrite) {
    if (std::string why; !compiled.CheckRewriteString({rewrite.data(), rewrite.size()}, &why))
      throw Fault("a bad replacement (" + why + ")");
  };
  Regexp regexp(site, 3, true);
  if (site.text(1) && site.text(2)) check(regexp.compiled(*site.text(1)), *site.text(2));
  return {TypeId::string, by_row([regexp, check](Text text, Text pattern, Text with) mutable {
            const RE2& compiled = regexp.compiled(pattern);
            check(compiled, with);
            const re2::StringPiece rewrite(with.data(), with.size());
            UpToGroup groups(RE2::MaxSubmatch(rewrite));
            std::string& out = blank_draft();
            size_t copied = 0;
            bool follows_match = false;  // An empty match may not start where another has ended.
            for (size_t from = 0;
                 from <= text.size() && regexp.match(text, pattern, groups.all(), from);) {
              if (std::exchange(follows_match, false) && groups.end(text) == from) {
                from += character_at(text, from);
                continue;
              }
              check_length(out.append(text.substr(copied, groups.start(text) - copied)).size());
              compiled.Rewrite(&out, rewrite, groups.all().data(),
                               static_cast<int>(groups.all().size()));
              from = copied = groups.end(text);
              follows_match = true;
              if (!regexp.is_global()) break;
            }
            return NewText{out.append(text.substr(copied))};
          })};
}

}  // namespace

void add_regexp_functions(FunctionRegistry& all) {
  using enum TypeId;
  const auto with_options = [](Function& function, std::vector<DataType> parameters,
                               const Prepare& prepare) -> Function& {
    function.prepares(parameters, prepare);
    parameters.emplace_back(string);
    return function.prepares(parameters, prepare);
  };
  with_options(all.add("regexp_matches(s, pattern[, options])",
                       "Whether the pattern, in RE2's syntax, matches anywhere. The option `i` "
                       "ignores case, `s` lets `.` match a line break, and `l` is literal.",
                       "regexp_matches('Error 5', '^error', 'i')", "true"),
               {string, string}, matching(RE2::UNANCHORED));
  with_options(all.add("regexp_full_match(s, pattern[, options])", "Whether it matches all of `s`",
                       R"(regexp_full_match('12a', '\d+'))", "false"),
               {string, string}, matching(RE2::ANCHOR_BOTH));
  Function& extract = all.add("regexp_extract(s, pattern[, group or names[, options]])",
                              "The first match, or one of its groups; `''` if there is none. A "
                              "list of names gives a struct of the groups.",
                              R"(regexp_extract('GET /a', '(\w+) (\S+)', ['verb', 'path']))",
                              "{'verb': GET, 'path': /a}");
  with_options(extract.prepares({string, string}, group_extraction), {string, string, int64},
               group_extraction);
  with_options(extract, {string, string, DataType::list_of(string)}, named_extraction);
  with_options(all.add("regexp_extract_all(s, pattern[, group[, options]])",
                       "A list of every match", R"(regexp_extract_all('a1b22', '\d+'))", "[1, 22]")
                   .prepares({string, string}, extraction_of_all),
               {string, string, int64}, extraction_of_all);
  with_options(
      all.add(
          "regexp_replace(s, pattern, new[, options])",
          R"(With the first match replaced, or with the option `g` every match. `\1` is a group.)",
          R"(regexp_replace('a1b22', '(\d+)', '<\1>', 'g'))", "a<1>b<22>"),
      {string, string, string}, replacement);
}

}  // namespace swell::expr
