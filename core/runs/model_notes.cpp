#include "core/base/number_format.h"
#include "core/base/unicode.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/runs/model_request.h"

namespace npuwb {
namespace {

/// An empty object if the step wrote none.
Json partOfModelFile(const std::string& outputFolder, const char* key) {
    const std::string path = outputFolder + "/model.json";
    return pathExists(path) ? parseJson(*openFile(path)).value(key, Json::object()) : Json::object();
}

Message describeRecordedModel(const Json& model) {
    const std::size_t calls = model.value("calls", std::size_t{0});
    return plural(calls, "{} ({} weights, {} call)", "{} ({} weights, {} calls)", displayable(model.value("name", "")),
                  formatCount(model.value("weights", std::uint64_t{0})), formatCount(calls));
}

Message otherRecordedModels(const Json& recording) {
    constexpr std::size_t mostListed = 12;
    std::vector<Message> models;
    for (const Json& model : recording.value("others", Json::array())) {
        if (models.size() == mostListed) {
            models.push_back(Message::verbatim("…"));
            break;
        }
        models.push_back(msg("number {}, {}", model.value("number", 0), describeRecordedModel(model)));
    }
    return joinMessages(models, "; ");
}

std::vector<Assessment::Gap> recordingGaps(const Json& recording) {
    std::vector<Assessment::Gap> gaps;
    if (const Message others = otherRecordedModels(recording); !others.empty() && !recording.value("picked", false)) {
        gaps.push_back({"",
                        msg("The script calls other models too, which were not checked: {}. Run each model with "
                            "--pick NUMBER.",
                            others),
                        "other-models"});
    }
    if (const std::size_t calls = recording.value("over_limit", std::size_t{0}); calls > 0) {
        gaps.push_back({"",
                        msg("The recording reached its limit of {}. Calls left out: {}. Give the script less data, or "
                            "take the first calls with --calls N.",
                            formatBytes(recording.value("limit_bytes", std::uint64_t{0})), formatCount(calls)),
                        std::string(recordingCutShort)});
    }
    if (const std::size_t calls = recording.value("other_shapes", std::size_t{0}); calls > 0) {
        gaps.push_back({"",
                        msg("The model needs a separate graph for each input shape, so only the most common shape was "
                            "used. Calls left out: {}. Give the script inputs of one shape.",
                            formatCount(calls)),
                        "other-shapes"});
    }
    return gaps;
}

Blocks recordingNotes(const Json& recording) {
    if (recording.empty()) {
        return {};
    }
    const Json taken = recording.value("taken", Json::object());
    std::vector<Message> sentences = {
        msg("The model and its inputs were recorded from the script: {}.", describeRecordedModel(taken)),
        msg("The frozen model gives the same results as the script. Calls checked: {}.",
            formatCount(recording.value("batches", std::size_t{0})))};
    const Message others = otherRecordedModels(recording);
    if (!others.empty()) {
        sentences.push_back(msg("It is model number {}.", taken.value("number", 0)));
    }
    if (!others.empty() && recording.value("picked", false)) {
        sentences.push_back(msg("Left out by your choice: {}.", others));
    }
    if (const std::size_t calls = recording.value("earlier_weights", std::size_t{0}); calls > 0) {
        sentences.push_back(
            msg("The model's weights changed during the script, and the last weights were used. Earlier calls left "
                "out: {}.",
                formatCount(calls)));
    }
    if (const std::size_t calls = recording.value("training", std::size_t{0}); calls > 0) {
        sentences.push_back(msg("Calls left out because they train or compute gradients: {}.", formatCount(calls)));
    }
    Blocks blocks = {Paragraph{joinMessages(sentences)}};
    Callout missing{Tone::Warning, msg("Only a part of the script's work was recorded")};
    for (const Assessment::Gap& gap : recordingGaps(recording)) {
        missing.lines.push_back(gap.what);
    }
    if (!missing.lines.empty()) {
        blocks.emplace_back(std::move(missing));
    }
    return blocks;
}

}  // namespace

std::vector<Assessment::Gap> modelGaps(const std::string& outputFolder) {
    return recordingGaps(partOfModelFile(outputFolder, "recording"));
}

Blocks modelNotes(const std::string& outputFolder) {
    const Json notes = partOfModelFile(outputFolder, "notes");
    const auto names = [&](const char* kind) { return listOf(notes.value(kind, std::vector<std::string>()), 5); };
    Blocks blocks = recordingNotes(partOfModelFile(outputFolder, "recording"));
    if (notes.contains("random")) {
        blocks.emplace_back(
            Callout{Tone::Warning,
                    msg("The model draws random numbers"),
                    {msg("Two runs differ after these operators, whatever the precision: {}. Export the "
                         "model for inference, or switch its training flag off with --feed.",
                         names("random"))}});
    }
    if (notes.contains("after_selection")) {
        blocks.emplace_back(Callout{
            Tone::Info,
            msg("Some outputs come after NMS, TopK or ArgMax"),
            {msg("A tiny difference can change what is selected, so these outputs may differ widely even in a correct "
                 "model: {}.",
                 names("after_selection")),
             notes.contains("before_selection")
                 ? msg("The inputs of those operators were added to the outputs: {}.", names("before_selection"))
                 : msg("Compare an output from before {} instead. Name it with --output.", names("selecting"))}});
    }
    if (notes.contains("initial_weights")) {
        blocks.emplace_back(Paragraph{msg("No weights were given, so the model has the weights from its builder, "
                                          "initialised with seed 0. Give trained weights with --model."),
                                      Tone::Muted});
    }
    if (notes.contains("by_order")) {
        blocks.emplace_back(Paragraph{
            msg("Inputs were matched by their order: {}. To choose, write --input NAME=FILE.", names("by_order")),
            Tone::Warning});
    }
    if (notes.contains("unused_arrays")) {
        blocks.emplace_back(
            Paragraph{msg("These arrays match no input of the model: {}.", names("unused_arrays")), Tone::Warning});
    }
    return blocks;
}

std::optional<Callout> modelMistake(const std::string& outputFolder) {
    const std::string path = outputFolder + "/mistake.json";
    if (!pathExists(path)) {
        return std::nullopt;
    }
    const Json mistake = parseJson(*openFile(path));
    std::vector<Message> values;
    for (const std::string& value : mistake.value("values", std::vector<std::string>())) {
        values.push_back(Message::verbatim(displayable(value)));
    }
    return Callout{
        Tone::Bad, msg("The model could not be run"), {Message(displayable(mistake.value("sentence", "")), values)}};
}

}  // namespace npuwb
