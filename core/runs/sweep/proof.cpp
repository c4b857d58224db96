#include "core/runs/sweep/proof.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

Callout lackingModeGap(const SweepEntry& mode) {
    return {Tone::Warning,
            msg("The adapter does not support the mode {}", mode.step),
            {msg("The adapter does not support this setting: {}. Upgrade the adapter, or leave the mode out.",
                 mode.evidence.lackingSetting)}};
}

void addOriginGaps(const NpuEvidence& evidence, std::vector<Callout>& gaps) {
    const auto add = [&](OutputOrigin origin, const Message& title, const Message& remedy) {
        std::vector<std::string> names = evidence.outputsFrom(origin);
        if (!names.empty()) {
            std::erase(names, "");
            gaps.push_back({Tone::Warning, title, {remedy}});
            if (!names.empty()) {
                gaps.back().lines.push_back(msg("Outputs: {}.", listOf(names)));
            }
        }
    };
    add(OutputOrigin::Eager, msg("The compared call ran eagerly, so no graph was compiled for it"),
        msg("With npu_device, eager code runs on the CPU. Call the model inside a tf.function, or use Keras's predict "
            "without run_eagerly."));
    add(OutputOrigin::CpuGraph, msg("The graph that gave the result was not compiled for the NPU"),
        msg("Open the device and make it the default before the call. In a session, set the NpuOptimizer."));
    const Message untied = msg("The result cannot be traced to a graph that ran on the NPU");
    const Message remedy =
        msg("No tf.function or session returned these numbers. If the script computes them from a model's outputs, use "
            "--record in place of --result. If they are not the model's, name them with --exclude.");
    add(OutputOrigin::Unknown, untied, remedy);
    if (gaps.empty() && evidence.outputsFrom(OutputOrigin::Npu).empty()) {
        add(OutputOrigin::Data, untied, remedy);
    }
}

void addOffloadGap(const SweepResult& sweep, const SweepEntry& mode, std::vector<Callout>& gaps) {
    const std::optional<Offload> offload = offloadOf(sweep, mode);
    if (offload && offload->share() < leastOffloadedShare) {
        gaps.push_back({Tone::Warning,
                        msg("Most of the graph may have run on the CPU"),
                        {msg("The log shows only {} of its {} nodes on the NPU. Replace the operators that fell back, "
                             "or set mix_compile_mode.",
                             offload->npuNodes, offload->nodes)}});
    } else if (!offload && mode.evidence.usesSession && sweep.check) {
        gaps.push_back({Tone::Warning,
                        msg("It is not known how much of the graph ran on the NPU"),
                        {msg("A session may put as little as one node on the NPU, and the check run's log does not "
                             "give the node counts. Read that log, and repeat the run.")}});
    }
}

/// npu_device logs no node counts, but the precision mode acts mostly on these operators.
void addMatrixFallbackGap(const SweepResult& sweep, std::vector<Callout>& gaps) {
    std::vector<std::string> types;
    for (const std::string& type : sweep.check ? sweep.check->evidence.graphFallbacks : std::set<std::string>()) {
        if (contains(type, "MatMul") || contains(type, "Conv2") || contains(type, "Conv3") || type == "Einsum") {
            types.push_back(type);
        }
    }
    if (!types.empty()) {
        gaps.push_back(
            {Tone::Warning,
             msg("The model's matrix operators ran on the CPU"),
             {msg("The precision mode therefore had no effect on them: {}. Look in the check run's log for the reason.",
                  listOf(types))}});
    }
}

}  // namespace

std::optional<Offload> offloadOf(const SweepResult& sweep, const SweepEntry& mode) {
    return sweep.check && mode.evidence.usesSession ? sweep.check->evidence.offload : std::nullopt;
}

std::optional<Callout> keptOperatorsGap(const SweepResult& sweep, const SweepEntry& mode) {
    const NpuEvidence& evidence = mode.evidence;
    const bool wasAsked = !sweep.request.keep.empty() && !sweep.request.model.isGiven();
    if (mode.result.empty() || (!wasAsked && !evidence.keepsOperators)) {
        return std::nullopt;
    }
    if (!evidence.installedInTime) {
        return Callout{
            Tone::Warning,
            msg("Not all operators were kept in float32"),
            {msg("The script did not call npu_keep_dtype.install() before its first graph ran. Call it above "
                 "the import of TensorFlow.")}};
    }
    if (evidence.markedAllKept) {
        return std::nullopt;
    }
    return Callout{
        Tone::Warning,
        msg("Not all operators were kept in float32"),
        {evidence.unmarked.empty() ? msg("The script ended without reporting that it had marked these operators.")
                                   : msg("The script created no node with these names: {}.",
                                         listOf({evidence.unmarked.begin(), evidence.unmarked.end()})),
         msg("Tune the model that this script runs, or give its layers the same names.")}};
}

std::vector<Callout> proofGaps(const SweepResult& sweep, const SweepEntry& mode) {
    const NpuEvidence& evidence = mode.evidence;
    if (!evidence.lackingSetting.empty()) {
        return {lackingModeGap(mode)};
    }
    if (mode.result.empty()) {
        return {};
    }
    if (!evidence.modeWasSet) {
        return {
            {Tone::Warning,
             msg("The script did not open the NPU, so no mode was set"),
             {msg(
                 "Give the ported folder as --ported. If the script starts another script, sweep that one instead.")}}};
    }
    if (evidence.origins.empty() && evidence.compiledGraphs + evidence.partlyCompiledGraphs == 0) {
        return {{Tone::Warning,
                 msg("The NPU was opened, but no graph was compiled for it"),
                 {msg("With npu_device, only a tf.function or Keras's predict runs on the NPU; eager code runs on the "
                      "CPU. In a session, the NpuOptimizer must be set.")}}};
    }
    if (evidence.origins.empty()) {
        return {{Tone::Warning,
                 msg("The result cannot be traced to a graph that ran on the NPU"),
                 {msg("The log does not say which graph gave the result. If an earlier version of NPU Workbench made "
                      "this run, repeat it. Otherwise use --record, in the process that calls the model.")}}};
    }
    std::vector<Callout> gaps;
    addOriginGaps(evidence, gaps);
    if (gaps.empty()) {
        addOffloadGap(sweep, mode, gaps);
    }
    if (gaps.empty()) {
        addMatrixFallbackGap(sweep, gaps);
    }
    return gaps;
}

}  // namespace npuwb
