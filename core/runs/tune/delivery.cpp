#include "core/runs/tune/delivery.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

Blocks mixlistBlocks(const TunedMixlist& mixlist) {
    const Message cost =
        !mixlist.passes
            ? msg("For this model, that file does not pass in the emulation, so use one of the other methods.")
        : mixlist.share == 0
            ? msg("For this model, that file leaves no matrix work in 16 bits, so use one of the other methods.")
            : msg("That file passes in the emulation. Additional operators in float32: {}. Matrix work left in 16 "
                  "bits: {}.",
                  mixlist.moreOperators, formatNumber(mixlist.share, NumberStyle::Percent));
    return {Paragraph{joinMessages({msg("{} is a file for the adapter's modify_mixlist. It needs no code change, but "
                                        "it keeps every operator of these types in float32.",
                                        tunedMixlistFile),
                                    cost})},
            Code{Message::verbatim(tunedMixlistFile), toText(mixlist.content, -1)}};
}

}  // namespace

Blocks deliveryBlocks(const TuneResult& result, const TuneSummary& summary) {
    const PrecisionMode& mode = precisionMode(summary.mode);
    Blocks blocks = {
        Heading{msg("How to use it")},
        Code{msg("To put the mode and these operators into the ported code"),
             "npuwb port -i SOURCE -o PORTED --tuned " + shellWord(result.run.folder)},
        Code{msg("Or copy npu_keep_dtype.py and npu_keep_dtype.json beside your script, set {} to {}, and begin the "
                 "script with",
                 mode.option, mode.value),
             "import npu_keep_dtype\nnpu_keep_dtype.install()"},
        Paragraph{msg("{} is the frozen graph with these operators marked. With it, you only need to set the mode.",
                      tunedGraphFile)}};
    if (summary.mixlist) {
        append(blocks, mixlistBlocks(*summary.mixlist));
    }
    blocks.emplace_back(Paragraph{msg("The files are in {}", result.folder()), Tone::Muted});
    return blocks;
}

}  // namespace npuwb
