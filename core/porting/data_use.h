// What a dataset is used for, as far as the source code shows.
#pragma once

#include "core/porting/tracer.h"

namespace npuwb {

/// Whether every path to a dataset passes a `repeat()` with no count, and nothing ends it after that.
bool repeatsWithoutEnd(const Tracer& tracer, Node dataset);

struct DataUse {
    /// The dataset reaches at least one place, and every place that it reaches is training.
    bool isOnlyTraining = false;
    /// A place where it is evaluated or predicted on. It may be in another file.
    Node evaluation;
};

/// Follows a dataset forwards, through every variable, result and argument that carries it.
DataUse findDataUse(const Tracer& tracer, Node dataset);

enum class ShardPurpose { Ranks, Split, Unknown };

/// Whether a call of `shard` gives each worker its slice, or cuts the data into parts such as train and test.
ShardPurpose purposeOfShard(const Tracer& tracer, const Call& shard);

}  // namespace npuwb
