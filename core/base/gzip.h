#pragma once

#include "core/base/bytes.h"
#include "core/base/job.h"

namespace npuwb {

bool isGzip(const ByteSource& bytes);
Bytes gunzip(const ByteSource& packed, const Job& job);

}  // namespace npuwb
