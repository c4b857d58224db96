#include "core/project/tested_settings.h"

#include <set>
#include <span>

#include "core/base/strings.h"
#include "core/base/window_hint.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

template <typename Settings>
Message listSettings(const std::vector<Settings>& all) {
    std::vector<Message> texts;
    for (const Settings& one : all) {
        if (!isAmong(one.text(), texts)) {
            texts.push_back(one.text());
        }
    }
    return joinMessages(texts, ", ");
}

Message whyUntested(const PrecisionSettings& ported, const std::vector<TestedSettings>& tested, bool skipsEmulated) {
    for (const TestedSettings& one : tested) {
        if (isPartOf(one, ported) && !one.doubt.empty()) {
            return one.doubt;
        }
    }
    for (const TestedSettings& one : tested) {
        if (one.mode == ported.mode && !one.others) {
            return msg(
                "The ported code has {}, but it is not known which operators “{}” kept. Sweep the ported script "
                "with --tuned or --keep.",
                ported.text(), one.source);
        }
        if (one.mode == ported.mode) {
            return msg("The ported code has {}, but “{}” tested {}. They differ in {}. Use the same settings in both.",
                       ported.text(), one.source, one.text(), listOf(differingOptions(ported, one)));
        }
    }
    const bool hasUnstated = std::ranges::count(tested, "", &TestedSettings::mode) > 0;
    return joinMessages(
        {msg("The ported code has {}, which was not tested. Tested: {}.", ported.text(), listSettings(tested)),
         skipsEmulated ? msg("Emulated results do not count when there are real ones.") : Message(),
         hasUnstated           ? msg("State which mode produced each prediction file.")
         : ported.mode.empty() ? joinMessages({msg("Write a tested mode into the code."),
                                               windowHint(msg("Choose the mode in Configure, and apply it in Port."))})
                               : msg("Test these settings, or port with settings that were tested.")});
}

/// The settings may be tested by one result, or by the results of several models together.
bool isTested(const PrecisionSettings& ported, const std::vector<TestedSettings>& tested) {
    const std::set<std::string> wanted = ported.keptNames();
    std::set<std::string> joined;
    for (const TestedSettings& one : tested) {
        if (!isPartOf(one, ported) || !one.doubt.empty()) {
            continue;
        }
        std::set<std::string> kept = one.keptNames();
        if (kept == wanted) {
            return true;
        }
        if (one.standsFor) {
            joined.merge(kept);
        }
    }
    return !joined.empty() && joined == wanted;
}

void addIfNew(const Message& message, std::vector<Message>& messages) {
    if (std::ranges::none_of(messages, [&](const Message& other) { return other.text() == message.text(); })) {
        messages.push_back(message);
    }
}

}  // namespace

bool isPartOf(const TestedSettings& tested, const PrecisionSettings& ported) {
    std::vector<std::string> differing = differingOptions(ported, tested);
    std::erase(differing, keptOperatorsKey);
    return tested.mode == ported.mode && differing.empty() &&
           std::ranges::includes(ported.keptNames(), tested.keptNames());
}

std::vector<Assessment::Gap> findUntested(const std::vector<PrecisionSettings>& ported,
                                          const std::vector<TestedSettings>& tested) {
    std::vector<TestedSettings> counted = tested;
    // Otherwise a device's result in one mode would make an emulated result in another mode look real.
    if (!std::ranges::all_of(counted, &TestedSettings::isEmulated)) {
        std::erase_if(counted, [](const TestedSettings& one) { return one.isEmulated; });
    }
    std::vector<Assessment::Gap> gaps;
    for (const PrecisionSettings& settings : ported) {
        if (counted.empty() || isTested(settings, counted)) {
            continue;
        }
        // An acceptance covers one specific difference, so the problem's name is derived from both sides.
        std::string both;
        for (const auto& [key, setting] : settings.othersInEffect()) {
            both += key + setting.content;
        }
        for (const TestedSettings& one : counted) {
            both += one.text().text(Language::English);
        }
        gaps.push_back({"settings", whyUntested(settings, counted, counted.size() < tested.size()),
                        join({"untested", settings.mode.empty() ? "default" : settings.mode, shortMark(both)}, ":")});
    }
    return gaps;
}

std::vector<std::string> findFailingModes(const std::vector<PrecisionSettings>& ported,
                                          const std::vector<TestedSettings>& tested, const Assessment& assessment) {
    std::set<std::string> named;
    for (const std::string& problem : assessment.problems()) {
        for (const std::string_view part : split(problem, ':')) {
            named.insert(fileName(part));
        }
    }
    std::vector<std::string> modes;
    for (const TestedSettings& one : tested) {
        const bool isPorted = std::ranges::count(ported, one.mode, &PrecisionSettings::mode) > 0;
        if (isPorted && !one.mode.empty() && !isAmong(one.mode, modes) &&
            std::ranges::any_of(one.subjects, [&](const std::string& name) { return named.contains(name); })) {
            modes.push_back(one.mode);
        }
    }
    return modes;
}

Message describeSettings(const std::vector<PrecisionSettings>& ported, const std::vector<TestedSettings>& tested) {
    return joinMessages({msg("Tested: {}.", listSettings(tested)),
                         ported.empty() ? Message() : msg("The ported code has {}.", listSettings(ported))});
}

Blocks settingsBlocks(const std::vector<PrecisionSettings>& ported, const std::vector<TestedSettings>& tested) {
    if (tested.empty()) {
        return {};
    }
    Table table{{{msg("Settings"), Align::Left}, {msg("From"), Align::Left}, {msg("Mode and options"), Align::Left}}};
    for (const PrecisionSettings& one : ported) {
        table.rows.push_back({Cell::of(msg("Ported code")), Cell::of(one.source), Cell::of(one.text())});
    }
    // One row for each run, and one for the files that the user gave.
    for (auto first = tested.begin(); first != tested.end();) {
        const auto last = std::find_if(first, tested.end(), [&](const TestedSettings& one) {
            const bool areBothGiven = !one.others && !first->others;
            return one.isEmulated != first->isEmulated || (!areBothGiven && one.source.text() != first->source.text());
        });
        std::vector<Message> sources;
        std::vector<Message> settings;
        for (const TestedSettings& one : std::span(first, last)) {
            addIfNew(one.source, sources);
            addIfNew(one.text(), settings);
        }
        const Message all = joinMessages(settings, "; ");
        table.rows.push_back(
            {Cell::of(first->isEmulated ? msg("Tested (emulated)") : msg("Tested")),
             Cell::of(sources.size() > 2 ? msg("{} prediction files", sources.size()) : joinMessages(sources, "; ")),
             Cell::of(first->others ? all : msg("{} (other options not known)", all))});
        first = last;
    }
    return {table};
}

}  // namespace npuwb
