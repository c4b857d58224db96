#include "ui/runs/run_forms.h"

#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/runs/preview/preview.h"
#include "ui/theme/text.h"

namespace npuwb::ui {

void addChipRow(FormRows& rows, const char* key) {
    std::vector<FieldChoice> chips = {
        {"", say("Automatic"), say("The host's, or else {}", chipFamilies().front().name)}};
    for (const ChipFamily& chip : chipFamilies()) {
        chips.push_back({toQt(chip.id), toQt(chip.name)});
    }
    rows.addChoice(
        {key, say("Chip"), {}, say("Chips differ in the precision of HF32 and in the result of an overflow.")}, chips);
}

void addTunedRow(FormRows& rows) {
    rows.addText({"tuned", say("Tuned"), say("The folder of a tune run"),
                  say("The operators that this tune run chose are kept in float32."), Browse::Folder});
}

void addOptionRows(FormRows& rows) {
    rows.addPair({"device", say("Device"), say("Default"), say("The logical device, for ASCEND_DEVICE_ID.")},
                 {"timeLimit", say("Time limit (s)"), say("None"), say("A step that takes longer is ended.")});
}

void addFileRows(FormRows& rows) {
    rows.addHeading(say("Files"));
    rows.addText({"copyFiles", say("Copy"), say("All but secrets and outside links"),
                  say("Parts of the source folder to copy, whatever their size or kind. Give paths relative to that "
                      "folder, separated by semicolons.")});
    rows.addText(
        {"shareFiles", say("Share data"), say("data, or data=host:/data"),
         say("Parts to link to instead of copying. If the script writes there, it changes your original files.")});
    rows.addText({"omitFiles", say("Do not copy"), say("None"), say("Parts that the run does not need.")});
}

RunOptions optionsOf(const FormValues& values) {
    RunOptions options{.device = values.number("device", say("Device"), 0),
                       .files = {values.list("copyFiles"), values.list("shareFiles"), values.list("omitFiles")}};
    if (const std::optional<int> seconds = values.number("timeLimit", say("Time limit (s)"), 1)) {
        options.timeLimit = std::chrono::seconds(*seconds);
    }
    return options;
}

void fillOptions(FormValues& values, const RunOptions& options) {
    values.setNumber("device", options.device);
    values.setList("copyFiles", options.files.copied);
    values.setList("shareFiles", options.files.shared);
    values.setList("omitFiles", options.files.omitted);
    values.set("timeLimit", options.timeLimit ? QString::number(options.timeLimit->count()) : QString());
}

void addModeRows(FormRows& rows, FormValues& values, const QString& key, const std::vector<std::string>& offered,
                 const std::vector<std::string>& usual) {
    if (!values.has(key)) {
        fillModes(values, key, usual);
    }
    std::vector<FieldChoice> choices(offered.size());
    std::ranges::transform(offered, choices.begin(), [](const std::string& name) {
        const PrecisionMode* mode = findPrecisionMode(name);
        return FieldChoice{toQt(name), toQt(name), mode != nullptr ? toQt(mode->summary) : QString()};
    });
    rows.addHeading(say("Precision modes"));
    rows.addTicks(key, choices);
}

std::vector<std::string> modesOf(const FormValues& values, const QString& key) {
    if (values.list(key).empty()) {
        throw Error(msg("Tick at least one precision mode."));
    }
    return values.list(key);
}

void fillModes(FormValues& values, const QString& key, const std::vector<std::string>& modes) {
    std::vector<std::string> names = modes;
    for (std::string& name : names) {
        const PrecisionMode* mode = findPrecisionMode(name);
        name = mode != nullptr ? mode->name : name;
    }
    values.setList(key, names);
}

/// The fields that are named after the key of their option, and hold its words.
constexpr std::array<std::string_view, 4> judgingLists = {"tolerance", "thresholds", "criteria", "kinds"};

void addJudgingRows(FormRows& rows) {
    rows.addHeading(say("Judging"));
    rows.addText({"tolerance", say("Tolerance"), say("By mode"),
                  say("Replaces the default tolerance of each mode. Write KEY=X to set it for one output.")});
    rows.addText({"thresholds", say("Threshold"), "0.5",
                  say("The score above which a label counts as predicted. Write KEY=X to set it for one output.")});
    rows.addText({"criteria", say("Criteria"), say("None, or max_diff<=0.03"),
                  say("Your own limits, instead of the tolerance, separated by semicolons. Put KEY: before a limit to "
                      "set it for one output.")});
    rows.addText({"kinds", say("Kinds"), say("Detect"),
                  say("What the outputs contain, such as logits=classes, separated by semicolons.")});
    rows.addText(
        {"labels", say("Labels"), say("None"), say("True classes, to report each side's accuracy"), Browse::File});
}

RunJudging judgingOf(const FormValues& values) {
    RunJudging judging;
    for (const Option& option : npuwb::optionsOf(judging)) {
        for (const std::string& word : isAmong(option.key, judgingLists) ? values.list(toQt(option.key)) : Words()) {
            option.value.take(word, option.names);
        }
    }
    if (!values.text("labels").empty()) {
        judging.labels = values.path("labels");
        // The form has no field for the labels' key. It keeps the key of a run that is repeated with the same labels.
        if (values.text("labelsWithKey") == values.text("labels") && !values.text("labelsKey").empty()) {
            judging.labelsKey = values.text("labelsKey");
        }
    }
    return judging;
}

void fillJudging(FormValues& values, RunJudging judging) {
    for (const Option& option : npuwb::optionsOf(judging)) {
        if (isAmong(option.key, judgingLists)) {
            values.setList(toQt(option.key), option.value.words());
        }
    }
    values.setText("labels", judging.labels.value_or(""));
    values.setText("labelsWithKey", judging.labels.value_or(""));
    values.setText("labelsKey", judging.labelsKey.value_or(""));
}

}  // namespace npuwb::ui
