#pragma once

#include <set>

#include "core/porting/port_request.h"
#include "core/runs/record.h"

namespace npuwb {

/// What was run. Porting the same original code again does not make a different subject.
struct RunSubject {
    NameOrigin origin = NameOrigin::File;
    /// Where the script of the original tree or the model's file is now.
    std::string path;
    /// A script's arguments. For a model, the run's title, which names a builder's function.
    Words arguments;
    /// The calls that gave the model. Empty for a sweep, which runs the whole script.
    std::string recording;
    /// Which of the script's models. It is 0 where there is no choice.
    std::size_t number = 0;

    auto operator<=>(const RunSubject&) const = default;

    bool isSweptScript() const { return origin == NameOrigin::Script && recording.empty(); }
};

RunSubject whatWasRun(const RunRecord& run);

/// The numbers of the script's other models, for a run that recorded one of several.
std::set<std::size_t> modelsLeftOutBy(const RunRecord& run);

}  // namespace npuwb
