#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

/// These are Abseil's, and never reach a device.
bool isFlagParsing(const Reference& reference) {
    return reference.isUnder({"tf.flags", "tf.app.flags"});
}

/// The list for TensorFlow 2.6 has the old API under `tf.compat.v1`; that for 1.15 has it at the top.
std::string listedName(const Reference& reference, const ApiSupport& support) {
    const bool keepsVersion = support.isWorkbook() && !support.isForTf1() && reference.version == ApiVersion::V1;
    return keepsVersion ? "tf.compat.v1" + reference.name.substr(2) : reference.name;
}

/// With the TPU off, TPUEstimator and its related classes work like those of a plain Estimator, or never run.
bool isSwitchedOff(const RuleContext& context, const Reference& reference) {
    return context.settings.usesTpuEstimator && context.settings.isOn("tpu-estimator-off") &&
           reference.isUnder(
               {"tf.contrib.tpu", "tf.estimator.tpu", "tf.contrib.cluster_resolver", "tf.tpu.CrossShardOptimizer"});
}

std::set<std::size_t> rewrittenPlaces(RuleContext& context) {
    std::set<std::size_t> places;
    for (const FixBuilder& fix : context.fixes()) {
        if (!fix.fix.code.empty()) {
            places.insert(fix.fix.code.begin);
        }
    }
    return places;
}

}  // namespace

void lookUpApis(RuleContext& context) {
    const ApiSupport& support = *context.settings.apiSupport;
    const std::set<std::size_t> rewritten = rewrittenPlaces(context);
    // An error from another rule on the same line is more specific than the list's status.
    std::set<std::size_t> linesWithErrors;
    for (const Finding& finding : context.findings()) {
        if (finding.level == Level::Error) {
            linesWithErrors.insert(finding.line);
        }
    }
    for (const Reference& reference : context.script.references()) {
        if (!reference.isUnder({"tf", "hvd"})) {
            continue;
        }
        const std::string name = listedName(reference, support);
        ApiSupport::Entry entry = support.lookUp(name);
        // A device is ported by its argument, or has a finding of its own.
        const bool isHandled =
            rewritten.contains(reference.node.range().begin) || reference.isUnder({"tf.device", "hvd"});
        if (rewritten.contains(reference.node.range().begin) && entry.status == ApiStatus::Unlisted) {
            entry.status = ApiStatus::SupportedAfterPort;
        }
        if (reference.call()) {
            context.addApiUse(
                {name, context.source().lineOf(reference.node.range().begin), entry.status, entry.advice});
        }
        const std::size_t line = context.source().lineOf(reference.node.range().begin);
        if (isHandled || isSwitchedOff(context, reference) || linesWithErrors.contains(line)) {
            continue;
        }
        // The built-in list has only API families, and the vendor's list has exceptions within them.
        const Message status = apiStatusWords(entry.status);
        const Message said =
            support.isWorkbook()
                ? joinMessages({msg("The status of {} in the vendor's list of 2022 is: {}.", name, status),
                                Message::verbatim(entry.advice)})
                : msg("The status of {} or its API family in the built-in list is: {}.", name, status);
        if (entry.status == ApiStatus::Unsupported) {
            context.reportAs("api-unsupported", reference.node, said);
        } else if (entry.status == ApiStatus::Deprecated) {
            context.reportAs("api-deprecated", reference.node, said);
        } else if (entry.status == ApiStatus::Analysing) {
            context.reportAs("api-unanalysed", reference.node, said);
        } else if (entry.status == ApiStatus::Unlisted && support.isWorkbook() && reference.call() &&
                   !isFlagParsing(reference)) {
            context.reportAs("api-unlisted", reference.node, msg("The vendor's list of 2022 does not have {}", name));
        }
    }
}

std::vector<Rule> apiFindings() {
    return {
        {.id = "api-unsupported",
         .level = Level::Error,
         .reason = msg(
             "Replace it, or test it on the device. The list is old, and it may be wrong for some TensorFlow 2 names."),
         .example = "tf.enable_eager_execution()\n"},
        {.id = "api-deprecated",
         .level = Level::Warning,
         .reason = msg("TensorFlow has deprecated this API, and the vendor does not promise that it works. Use the API "
                       "that replaces it, if you can."),
         .example = "flat = tf.contrib.layers.flatten(x)\n"},
        {.id = "api-unanalysed",
         .reason = msg("The vendor has not said whether it works. Test it on the device."),
         .example = "generator = tf.random.experimental.Generator(1)\n"},
        {.id = "api-unlisted",
         .reason = msg("It is private, or newer than the list. Test it on the device. This is reported only with the "
                       "vendor's workbook."),
         .example = "tf.python.ops.private_function(x)\n"},
    };
}

}  // namespace npuwb::rules
