// Arrow's C data interface, by which columns pass to and from other libraries.
#pragma once

#include <cstdint>
#include <utility>

#include "transport/core/lease.hpp"

// The specification fixes these two layouts, and the macro that guards them.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

namespace swell {

// An ArrowSchema or an ArrowArray that is released with its owner.
template <class Plain>
struct ArrowOwned : Plain {
  ArrowOwned() : Plain{} {}
  ArrowOwned(ArrowOwned&& other) noexcept : Plain(other) { other.release = nullptr; }
  ArrowOwned& operator=(ArrowOwned other) noexcept {
    std::swap<Plain>(*this, other);
    return *this;
  }
  ~ArrowOwned() {
    if (this->release) this->release(this);
  }

  explicit operator bool() const { return this->release != nullptr; }

  // These two calls pass the struct to and from a holder that releases it by hand.
  Plain disowned() && { return std::exchange<Plain>(*this, {}); }
  static ArrowOwned taken_from(Plain& plain) {
    ArrowOwned owned;
    std::swap<Plain>(owned, plain);
    return owned;
  }
};

using OwnedSchema = ArrowOwned<ArrowSchema>;
using OwnedArray = ArrowOwned<ArrowArray>;

// The array, where it lasts as long as the lease.
inline std::pair<const ArrowArray*, Lease> leased(OwnedArray array) {
  struct Leased final : Leasable {
    void on_release() noexcept override { delete this; }

    OwnedArray array;
  };
  auto* const own = new Leased;
  own->array = std::move(array);
  return {&own->array, Lease(own)};
}

// The name of an extension type that stands for Parquet's INTERVAL, which Arrow reads as 12 bytes.
inline constexpr const char* parquet_interval = "swell.parquet_interval";
inline constexpr const char* extension_key = "ARROW:extension:name";

}  // namespace swell
