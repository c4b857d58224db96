#include "core/porting/rules/families.h"

namespace npuwb::rules {
namespace {

bool makesManyReplicas(const Reference& reference) {
    return reference.isUnder({"tf.distribute", "tf.contrib.distribute"}) &&
           reference.lastPart().ends_with("Strategy") &&
           !isAnyOf(reference.lastPart(), {"Strategy", "OneDeviceStrategy"});
}

void findModeMismatches(RuleContext& context) {
    const Distributed mode = context.settings.distributed;
    for (const Import& entry : context.script.names().imports()) {
        if (mode != Distributed::Horovod && isWithin(entry.path, {"horovod"}) &&
            !isWithin(entry.path, {"horovod.torch", "horovod.mxnet"})) {
            context.report(entry.statement,
                           context.isGraphTarget()
                               ? msg("Horovod is used, but the distribution mode is {}", distributedId(mode))
                               : msg("Horovod is used, and it can be ported only in graph mode"));
        }
    }
    for (const Reference& reference : context.script.references()) {
        if (mode != Distributed::TfStrategy && makesManyReplicas(reference)) {
            context.report(reference.node,
                           msg("{} is used, but the distribution mode is {}", reference.name, distributedId(mode)));
        }
    }
}

}  // namespace

std::vector<Rule> distributionFindings() {
    return {
        {.id = "mode-mismatch",
         .level = Level::Error,
         .reason = msg("Port with the distribution mode that the code uses: horovod or tf_strategy. Horovod needs the "
                       "target tf1 or compat-v1."),
         .example = "strategy = tf.distribute.MirroredStrategy()\n",
         .check = findModeMismatches},
        {.id = "dataset-not-sharded",
         .level = Level::Error,
         .modes = anyDistribution,
         .reason = msg("Every rank would train on the same data. Call shard on the dataset. In TensorFlow 2, you can "
                       "instead call npu.distribute.shard_and_rebatch_dataset, with a global batch size that is a "
                       "multiple of the number of devices. Slice NumPy data by hand."),
         .example = "data = tf.data.TFRecordDataset(paths)\n"},
        {.id = "launch-single-device",
         .targets = tf2,
         .modes = tfStrategy,
         .reason = msg("Start each process as you would for one CPU: with a one-device strategy and no GPUs."),
         .example = "strategy = tf.distribute.MirroredStrategy()\n"},
    };
}

}  // namespace npuwb::rules
