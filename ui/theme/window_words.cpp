#include "ui/theme/window_words.h"

#include <QRegularExpression>

#include <algorithm>
#include <atomic>
#include <map>

#include "core/base/strings.h"
#include "core/base/window_hint.h"
#include "ui/theme/text.h"
#include "ui/theme/window_sentences.h"

namespace npuwb::ui {
namespace {

std::atomic<bool> usesWindowWords = false;

/// If a flag's control differs between pages, its entry uses neutral words.
const std::map<std::string, Message, std::less<>>& controlsByFlag() {
    const auto named = [](const Message& label) { return msg("“{}”", label); };
    static const std::map<std::string, Message, std::less<>> controls = {
        {"--all-keys", named(msg("All outputs"))},
        {"--arch", named(msg("Architecture"))},
        {"--batch", named(msg("Batch"))},
        {"--builder", named(msg("Builder"))},
        {"--calls", named(msg("Calls"))},
        {"--copy", named(msg("Copy"))},
        {"--criterion", named(msg("Criteria"))},
        {"--custom-objects", named(msg("Custom layers"))},
        {"--dtype", msg("the type under Options")},
        {"--emulate-only", named(msg("Emulate only"))},
        {"--exclude", msg("the list of things to leave out")},
        {"--feed", named(msg("Feeds"))},
        {"--graph", named(msg("Graph"))},
        {"--input", named(msg("Inputs"))},
        {"--keep", named(msg("Keep"))},
        {"--key", msg("the choice of the output")},
        {"--kind", named(msg("Kind"))},
        {"--labels", named(msg("Labels"))},
        {"--labels-key", msg("the choice of the labels' array")},
        {"--leave-out", named(msg("Do not copy"))},
        {"--model", named(msg("Model"))},
        {"--original", named(msg("CPU folder"))},
        {"--output", named(msg("Outputs"))},
        {"--pattern", named(msg("Pattern"))},
        {"--pick", named(msg("Model number"))},
        {"--ported", named(msg("NPU folder"))},
        {"--python", named(Message::verbatim("Python"))},
        {"--record", named(msg("Record"))},
        {"--result", named(msg("Result"))},
        {"--script", named(msg("Script"))},
        {"--seeded", named(msg("Seeded"))},
        {"--series", named(msg("Series"))},
        {"--shape", msg("the shape under Options")},
        {"--share", named(msg("Share data"))},
        {"--signature", named(msg("Signature"))},
        {"--size-limit", named(msg("Limit (GiB)"))},
        {"--tags", named(msg("Tags"))},
        {"--target", named(msg("Target"))},
        {"--threshold", named(msg("Threshold"))},
        {"--time", named(msg("Run"))},
        {"--tol", named(msg("Tolerance"))},
        {"--trials", named(msg("Trial limit"))},
        {"--tuned", named(msg("Tuned"))},
    };
    return controls;
}

/// A flag is replaced together with its placeholder, as in "--pick NUMBER". A whole command is matched to the end of
/// its clause and left unchanged.
std::string withControls(std::string_view source, Language language) {
    static const QRegularExpression part(
        R"(npuwb [a-z](?:[^.,;。，；]|\.\w)*|(?<![\w-])(--[a-z][a-z-]*+)(?!=)(?: (?:N|NAME|NUMBER|PATH|FILE)\b(?![=.]\w))?)");
    const QString text = toQt(source);
    QString worded;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& found : part.globalMatch(text)) {
        if (const auto control = controlsByFlag().find(found.captured(1).toStdString());
            control != controlsByFlag().end()) {
            worded += text.sliced(done, found.capturedStart() - done) + toQt(control->second.text(language));
            done = found.capturedEnd();
        }
    }
    return QString(worded + text.sliced(done)).toStdString();
}

/// Some messages get their flag as an argument.
bool isKeyFlag(const Message& argument) {
    return argument.isVerbatim() && isAnyOf(argument.source(), {"--key", "--labels-key"});
}

bool mayNameFlag(const Message& message) {
    return !message.isVerbatim() && (contains(message.source(), " -") || contains(message.source(), "--") ||
                                     std::ranges::any_of(message.arguments(), isKeyFlag) ||
                                     std::ranges::any_of(message.arguments(), mayNameFlag));
}

Message reworded(const Message& message, Language language) {
    if (!mayNameFlag(message)) {
        return message;
    }
    std::vector<Message> arguments;
    for (const Message& argument : message.arguments()) {
        const bool isRemedy = isKeyFlag(argument) && contains(message.source(), "with {}");
        arguments.push_back(isRemedy ? controlsByFlag().at(argument.source()) : reworded(argument, language));
    }
    const auto sentence = std::ranges::find_if(
        windowSentences(), [&](const WindowSentence& one) { return contains(message.source(), one.phrase); });
    if (sentence != windowSentences().end()) {
        return {sentence->wording.source(), arguments};
    }
    // The new source is translated already, so the catalogue leaves it alone.
    return {contains(message.source(), "--") ? withControls(translate(message.source(), language), language)
                                             : message.source(),
            arguments};
}

}  // namespace

std::string inWindowWords(const Message& message, Language language) {
    // A hint that follows a flag would name the control a second time.
    return mayNameFlag(message) ? reworded(withoutWindowHints(message), language).text(language)
                                : message.text(language);
}

void useWindowWords() {
    usesWindowWords = true;
}

QString toQt(const Message& message) {
    return toQt(usesWindowWords ? inWindowWords(message) : message.text());
}

}  // namespace npuwb::ui
