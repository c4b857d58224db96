
#include "core/base/unicode.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/runs/model_request.h"

namespace npuwb {

Blocks modelNotes(const std::string& outputFolder) {
    const std::string path = outputFolder + "/model.json";
    if (!pathExists(path)) {
        return {};
    }
    const Json notes = parseJson(*openFile(path)).value("notes", Json::object());
    const auto names = [&](const char* kind) { return listOf(notes.value(kind, std::vector<std::string>()), 5); };
    Blocks blocks;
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
            {msg("A tiny difference can change what is selected, so these may differ widely in a healthy model: {}.",
                 names("after_selection")),
             notes.contains("before_selection")
                 ? msg("What those operators read was added to the outputs: {}.", names("before_selection"))
                 : msg("Judge by an output from before {}; --output names one.", names("selecting"))}});
    }
    if (notes.contains("initial_weights")) {
        blocks.emplace_back(Paragraph{msg("No weights were given, so the model has those that its builder left, drawn "
                                          "with seed 0. --model gives trained ones."),
                                      Tone::Muted});
    }
    if (notes.contains("by_order")) {
        blocks.emplace_back(Paragraph{
            msg("Inputs were matched by their order: {}. To choose, write --input NAME=FILE.", names("by_order")),
            Tone::Warning});
    }
    if (notes.contains("unused_arrays")) {
        blocks.emplace_back(Paragraph{msg("No input takes these arrays: {}.", names("unused_arrays")), Tone::Warning});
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
