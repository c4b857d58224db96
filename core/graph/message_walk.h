#pragma once

#include "core/base/job.h"
#include "core/io/bytes.h"

namespace npuwb {

/// Receives the fields of a protobuf message, without a schema. A repeated field comes once for each item.
class MessageVisitor {
public:
    virtual ~MessageVisitor() = default;

    /// False skips that message, and there is no `leave` for it.
    virtual bool enter(std::string_view field) = 0;
    virtual void leave() = 0;
    /// A string without its quotes and escapes, or a number or enum name as written. May throw `Error`, which gets
    /// the place added.
    virtual void scalar(std::string_view field, std::string_view value) = 0;
};

/// Both read in blocks, and throw `Error` with the place.
void walkProtobufText(const ByteSource& text, MessageVisitor& visitor, const Job& job);
void walkProtobufJson(const ByteSource& text, MessageVisitor& visitor, const Job& job);

}  // namespace npuwb
