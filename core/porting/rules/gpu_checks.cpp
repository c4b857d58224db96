// Code that stops, or computes something else, when it finds no GPU.
#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

bool asksForGpus(const Reference& reference) {
    return reference.call() &&
           (reference.isUnder({"tf.test.gpu_device_name", "tf.test.is_gpu_available", "tf.test.is_built_with_cuda"}) ||
            (reference.isUnder({"tf.config"}) && reference.lastPart().starts_with("list_") &&
             contains(reference.call().field("arguments").text(), "GPU")));
}

bool endsScript(Node block) {
    return std::ranges::any_of(block.children(), [](Node statement) {
        return statement.is("raise_statement") || statement.firstChild().field("function").text().ends_with("exit");
    });
}

bool stopsWithoutGpu(Node answer) {
    const Node statement = statementOf(answer);
    const Node test = statement.is("assert_statement") ? statement.firstChild() : statement.field("condition");
    if (!test.contains(answer)) {
        // As in `gpus[0]`, where nothing asks whether there is one.
        const Node guard =
            answer.enclosing({"if_statement", "try_statement", "for_statement", "conditional_expression"});
        return answer.role() == "value" && answer.parent().is("subscript") && !answer.nextSibling().is("slice") &&
               (!guard || isMainGuard(guard));
    }
    const std::string_view text = test.text();
    const bool holdsWithoutGpu = text.starts_with("not ") || contains(text, "== 0") || contains(text, "< 1") ||
                                 contains(text, "== []") || (contains(text, "!=") && contains(text, "GPU:"));
    if (!test.all("boolean_operator").empty()) {
        return false;
    }
    return statement.is("assert_statement")
               ? !holdsWithoutGpu
               : endsScript(holdsWithoutGpu ? statement.field("consequence")
                                            : statement.field("alternative").field("body"));
}

void findGpuChecks(RuleContext& context) {
    const auto isRemoved = [&](Node code) {
        return std::ranges::any_of(
            context.fixes(), [&](const FixBuilder& fix) { return isAmong(statementOf(code), fix.removedStatements); });
    };
    for (const Reference& reference : context.script.references()) {
        if (!asksForGpus(reference)) {
            continue;
        }
        std::vector<Node> answers = {reference.call()};
        std::ranges::copy_if(
            context.script.names().usesOf(assignmentTargetOf(reference.call()).text()), std::back_inserter(answers),
            [&](Node use) { return context.fileTracer.originsOf(use) == std::vector{reference.call()}; });
        for (const Node answer : answers) {
            const Node count = callTaking(answer);
            if (stopsWithoutGpu(answer) && !isRemoved(answer)) {
                context.report(answer, msg("The script stops here if it finds no GPU"));
            } else if (count.firstChild().text() == "len" && count.parent().is("binary_operator") &&
                       !contains(count.parent().text(), "%")) {
                context.report(answer, msg("This computes with the number of GPUs, which is 0"), Level::Warning);
            }
        }
    }
}

}  // namespace

std::vector<Rule> gpuCheckFindings() {
    return {{.id = "gpu-required",
             .level = Level::Error,
             .reason = msg("TensorFlow lists no GPU on an NPU host. Remove the check, or use a fixed number."),
             .example = "assert tf.config.list_physical_devices(\"GPU\")\n",
             .check = findGpuChecks}};
}

}  // namespace npuwb::rules
