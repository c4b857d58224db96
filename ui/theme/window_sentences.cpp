#include "ui/theme/window_sentences.h"

namespace npuwb::ui {
namespace {

const std::vector<WindowSentence> sentencesForWindow = {
    {"are not ids, use --kind", msg("Both sides have whole numbers in {}, and they differ by up to {}. If "
                                    "these numbers are not ids, set the kind to “values”.")},
    {"accuracy_drop needs --labels",
     msg("The criterion {} cannot be measured on any output. accuracy_drop needs labels, and a criterion on decisions "
         "needs an output that contains decisions. Set the kind of that output, for example to “classes”.")},
    {"give --kind image",
     msg("Save the scores from which the answers were chosen, and compare the scores. Ties are then counted "
         "separately. If the values are the pixels of a picture, set the kind to “image”.")},
    {"For a raw file, give --dtype",
     msg("For a raw file, choose the type {} under Options. Otherwise save the array with that type.")},
    {"--key chooses another array", msg("The numbers of values differ: {} and {}. Check that both files contain the "
                                        "same output for the same inputs, or choose another output.")},
    {"give --kind classes or",
     msg("labels can only be used with class scores, class ids or one column of probabilities, and these predictions "
         "are none of these. If they are logits, set the kind to “classes” or “multi_label”.")},
    {"as in --kind KEY=KIND",
     msg("An output of shape {} cannot be of the kind {}. Set this kind only for the output that has it.")},
    {"or give --kind multi_label", msg("No output is of the kind multi_label, so the threshold would have no effect. "
                                       "Clear the threshold, or set the kind to “multi_label”.")},
    {"--csv saves them all", msg("These are the worst {} of {} comparisons. Export the metrics to save them all.")},
    {"Use --exclude to leave an output out",
     msg("Not compared, because they cannot be read or paired: {}. You can leave an output out of the comparison.")},
    {"leave it out with --exclude", msg("If {} only describes the run, leave that output out of the comparison.")},
    {"or choose one array with {}", msg("it contains several arrays ({}), but the other file has only one. Check that "
                                        "the other file is complete, or choose one array.")},
    {"several arrays: {}. Choose one with {}", msg("it contains several arrays: {}. Choose one of them.")},
    {"Use one of them with {}", msg("there is no array named {}. The keys are: {}. Choose one of them.")},
    {"Choose it with --mode", msg("{} is a precision mode, not an option. Choose it under Precision.")},
    {"give the encoding with --encoding",
     msg("If a file is text in an encoding other than UTF-8, such as GBK or UTF-16LE, "
         "choose the encoding under File > Text encoding.")},
    {"Further gaps: {}. Use --json", msg("Further gaps: {}.")},
    {"or let npuwb setup create", msg("No other interpreter with TensorFlow was found on the host. Enter one under "
                                      "Python, or let the set-up plan create one.")},
    {"Add --script {} to get", msg("Save the script to get a file that runs these steps.")},
    {"Check that --result names",
     msg("Check that “Result” is the file that the script writes, or choose the script's calls under “Compare”.")},
    {"Give --cpu the folder", msg("it is given twice. The CPU folder must come from a run on the CPU.")},
    {"Give --script.", msg("The folders, the result and the arguments apply only to a script. Enter the script too.")},
    {"Other series, for --series", msg("Other series: {}.")},
    {"--fix can correct", msg("{} of them have a fix.")},
    {"To keep one, name it with --share",
     msg("These links were left out, because they lead to a home folder or to a folder above the source folder: {}. To "
         "keep a link, port in a terminal with npuwb port --share PATH.")},
    {"off; --enable switches", msg("off; switch it on under Options")},
    {"Its largest parts are: {}. Name them",
     msg("Its largest parts are: {}. Move them out of the source folder, or port in a terminal with npuwb port --share "
         "PATH, which links to them instead of copying them.")},
    {"unless you name the data with --copy", msg("A copy of {} needs {}, and the limit is {}.")},
    {"cannot be copied. Name it with --share", msg("this link points to {}, which cannot be copied. Remove the link, "
                                                   "or port in a terminal with npuwb port --leave-out PATH.")},
    {"Make it readable, or name it with", msg("Make it readable, or move it out of the source folder.")},
    {"Use --target compat-v1",
     msg("Horovod cannot be ported to the target tf2. Choose the target compat-v1 or tf1, or move the script to "
         "tf.distribute and choose the distribution tf_strategy.")},
    {"Give -m the entry script's path",
     msg("this is not a Python file in {}. Choose the entry scripts under Options.")},
    {"status, give the vendor's workbook", msg("the short built-in list, which contains only known problems. To get "
                                               "the status of every API, choose the vendor's workbook under Options")},
    {"this is a file. Give -i", msg("this is a file. Open the source folder.")},
    {"no such folder. Give -i", msg("there is no such folder. Open the source folder.")},
    {"C++ source. Give -i", msg("it contains no Python or C++ source. Open the source folder.")},
    {"port without --safe-only", msg("Without this review fix, the ranks do not train together. Approve the fix at "
                                     "this line, or make the edit by hand.")},
    {"with -m on the command line", msg("The device is never started. Choose the entry script under Options.")},
    {"Port with one --tuned for each", msg("These models of {} were not run with the ported code's settings: "
                                           "number {}. On the Port page, add a tune run for each model.")},
    {"Without constants (--no-constants)", msg("Without constants, the size is {}.")},
    {"--include and --exclude choose by type",
     msg("{} operators take {} of this size. Use “Only” and “Except” to choose operators by type.")},
    {"--batch 1 captures", msg("A pattern can also be a layer's name. Set the batch to 1 to capture only one row.")},
    {"with --calls N", msg("The recording reached its limit of {}. Calls left out: {}. Give the script less data, "
                           "or limit the number under “Calls”.")},
    {"write --input NAME=FILE",
     msg("Inputs were matched by their order: {}. To match them by name, write NAME=FILE under “Inputs”.")},
    {"Add --record, with the calls", msg("Under “Record”, choose the calls that run the model.")},
    {"Name each with --copy", msg("Enter each of them in the Files section of the form: under “Copy”, under “Share "
                                  "data” to link to it, or under “Do not copy” if the run does not need it.")},
    {"To add one back, name it with --copy",
     msg("To include one of them, enter it under “Copy” in the Files section of the form.")},
    {"use --record in place of --result",
     msg("No tf.function or session returned these numbers. If the script computes them from a model's outputs, choose "
         "the model's calls under “Compare”. If they do not come from the model, enter them under “Leave out”.")},
    {"Otherwise use --record, in the process",
     msg("The log does not show which graph produced the result. If an earlier version of NPU Workbench made this run, "
         "repeat the run. Otherwise choose the model's calls under “Compare”, and run the script that makes these "
         "calls.")},
    {"--record {} covers. Choose the kind",
     msg("The script made no call of the kind “{}”. Choose a kind of call that the script makes in its own process.")},
    {"that --record {} can record",
     msg("The script made no call of the kind “{}”. Check its arguments, or choose another kind of call.")},
    {"or use --no-check", msg("The check run did not reproduce the result on the NPU. Read the log of the check run.")},
    {"Give either --result, with the file", msg("Under “Compare”, choose the model's calls. Or choose the file that "
                                                "the script writes, and enter its name under “Result”.")},
    {"or give --emulate-only", msg("The result was not checked on the device, because the host's Python has no {}. "
                                   "Choose another interpreter under Python, or tick “Emulate only”.")},
    {"Give --dtype one of", msg("There is no type {}. Choose one of: {}.")},
    {"give --dtype bfloat16", msg("its type is {}, which only means two raw bytes. NumPy saves bfloat16 in this way. "
                                  "If the values are bfloat16, read the file as bfloat16.")},
    {"Give the type with --dtype",
     msg("a raw file does not store its type. Its {} bytes could be {} values of these types: {}. Choose the type.")},
    {"such as --dtype float32", msg("a raw file does not store its type. Choose the type, such as float32.")},
    {"Give --shape at most", msg("{} is not a shape. Give at most {} sizes, each above zero, such as 256,10.")},
    {"Add --builder FILE.py:FUNCTION.",
     msg("{} contains weights but no graph. Under “Builder”, enter the function that builds the model.")},
    {"with --custom-objects FILE.py",
     msg("Keras cannot rebuild {}: {} Under “Custom layers”, enter the file that defines the model's layers. If the "
         "file contains only weights, enter the function that builds the model under “Builder”.")},
    {"Give each input with --input",
     msg("The model's inputs are: {}. The arrays given are: {}. Give each input as NAME=FILE under “Inputs” or as "
         "NAME=VALUE under “Feeds”, or choose an output that needs fewer inputs.")},
    {"--feed {} takes a number", msg("The feed {} takes a number, true, false or a list, not {}.")},
};

}  // namespace

const std::vector<WindowSentence>& windowSentences() {
    return sentencesForWindow;
}

}  // namespace npuwb::ui
