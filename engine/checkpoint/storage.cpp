#include "engine/checkpoint/storage.hpp"

#include <system_error>

namespace swell {

bool Storage::contains(const std::string& name) const try {
  std::byte first{};
  read(name, 0, {&first, 1});
  return true;
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory) throw;
  return false;
}

void FileSystemStorage::replace(const std::string& name, Bytes bytes) {
  const std::string draft = name + ".new";
  const auto file = create(draft);
  file->append(bytes);
  file->close();
  rename(draft, name);
  sync();
}

}  // namespace swell
