#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/io/bytes.h"
#include "core/tensor/tensor.h"

// All calls of libhdf5. The library can crash or hang on a damaged file, so it reads in a child process.
namespace npuwb {

struct Hdf5File {
    Bytes bytes;
    /// Otherwise the library gets a copy in memory.
    bool isOpenedByName = false;
};

/// How a dataset is stored.
struct Hdf5Storage {
    bool isElsewhere = false;
    bool isEmpty = false;
    bool isText = false;
    bool isBigEndian = false;
    /// Missing unless it contains plain numbers.
    std::optional<DType> dtype;
    std::uint64_t valueBytes = 0;
    std::uint64_t storedBytes = 0;
    /// Past the end of the file unless the values are stored in one piece.
    std::uint64_t offset = UINT64_MAX;
};

struct Hdf5Object {
    /// Empty for the top of the file.
    std::string path;
    /// The attributes that contain an array of floats.
    std::vector<std::string> arrayAttributes;
    /// Missing for a group.
    std::optional<Hdf5Storage> storage;
    Shape shape;
    /// Empty unless it is stored in chunks.
    Shape chunk;
};

/// Without soft links, which are only second names. Throws `Error` for a damaged file.
std::vector<Hdf5Object> listHdf5Objects(const Hdf5File& file);

/// The numbers as they are stored, or the texts with a zero byte after each. Null if they cannot be read.
/// The dataset must have at least one value.
Bytes unpackHdf5Dataset(const Hdf5File& file, const Hdf5Object& dataset, const std::string& name, const Job& job);

/// The texts of an attribute at the top, with a zero byte after each. Null if they cannot be read.
Bytes readHdf5Attribute(const Hdf5File& file, const std::string& attribute);

}  // namespace npuwb
