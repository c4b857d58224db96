#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/adapter/option_settings.h"
#include "core/base/json.h"
#include "core/request/command_line.h"

namespace npuwb {

enum class Target { Tf1, Tf2, CompatV1 };
enum class Distributed { None, Horovod, TfStrategy };
/// Where a run took its model from, and so the names of its operators. Later values are less certain to match the
/// user's code.
enum class NameOrigin { Script, File, Builder };

/// "tf1", "tf2", "compat-v1"; and "none", "horovod", "tf_strategy". The parsers throw `Error`.
std::string_view targetId(Target target);
std::string_view distributedId(Distributed mode);
/// Nothing for "auto".
std::optional<Target> parseTarget(std::string_view id);
Distributed parseDistributed(std::string_view id);

struct PortRequest {
    static constexpr std::string_view command = "port";

    /// The source folder.
    std::string input;
    /// Detected if missing.
    std::optional<Target> target;
    Distributed distributed = Distributed::None;
    /// Paths, or names relative to `input`. Without any, the scripts that run a model.
    std::vector<std::string> entryScripts;
    /// A precision mode, whose settings are written into the code.
    std::optional<std::string> mode;
    /// Adapter options, which are written into the code too.
    OptionValues options;
    /// The vendor's API support workbook. Without one, that of an installed adapter, or else the built-in list.
    std::optional<std::string> workbook;
    /// Only the lint rules run, for code that is ported already.
    bool lintOnly = false;
    /// Review fixes start as rejected instead of approved.
    bool safeOnly = false;
    std::set<std::string> disabledRules;
    /// Rules that are off unless named here.
    std::set<std::string> enabledRules;
    /// The operators that the ported code keeps in float32.
    std::vector<std::string> kept;
    /// `mode` and `kept` are the result of a search. They replace an earlier list, even if they keep nothing.
    bool isTuned = false;
    NameOrigin tunedOn = NameOrigin::Script;

    bool operator==(const PortRequest&) const = default;
    bool isComplete() const { return !input.empty(); }
};

Options optionsOf(PortRequest& request);

/// With the result of a search. Throws `Error` if the request has another mode.
PortRequest withTunedSettings(PortRequest request, const std::string& mode, const std::vector<std::string>& kept,
                              NameOrigin origin = NameOrigin::Script);

/// Throws `Error` for options that the adapter would refuse together.
void requireSoundOptions(const PortRequest& request);

/// `npuwb port`, or `npuwb lint` if only the lint rules run.
std::string commandLine(const PortRequest& request);

/// The built-in sample: a little TensorFlow 1 code, unpacked into the user's cache folder.
PortRequest samplePortRequest();

}  // namespace npuwb
