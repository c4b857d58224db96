#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/message.h"
#include "core/porting/port_request.h"
#include "core/porting/script.h"

namespace npuwb {

/// What one file says about the target.
struct TargetHint {
    enum class Strength { Api, Pin, Adapter };

    /// For a pin to TensorFlow 2 this is tf2, though compat-v1 fits it too.
    Target target = Target::Tf1;
    Strength strength = Strength::Api;
    std::string file;
    /// The name or import that shows it.
    std::string evidence;
};

std::optional<TargetHint> hintOf(const Script& script, const std::string& path);

/// The target, and why.
std::pair<Target, Message> detectTarget(const std::vector<TargetHint>& hints, Distributed distributed);

}  // namespace npuwb
