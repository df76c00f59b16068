#include "plan/formats/formats.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "format/bytes/characters.hpp"
#include "plan/formats/change_keys.hpp"
#include "plan/logical/kind.hpp"

namespace swell {

const std::vector<FormatKind>& formats() {
  static const std::vector<FormatKind> all{
      SWELL_ENTRY(FormatKind, json_lines_format), SWELL_ENTRY(FormatKind, csv_format),
      SWELL_ENTRY(FormatKind, lines_format),      SWELL_ENTRY(FormatKind, nginx_format),
      SWELL_ENTRY(FormatKind, syslog_format),     SWELL_ENTRY(FormatKind, logfmt_format),
      SWELL_ENTRY(FormatKind, parquet_format),    SWELL_ENTRY(FormatKind, arrow_format),

  };
  return all;
}

namespace {

Keys format_keys(Keys FormatKind::* own, const std::string& help,
                 const Setting::Names& others = {}) {
  Setting::Names names;
  Keys keys;
  for (const FormatKind& format : formats()) {
    if (own == &FormatKind::source_keys || !format.media_type.empty()) names.push_back(format.name);
    keys = keys + format.*own;
  }
  names.insert(names.end(), others.begin(), others.end());
  return Keys{{"format", value::choice(names), help}} + keys;
}

}  // namespace

const FormatKind* format_named(std::string_view name) {
  const auto found = std::ranges::find(formats(), name, &FormatKind::name);
  return found == formats().end() ? nullptr : &*found;
}

Keys source_format_keys(const Setting::Names& others) {
  return format_keys(&FormatKind::source_keys, "By default, from the extension or else the content",
                     others);
}

Keys sink_format_keys(const Setting::Names& others) {
  return format_keys(&FormatKind::sink_keys,
                     "By default, from the extension or else " + formats()[0].name, others) +
         change_keys();
}

std::vector<FormatPtr> candidate_formats(const Setting& source) {
  std::vector<FormatPtr> candidates;
  for (const FormatKind& format : formats()) {
    if (format.is_detected) candidates.push_back(format.make(source));
  }
  return candidates;
}

FormatPtr source_format(const Setting& source, const std::filesystem::path& example) {
  const FormatKind* chosen = source["format"] ? format_named(source["format"].text()) : nullptr;
  if (is_debezium(source)) {
    if (chosen && chosen->name != "jsonl")
      source["changes"].refuse("Debezium's envelope is JSON, and this source reads " +
                               chosen->title);
    chosen = format_named("jsonl");
  }
  if (!chosen && source["path"]) {
    const FormatPtr implied = format_of_path(candidate_formats(source), source["path"].text());
    if (implied) chosen = format_named(implied->name());
  }
  if (const FormatPtr implied =
          chosen || example.empty() ? nullptr : format_of_path(candidate_formats(source), example);
      implied && format_named(implied->name())->is_columnar())
    chosen = format_named(implied->name());
  for (const FormatKind& format : formats()) {
    for (const Key& key : format.source_keys) {
      if (!source[key.name]) continue;
      if (chosen && chosen != &format) {
        source[key.name].refuse(fmt::format(
            R"(it is for {}, and this source reads {}; leave it out, or set "format": "{}")",
            format.title, chosen->title, format.name));
      }
      chosen = &format;
    }
  }
  return chosen ? chosen->make(source) : nullptr;
}

const FormatKind& sink_format(const Setting& sink, const std::string& extension) {
  const auto implied = std::ranges::find_if(formats(), [&](const FormatKind& format) {
    return !extension.empty() && equal_in_any_case(format.written_extension, extension);
  });
  const FormatKind& chosen = sink["format"]               ? *format_named(sink["format"].text())
                             : implied != formats().end() ? *implied
                                                          : formats()[0];
  refuse_keys_of_other_formats(sink, &chosen);
  return chosen;
}

const FormatKind& sink_text_format(const Setting& sink) {
  const FormatKind& chosen = sink_format(sink);
  if (chosen.is_columnar())
    sink["format"].refuse("this sink sends rows apart, which " + chosen.title + " does not allow");
  return chosen;
}

Setting::Names compression_names() { return {"none", "gzip", "zstd", "snappy"}; }

std::optional<Compression> stated_compression(const Setting& sink) {
  if (!sink["compression"]) return std::nullopt;
  const Setting::Names names = compression_names();
  return static_cast<Compression>(std::ranges::find(names, sink["compression"].text()) -
                                  names.begin());
}

void refuse_keys_of_other_formats(const Setting& sink, const FormatKind* chosen) {
  for (const FormatKind& format : formats()) {
    for (const Key& key : format.sink_keys) {
      // `false` asks for nothing, so any format honours it.
      if (&format == chosen || !sink[key.name] || sink[key.name].is_false()) continue;
      sink[key.name].refuse(
          fmt::format(R"(it is for {}; set "format": "{}")", format.title, format.name));
    }
  }
}

}  // namespace swell
