// Where checkpoints are kept: files that are written once, in one folder. Any thread may call.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "transport/core/bytes.hpp"

namespace swell {

inline constexpr const char* manifest_name = "manifest";

// Another run has replaced a file since this one claimed the storage and read that.
class TakenOver : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Every call throws std::system_error if it fails. A crash may undo whatever has not been synced.
class Storage {
 public:
  class File {
   public:
    virtual ~File() = default;
    virtual void append(Bytes bytes) = 0;
    virtual void sync() = 0;
    // Ends the file. Only this makes it safe in every storage.
    virtual void close() { sync(); }
  };

  virtual ~Storage() = default;

  // Keeps other runs out for as long as this lasts, if it has locks. The first node of a run claims
  // it before any other does. Throws QueryError if a run has it already.
  virtual void claim(bool /*is_first_node*/) {}
  // Without them, a run takes it over by replacing the manifest.
  virtual bool has_locks() const { return true; }
  // A call that waits for a server gives up, as will any later one.
  virtual void cancel() {}

  virtual const std::filesystem::path& path() const = 0;
  bool contains(const std::string& name) const;
  virtual std::vector<std::string> list() const = 0;
  // Fills `room`, unless the file ends first. Returns the number of bytes read.
  virtual size_t read(const std::string& name, uint64_t offset,
                      std::span<std::byte> room) const = 0;

  // Empties the file if it exists already.
  virtual std::unique_ptr<File> create(const std::string& name) = 0;
  // Writes a whole file and syncs it. A reader or a crash finds the old bytes, or else the new.
  virtual void replace(const std::string& name, Bytes bytes) = 0;
  // Does nothing if the file is not there.
  virtual void remove(const std::string& name) = 0;
  // Syncs the folder's list of names, so that files created or removed stay so after a crash.
  virtual void sync() = 0;
};

class FileSystemStorage : public Storage {
 public:
  void replace(const std::string& name, Bytes bytes) final;

 private:
  virtual void rename(const std::string& from, const std::string& to) = 0;
};

}  // namespace swell
