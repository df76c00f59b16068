#include "engine/checkpoint/manifest.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "data/checksum.hpp"
#include "data/error.hpp"

namespace swell {

namespace {

constexpr std::string_view manifest_magic = "SWELLCKP";
constexpr size_t id_digits = 16;

// One list of each struct's fields serves for both directions.
void fields_of(auto& io, auto& value) {
  using T = std::remove_cvref_t<decltype(value)>;
  if constexpr (std::is_same_v<T, StateColumn>) {
    io(value.name, value.layout);
  } else if constexpr (std::is_same_v<T, StateTable>) {
    io(value.name, value.kind, value.meaning, value.columns, value.first_key, value.keys,
       value.identity, value.time);
  } else if constexpr (std::is_same_v<T, StateFile>) {
    io(value.name, value.bytes);
  } else if constexpr (std::is_same_v<T, Lineage>) {
    io(value.sources, value.definitions, value.change_filters, value.upstream);
  } else if constexpr (std::is_same_v<T, SavedPart>) {
    io(value.role, value.id, value.name, value.type, value.node, value.placement, value.lineage,
       value.has_ended, value.bad_rows, value.late_rows, value.marks, value.note, value.place,
       value.tables, value.horizons, value.files, value.staged);
  } else {
    io(value.query, value.run, value.number, value.time, value.has_succeeded, value.text_digest,
       value.dropped, value.source_bytes, value.parts);
  }
}

struct FieldWriter {
  void operator()(const auto&... values) { (put(values), ...); }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      out.put(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      out.put_text(value);
    } else if constexpr (requires { value.has_value(); }) {
      out.put_optional(value);
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else if constexpr (std::ranges::range<T>) {
      put(static_cast<uint32_t>(value.size()));
      for (const auto& item : value) put(item);
    } else {
      fields_of(*this, value);
    }
  }

  ByteWriter out;
};

struct FieldReader {
  void operator()(auto&... values) { (get(values), ...); }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = in.get<uint8_t>() != 0;
    } else if constexpr (std::is_scalar_v<T>) {
      value = in.get<T>();
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = in.get_text();
    } else if constexpr (requires { value.has_value(); }) {
      value = in.get_optional<typename T::value_type>();
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto count = in.get<uint32_t>(); count > 0; --count) get(value[in.get_text()]);
    } else if constexpr (std::ranges::range<T>) {
      for (auto count = in.get<uint32_t>(); count > 0; --count) get(value.emplace_back());
    } else {
      fields_of(*this, value);
    }
  }

  ByteReader in;
};

// Such a name starts with the ids of its query and its run.
bool is_file_of_a_run(std::string_view name) {
  return name.size() > 2 * id_digits + 2 &&
         name.find_first_not_of("0123456789abcdef") == id_digits && name[id_digits] == '-' &&
         name[2 * id_digits + 1] == '-';
}

}  // namespace

uint64_t SavedPart::bytes() const {
  uint64_t total = 0;
  for (const StateFile& file : files) total += file.bytes;
  return total;
}

std::string encode_parts(const std::vector<SavedPart>& parts) {
  FieldWriter writer;
  writer(parts);
  return writer.out.text();
}

std::vector<SavedPart> decode_parts(const std::string& bytes) {
  std::vector<SavedPart> parts;
  FieldReader{ByteReader(bytes)}(parts);
  return parts;
}

std::string Manifest::encode() const {
  FieldWriter writer;
  writer.out.put_bytes(std::as_bytes(std::span(manifest_magic)));
  writer(checkpoint_version, *this);
  writer(checksum_of(writer.out.bytes()));
  return writer.out.text();
}

Manifest Manifest::decode(const std::string& bytes, const std::string& file) try {
  if (!bytes.starts_with(manifest_magic))
    refuse_damaged(file, "it does not start as a manifest of Swell's does");
  FieldReader reader{ByteReader(bytes)};
  reader.in.take(manifest_magic.size());
  if (const auto version = reader.in.get<uint32_t>(); version > checkpoint_version) {
    throw QueryError::located(
        fmt::format("the checkpoint {} has the format {}, and this Swell reads only up to {}; use "
                    "a newer Swell",
                    file, version, checkpoint_version));
  }
  ByteReader whole(bytes);
  const uint64_t checksum = checksum_of(whole.take(bytes.size() - sizeof checksum));
  if (whole.get<uint64_t>() != checksum) refuse_damaged(file, "its checksum is wrong");
  Manifest manifest;
  reader(manifest);
  return manifest;
} catch (const Malformed&) {
  refuse_damaged(file, "it is cut short");
}

std::string Manifest::prefix() const { return fmt::format("{:016x}-{:016x}-", query, run); }

std::optional<Manifest> read_manifest(const Storage& storage) {
  const std::string file = storage.path() / manifest_name;
  const std::vector<std::string> names = storage.list();
  if (std::ranges::count(names, manifest_name) == 0) {
    if (std::ranges::any_of(names, is_file_of_a_run)) refuse_damaged(file, "it is missing");
    return std::nullopt;
  }
  // In one read, since a running query may replace the file.
  for (std::string bytes(size_t{1} << 16, 0);; bytes.resize(4 * bytes.size())) {
    const size_t count = storage.read(manifest_name, 0, std::as_writable_bytes(std::span(bytes)));
    if (count < bytes.size()) return Manifest::decode(bytes.substr(0, count), file);
  }
}

void write_manifest(Storage& storage, const Manifest& manifest) {
  const std::string bytes = manifest.encode();
  storage.replace(manifest_name, std::as_bytes(std::span(bytes)));
}

Manifest begin_run(Storage& storage, uint64_t run) {
  std::optional<Manifest> manifest = read_manifest(storage);
  if (!manifest) write_manifest(storage, manifest.emplace(Manifest{.query = run}));
  // A crash may have left the manifest in sight but not on disk, and its rows are about to be
  // shown.
  storage.sync();
  manifest->run = run;
  if (!storage.has_locks()) write_manifest(storage, *manifest);
  return *manifest;
}

void remove_leftovers(Storage& storage, const Manifest& manifest) {
  std::set<std::string> listed;
  for (const SavedPart& part : manifest.parts) {
    for (const StateFile& file : part.files) listed.insert(file.name);
    listed.insert(part.staged.begin(), part.staged.end());
  }
  std::vector<std::string> names = storage.list();
  std::erase_if(names, [](const std::string& name) { return !is_file_of_a_run(name); });
  const std::string prefix = manifest.prefix();
  for (const std::string& name : names) {
    if (name.starts_with(prefix.substr(0, id_digits))) continue;
    throw QueryError::located(fmt::format(
        "the checkpoint folder {} holds {}, which is of another query or has lost its manifest; "
        "choose another folder, or empty this one on every host",
        storage.path().string(), name));
  }
  for (const std::string& name : names) {
    if (!name.starts_with(prefix) && !listed.contains(name)) storage.remove(name);
  }
}

void refuse_damaged(const std::string& file, const std::string& why) {
  throw QueryError::located(
      fmt::format("the checkpoint file {} is damaged: {}; put back a copy of the folder, or remove "
                  "the folder to "
                  "start over, which repeats the output",
                  file, why));
}

}  // namespace swell
