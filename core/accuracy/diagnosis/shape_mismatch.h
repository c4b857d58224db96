#pragma once

#include "core/accuracy/diagnosis/repairs.h"
#include "core/base/error.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {

struct OpenedArray {
    const TensorFile& file;
    const Array& array;
};

/// Names both shapes, and tests the values to say why they differ.
Error shapeMismatch(const OpenedArray& reference, const OpenedArray& candidate, const Job& job);

/// The NumPy call that undoes a layout change, with the layouts' names where they are the well-known ones.
Message describeLayout(const LayoutChange& change, const Shape& candidateShape);

}  // namespace npuwb
