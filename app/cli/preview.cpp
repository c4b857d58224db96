#include "core/runs/preview.h"

#include "app/cli/model_options.h"
#include "app/cli/run_options.h"
#include "core/base/strings.h"

namespace npuwb::cli {
namespace {

struct PreviewArguments {
    ModelOptions model;
    RunArguments run;
    std::optional<std::string> modes;
    std::optional<std::string> chip;
    std::optional<std::string> blocklist;
    std::vector<std::string> keep;
};

ExitStatus runPreview(PreviewArguments& arguments, Console& console) {
    PreviewRequest request{.model = arguments.model.request(),
                           .options = arguments.run.options(),
                           .chip = arguments.chip.value_or(""),
                           .blocklist = arguments.blocklist.value_or(""),
                           .keep = arguments.keep};
    if (arguments.modes) {
        for (const std::string_view mode : split(*arguments.modes, ',')) {
            request.modes.emplace_back(trimmed(mode));
        }
    }
    return arguments.run.run(planPreview(request), console);
}

}  // namespace

Subcommand previewSubcommand() {
    const auto arguments = std::make_shared<PreviewArguments>();
    return {
        .name = "preview",
        .summary = msg("Estimate each precision mode without an NPU, emulated on CPU"),
        .examples =
            "  npuwb preview --model model.h5 --input x.npy --python ~/tf2/bin/python --pdf preview.pdf\n"
            "  npuwb preview --builder net.py:build --input x.npz --chip 910 --modes force_fp16\n"
            "  npuwb preview --model saved_model --input x.npy --blocklist ops_info.json\n",
        .options = arguments->run.after(arguments->model.before({
            {"--modes", &arguments->modes, "A,B",
             msg("The precision modes; by default {}", listOf(defaultPreviewModes()))},
            {"--chip", &arguments->chip, "FAMILY", msg("The chip family: a2 (the default, also A3), 910 or 950")},
            {"--blocklist", &arguments->blocklist, "FILE", msg("A modify_mixlist file to apply to the mixed modes")},
            {"--keep", &arguments->keep, "NAME", msg("An operator or scope that the mixed modes keep in float32")},
        })),
        .run = [arguments](Console& console) { return runPreview(*arguments, console); }};
}

}  // namespace npuwb::cli
