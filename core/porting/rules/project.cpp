#include "core/porting/rules/families.h"

// Rules about files other than Python scripts, about the source folder as a whole, and about the porter itself.
namespace npuwb::rules {

std::vector<Rule> projectRules() {
    return {
        {.id = "syntax-error",
         .level = Level::Error,
         .reason = msg("The file is copied without changes. In a notebook, only that cell is left unchanged. Fix the "
                       "error and port again."),
         .example = "weights = tf.Variable([1.0, 2.0\n"},
        {.id = "file-not-ported",
         .level = Level::Error,
         .reason = msg("A source file over 10 MiB is copied without changes, and a file that cannot be read is left "
                       "out. Port the file by hand, or fix the cause.")},
        {.id = "file-not-read",
         .level = Level::Error,
         .reason = msg("The lint cannot check a file that it cannot read, or a file over 10 MiB.")},
        {.id = "file-not-fixed",
         .level = Level::Error,
         .reason = msg("npuwb lint --fix could not write the file, and left it as it was.")},
        {.id = "not-copied",
         .reason =
             msg("Version control data, virtual environments, caches and special files are left out of the ported "
                 "folder. If a link points outside the source folder, its target is copied but not ported.")},
        {.id = "star-args",
         .level = Level::Warning,
         .reason = msg("Adding the argument could pass it twice. Make the edit by hand."),
         .example = "sess = tf.Session(**settings)\n"},
        {.id = "argument-dropped",
         .level = Level::Warning,
         .reason = msg(
             "The adapter's replacement does not take these arguments. Check that training does not depend on them."),
         .example = "tf.config.optimizer.set_experimental_options({\"remapping\": True})\n"},
        {.id = "start-order",
         .level = Level::Warning,
         .targets = graph,
         .reason = msg("The NPU's session and collective communication start where the entry script begins its work. "
                       "Move the code that needs them below the start-up lines, or move the start-up lines up."),
         .example = "import horovod.tensorflow as hvd\n\nif flags.distributed:\n    hvd.init()\n",
         .exampleDistribution = Distributed::Horovod},
        {.id = "distribution-incomplete",
         .level = Level::Warning,
         .modes = anyDistribution,
         .reason = msg("Without this review fix the ranks do not train together. Apply the fix at this line, port "
                       "without --safe-only, or make the edit by hand.")},
        {.id = "no-entry",
         .level = Level::Error,
         .reason = msg("The device is never started. Name the entry script, with -m on the command line."),
         .example = "x = tf.ones([2])\n"},
        {.id = "baseline-first",
         .reason = msg("Make sure that the original code converges on a CPU or GPU. Record its accuracy and speed, so "
                       "that you can compare them later."),
         .example = "x = tf.ones([2])\n"},
        {.id = "gpu-dependency",
         .kind = RuleClass::Review,
         .level = Level::Warning,
         .reason = msg("The adapter needs the CPU build of TensorFlow 1.15 or 2.6.5. On aarch64, you must build "
                       "TensorFlow from source."),
         .caveat = msg("The version is pinned to the one that the adapter supports."),
         .example = "numpy\ntensorflow-gpu==1.14.0\n",
         .exampleFile = "requirements.txt"},
        {.id = "launch-script",
         .kind = RuleClass::Safe,
         .modes = anyDistribution,
         .reason = msg("Each rank is a separate process. The adapter identifies the rank by environment variables."),
         .example = "if __name__ == \"__main__\":\n    tf.estimator.train_and_evaluate(estimator, train, test)\n"},
        {.id = "launch-script-kept",
         .modes = anyDistribution,
         .reason =
             msg("Check that your script starts one process for each rank, or rename the script and port again.")},
        {.id = "cpp-session-options",
         .kind = RuleClass::Review,
         .reason = msg("A C++ session runs on the NPU only with the NpuOptimizer entry, and with remapping and memory "
                       "optimisation off."),
         .caveat = msg("graph_run_mode is 1, for training; set it to 0 for online inference. Assigning the whole "
                       "config later discards these settings."),
         .example = "int main() {\n    tensorflow::SessionOptions options;\n    return run(options);\n}\n",
         .exampleFile = "main.cc"},
        {.id = "cpp-manual",
         .level = Level::Warning,
         .reason = msg("Add the NpuOptimizer entry by hand, just before the session is created; npuwb port --explain "
                       "cpp-session-options shows the code."),
         .example = "struct Model {\n    tensorflow::SessionOptions options;\n};\n",
         .exampleFile = "model.h"},
        {.id = "cpp-build",
         .level = Level::Warning,
         .reason = msg("The program, TensorFlow and the adapter must share one ABI; tf.sysconfig.get_compile_flags() "
                       "shows TensorFlow's. Linking has not been tried on an NPU host."),
         .example = "int main() {\n    tensorflow::SessionOptions options;\n}\n",
         .exampleFile = "main.cc"},
    };
}

}  // namespace npuwb::rules
