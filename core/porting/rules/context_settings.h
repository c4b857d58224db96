#pragma once

#include "core/porting/rule_context.h"

// What npu_device's open() does to TensorFlow's settings. It makes a new context and starts it at once.
namespace npuwb::rules {

struct ContextSetting {
    enum class Kind {
        Threads,      ///< Has no effect above open(), and raises an error below it.
        Devices,      ///< The same, if it changes anything.
        ReadByOpen,   ///< The TF32 switch.
        ResetByOpen,  ///< Has no effect above open(), and works below it.
    };

    Call call;
    Kind kind;

    Node value() const { return call.arguments().empty() ? Node() : call.arguments().front().value; }
};

std::vector<ContextSetting> findContextSettings(const RuleContext& context);

/// Where a file's device is opened.
struct OpeningPlace {
    /// The file's own statement that opens the device.
    Node statement;
    /// True if the port adds that statement. If this is false and `statement` is null, another file opens the device.
    bool isAdded = false;
};

/// These propose a fix of the running rule, or report what is wrong.
void settleThreads(RuleContext& context, const ContextSetting& setting, OpeningPlace opening);
void settleDevices(RuleContext& context, const ContextSetting& setting);
void settleLateTf32(RuleContext& context, const ContextSetting& setting, OpeningPlace opening);
/// `next` is the first statement that runs with the device open, if it is known.
void settleResetSetting(RuleContext& context, const ContextSetting& setting, Node next);

}  // namespace npuwb::rules
