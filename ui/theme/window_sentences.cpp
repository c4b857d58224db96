#include "ui/theme/window_sentences.h"

namespace npuwb::ui {
namespace {

const std::vector<WindowSentence> sentencesForWindow = {
    {"If they are no ids, give --kind", msg("Both sides have whole numbers in {}, and those differ by up to {}. If "
                                            "they are no ids, set the kind to “values”.")},
    {"accuracy_drop needs --labels",
     msg("No output has the figure of the criterion {}. accuracy_drop needs labels, and criteria on decisions need "
         "an output that has some. Set the kind of that output, such as “classes”.")},
    {"give --kind image", msg("Save the scores from which they were chosen, and compare those: ties are then "
                              "counted apart. If they are the pixels of a picture, set the kind to “image”.")},
    {"For a raw file, give --dtype",
     msg("For a raw file, choose the type {} under Options. Otherwise save the array with that type.")},
    {"--key chooses another array", msg("The counts differ: {} against {} values. Check that both files hold the "
                                        "same output of the same inputs, or choose another output.")},
    {"give --kind classes or",
     msg("labels need class scores, class ids or one column of probabilities, and these predictions are none of "
         "them. If they are logits, set the kind to “classes” or “multi_label”.")},
    {"as in --kind KEY=KIND",
     msg("An output of shape {} cannot be of the kind {}. Set that kind only for the output that has it.")},
    {"or give --kind multi_label", msg("No output is of the kind multi_label, so the threshold would have no "
                                       "effect. Clear it, or set the kind to “multi_label”.")},
    {"--csv saves them all", msg("These are the worst {} of {} comparisons. Export the metrics to save them all.")},
    {"--exclude leaves one out",
     msg("Not compared, since they cannot be read or paired: {}. You can leave an output out of the comparison.")},
    {"leave it out with --exclude", msg("If {} only describes the run, leave that output out of the comparison.")},
    {"several arrays: {}. Choose one with {}", msg("it holds several arrays: {}. Choose one of them.")},
    {"Give {} one of them", msg("there is no array named {}. The keys are: {}. Choose one of them.")},
    {"Choose it with --mode", msg("{} is a precision mode, not an option. Choose it under Precision.")},
    {"name that with --encoding", msg("If a file is text in another encoding than UTF-8, such as GBK or UTF-16LE, "
                                      "choose that under File > Text encoding.")},
    {"Further gaps, which --json", msg("Further gaps: {}.")},
    {"or let npuwb setup create", msg("No other interpreter with TensorFlow was found on the host. Name one under "
                                      "Python, or let the set-up plan create one.")},
    {"Add --script {} to get", msg("Save the script to get a file that does these steps.")},
    {"Check that --result names",
     msg("Check that “Result” names what the script writes, or choose its calls under “Compare”.")},
    {"Give --cpu the folder", msg("it is given twice. The CPU's folder must be that of a run on the CPU.")},
    {"Give --script.", msg("The trees, the result and the arguments are for a script. Name the script too.")},
    {"Other series, for --series", msg("Other series: {}.")},
    {"--fix can correct", msg("{} of them have a fix.")},
    {"To keep one, name it with --share",
     msg("These links point to a parent of the source folder or to a home folder, and were left out: {}. To keep one, "
         "port in a terminal with npuwb port --share PATH.")},
    {"off; --enable switches", msg("off; switch it on under Options")},
    {"Its largest parts are: {}. Name them",
     msg("Its largest parts are: {}. Move them out of the source folder, or port in a terminal with npuwb port --share "
         "PATH, which links to them.")},
    {"unless you name the data with --copy", msg("A copy of {} needs {}, and the limit is {}.")},
    {"cannot be copied. Name it with --share", msg("this link points to {}, which cannot be copied. Remove the link, "
                                                   "or port in a terminal with npuwb port --leave-out PATH.")},
    {"Make it readable, or name it with", msg("Make it readable, or move it out of the source folder.")},
    {"Use --target compat-v1",
     msg("Horovod cannot be ported to the target tf2. Choose the target compat-v1 or tf1, or move the script to "
         "tf.distribute and choose the distribution tf_strategy.")},
    {"Give -m the entry script's path",
     msg("this is not a Python file in {}. Choose the entry scripts under Options.")},
    {"status, give the vendor's workbook",
     msg("the short built-in list, which names only known problems. For every API's "
         "status, choose the vendor's workbook under Options")},
    {"this is a file. Give -i", msg("this is a file. Open the source folder.")},
    {"no such folder. Give -i", msg("there is no such folder. Open the source folder.")},
    {"C++ source. Give -i", msg("it contains no Python or C++ source. Open the source folder.")},
    {"port without --safe-only", msg("Without this review fix the ranks do not train together. Approve the fix at this "
                                     "line, or make the edit by hand.")},
    {"with -m on the command line", msg("The device is never started. Name the entry script under Options.")},
    {"Port with one --tuned for each", msg("These models of {} were not run with the ported code's settings: "
                                           "number {}. On the Port page, add a tune run for each model.")},
    {"Without constants (--no-constants)", msg("Without constants it is {}.")},
    {"--include and --exclude choose by type", msg("{} operators take {} of it; “Only” and “Except” choose by type.")},
    {"--batch 1 captures", msg("A pattern can be a layer's name too, and a batch of 1 captures one row.")},
    {"with --calls N", msg("The recording reached its limit of {}. Calls left out: {}. Give the script less data, "
                           "or limit the number under “Calls”.")},
    {"write --input NAME=FILE",
     msg("Inputs were matched by their order: {}. To choose, write NAME=FILE under “Inputs”.")},
    {"Add --record, with the calls", msg("Choose the calls that run the model under “Record”.")},
    {"Name each with --copy",
     msg("Name each in the form's Files: under “Copy”, under “Share data” to link to it, or under “Do not copy” if "
         "the run does not need it.")},
    {"To add one back, name it with --copy", msg("To add one back, name it under “Copy” in the form's Files.")},
    {"use --record in place of --result",
     msg("No tf.function or session returned these numbers. If the script computes them from a model's outputs, "
         "choose the model's calls under “Compare”. If they are not the model's, name them under “Leave out”.")},
    {"Otherwise use --record, in the process",
     msg("The log does not say which graph gave it. If an earlier version made this run, repeat it. Otherwise "
         "choose the model's calls under “Compare”, and run the script that makes them.")},
    {"that --record {} covers",
     msg("The script made no call of the kind “{}”. Choose the kind of call that it makes, in its own process.")},
    {"that --record {} takes",
     msg("The script made no call of the kind “{}”. Check its arguments, or choose another kind of call.")},
    {"or use --no-check", msg("The check run did not repeat the result on the NPU. Read its log.")},
    {"Give either --result, with the file", msg("Under “Compare”, choose the model's calls, or choose the file "
                                                "that the script writes and name it under “Result”.")},
    {"or give --emulate-only", msg("It was not checked on the device, since the host's Python has no {}. Choose "
                                   "another under Python, or tick “Emulate only”.")},
    {"Give --dtype one of", msg("There is no type {}. Choose one of: {}.")},
    {"give --dtype bfloat16", msg("its type is {}: two bytes of unstated meaning, which is how bfloat16 is saved. "
                                  "If that is so, read it as bfloat16.")},
    {"Give the type with --dtype",
     msg("a raw file does not say its type. Its {} bytes fit {} values of: {}. Choose the type.")},
    {"such as --dtype float32", msg("a raw file does not say its type. Choose the type, such as float32.")},
    {"Give --shape up to", msg("{} is not a shape. Give up to {} sizes above zero, such as 256,10.")},
    {"Add --builder FILE.py:FUNCTION.",
     msg("{} holds weights but no graph. Name the function that builds the model under “Builder”.")},
    {"with --custom-objects FILE.py",
     msg("Keras cannot rebuild {}: {} Name the file that defines its layers under “Custom layers”. For a file of "
         "weights, name the function that builds the model under “Builder”.")},
    {"Give each input with --input",
     msg("The model's inputs are: {}. The arrays given are: {}. Give each input as NAME=FILE under “Inputs” or as "
         "NAME=VALUE under “Feeds”, or choose an output that needs fewer.")},
    {"--feed {} takes a number", msg("The feed {} takes a number, true, false or a list, not {}.")},
};

}  // namespace

const std::vector<WindowSentence>& windowSentences() {
    return sentencesForWindow;
}

}  // namespace npuwb::ui
