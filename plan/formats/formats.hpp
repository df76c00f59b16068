// The registry's formats, which any source or sink of bytes may name.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/core/compressed_output.hpp"
#include "format/core/format.hpp"
#include "plan/settings/keys.hpp"

namespace swell {

struct FormatKind {
  std::string name;        // The value of `format`, which is that of Format::name().
  std::string title;       // For messages.
  std::string media_type;  // Empty if it is only read.
  // The keys that it adds to a source, and to a sink. On a source, one of them implies the format.
  Keys source_keys;
  Keys sink_keys;
  // From a source or sink whose keys have been checked. Throws UsageError.
  std::function<FormatPtr(const Setting&)> make;
  std::string written_extension = {};  // Implies the format to a file sink.
  bool quotes_line_ends = false;       // A row of its text may span several lines.
  // A file's name or content can imply the format, if a source names none.
  bool is_detected = true;
  const char* module = nullptr;  // The module of a format that has columns, not rows of text.

  bool is_columnar() const { return module != nullptr; }
  std::vector<std::string> modules() const {
    return module ? std::vector<std::string>{module} : std::vector<std::string>();
  }
};

// The first is the default.
const std::vector<FormatKind>& formats();
// Null for one of a part's own.
const FormatKind* format_named(std::string_view name);

// `format`, and the keys of every format. `others` are formats that only this part has.
Keys source_format_keys(const Setting::Names& others = {});
// The same, with the keys for changes.
Keys sink_format_keys(const Setting::Names& others = {});

// The format that a source's keys or path state, or else null. `example` is one of the files of
// its glob. Throws UsageError.
FormatPtr source_format(const Setting& source, const std::filesystem::path& example = {});
// The formats that a source's content may prove to have.
std::vector<FormatPtr> candidate_formats(const Setting& source);

// `extension` is that of the sink's path, if it has one. Throws UsageError.
const FormatKind& sink_format(const Setting& sink, const std::string& extension = {});
// For a sink that sends rows apart from each other.
const FormatKind& sink_text_format(const Setting& sink);
void refuse_keys_of_other_formats(const Setting& sink, const FormatKind* chosen);

// The values of a sink's `compression`, and the one that it has.
Setting::Names compression_names();
std::optional<Compression> stated_compression(const Setting& sink);

}  // namespace swell
