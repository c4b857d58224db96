#include "core/project/project_summary.h"

#include <array>

#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/project_json.h"
#include "core/project/project_paths.h"

namespace npuwb {
namespace {

enum class InputStanding { Unchanged, Present, BuiltIn, Changed, Missing };
constexpr std::array<std::string_view, 5> standingIds = {"unchanged", "present", "built-in", "changed", "missing"};

struct InputRow {
    std::string path;
    InputStanding standing = InputStanding::Present;
    std::vector<WorkStep> steps;
};

InputStanding standingOfInput(const ProjectSummary& summary, const std::string& path) {
    const auto problem = std::ranges::find(summary.problems, path, &InputProblem::path);
    if (problem != summary.problems.end()) {
        return problem->fault == InputFault::Missing ? InputStanding::Missing : InputStanding::Changed;
    }
    if (path.starts_with(samplePrefix)) {
        return InputStanding::BuiltIn;
    }
    return summary.project.inputs.contains(path) ? InputStanding::Unchanged : InputStanding::Present;
}

std::vector<InputRow> inputRows(const ProjectSummary& summary) {
    std::vector<InputRow> rows;
    for (const std::string& path : inputPaths(summary.project)) {
        rows.push_back({path, standingOfInput(summary, path), {}});
    }
    forEachPath(summary.project, [&](const std::string& path, PathUse use) {
        const auto row = std::ranges::find(rows, path, &InputRow::path);
        if (use.role != PathRole::Mention && row != rows.end() && !isAmong(use.step, row->steps)) {
            row->steps.push_back(use.step);
        }
    });
    return rows;
}

Cell standingCell(InputStanding standing) {
    switch (standing) {
    case InputStanding::Unchanged: return Cell::of(msg("unchanged"), Tone::Good);
    case InputStanding::Present: return Cell::of(msg("present"));
    case InputStanding::BuiltIn: return Cell::of(msg("built in"), Tone::Muted);
    case InputStanding::Changed: return Cell::of(msg("changed"), Tone::Warning);
    case InputStanding::Missing: break;
    }
    return Cell::of(msg("missing"), Tone::Bad);
}

FactList factsOf(const ProjectSummary& summary) {
    const Project& project = summary.project;
    FactList list;
    const auto add = [&](const Message& name, std::string_view value) {
        if (!value.empty()) {
            list.facts.push_back({name, Message::verbatim(value)});
        }
    };
    add(msg("Project"), summary.path);
    add(msg("Title"), project.details.title);
    add(msg("Author"), project.details.author);
    add(msg("Notes"), project.details.notes);
    add(msg("Chip"), project.details.chip);
    add(msg("CANN version"), project.details.cannVersion);
    list.facts.push_back({msg("Host"), hostLabel(project.host)});
    if (!project.environment.empty()) {
        list.facts.push_back({msg("Environment checks"), msg("saved in the project")});
    }
    if (!project.decisions.fixes.empty()) {
        const auto rejected = static_cast<std::size_t>(std::ranges::count_if(
            project.decisions.fixes, [](const auto& entry) { return entry.second == FixDecision::Rejected; }));
        list.facts.push_back({msg("Review decisions"),
                              msg("{} approved, {} rejected", project.decisions.fixes.size() - rejected, rejected)});
    }
    const auto addKeys = [&](const Message& name, const auto& byKey) {
        std::vector<std::string> keys;
        for (const auto& entry : byKey) {
            keys.push_back(entry.first);
        }
        add(name, listOf(keys).text());
    };
    addKeys(msg("Edited by hand"), project.decisions.edits);
    addKeys(msg("Marked findings"), project.decisions.marks);
    addKeys(msg("Excluded files"), project.decisions.excluded);
    add(msg("Text encoding"), project.encoding);
    add(msg("Ported folder"), project.portedTree);
    add(msg("Chosen mode"), project.chosenMode);
    for (const auto& [name, request] : project.comparisons) {
        const std::size_t count = request.candidates.size();
        list.facts.push_back(
            {msg("Comparison “{}”", name), request.isComplete()
                                               ? plural(count, "{} against {} candidate", "{} against {} candidates",
                                                        fileName(request.reference), count)
                                               : msg("it has no reference or no candidate")});
    }
    add(msg("Precision mode"), project.options.mode.value_or(""));
    add(msg("Options"), join(optionWords(project.options.values), " "));
    for (const auto& [step, acceptance] : project.accepted) {
        const Message who = joinMessages({Message::verbatim(acceptance.by), Message::verbatim(acceptance.date)}, ", ");
        list.facts.push_back({msg("Accepted: {}", workStepTitle(step)), who.empty()
                                                                            ? Message::verbatim(acceptance.reason)
                                                                            : msg("{} ({})", acceptance.reason, who)});
        list.facts.push_back({msg("Validity"), describeBinding(acceptance)});
    }
    return list;
}

Table inputTable(const std::vector<InputRow>& rows) {
    Table table{.columns = {{msg("Step"), Align::Left}, {msg("State"), Align::Left}, {msg("Input"), Align::Left}}};
    for (const InputRow& row : rows) {
        std::vector<Message> titles;
        std::ranges::transform(row.steps, std::back_inserter(titles), workStepTitle);
        table.rows.push_back(
            {Cell::of(joinMessages(titles, ", ")), standingCell(row.standing), Cell::verbatim(row.path)});
    }
    return table;
}

}  // namespace

ProjectSummary summariseProject(Project project, const std::string& path, const Job& job) {
    std::vector<InputProblem> problems = checkInputs(project, job);
    return {std::move(project), path, std::move(problems)};
}

Blocks projectBlocks(const ProjectSummary& summary) {
    Blocks blocks = {factsOf(summary)};
    const std::vector<InputRow> rows = inputRows(summary);
    if (rows.empty()) {
        blocks.emplace_back(Paragraph{msg("The project reads no input yet."), Tone::Muted});
        return blocks;
    }
    blocks.emplace_back(inputTable(rows));
    const std::string file = shellWord(summary.path);
    const auto addAdvice = [&](InputFault fault, Tone tone, const auto& title, const Message& remedy) {
        const auto count = static_cast<std::size_t>(std::ranges::count(summary.problems, fault, &InputProblem::fault));
        if (count > 0) {
            blocks.emplace_back(Callout{tone, title(count), {remedy}});
        }
    };
    addAdvice(
        InputFault::Missing, Tone::Bad,
        [](std::size_t count) {
            return plural(count, "{} input is missing or cannot be read", "{} inputs are missing or cannot be read",
                          count);
        },
        msg("If an input has moved: {}", "npuwb project " + file + " --relink OLD=NEW"));
    addAdvice(
        InputFault::Changed, Tone::Warning,
        [](std::size_t count) {
            return plural(count, "{} input has changed since the project was saved",
                          "{} inputs have changed since the project was saved", count);
        },
        msg("If the change is intended: {}", "npuwb project " + file + " --update"));
    if (summary.problems.empty()) {
        blocks.emplace_back(Callout{Tone::Good,
                                    msg("No input is missing or changed"),
                                    {msg("For each step's verdict: {}", "npuwb report " + file)}});
    }
    return blocks;
}

Json toJson(const ProjectSummary& summary) {
    Json inputs = Json::array();
    for (const InputRow& row : inputRows(summary)) {
        std::vector<std::string_view> steps;
        std::ranges::transform(row.steps, std::back_inserter(steps), workStepId);
        inputs.push_back(
            {{"path", row.path}, {"state", standingIds.at(static_cast<std::size_t>(row.standing))}, {"steps", steps}});
    }
    const auto countOf = [&](InputFault fault) {
        return std::ranges::count(summary.problems, fault, &InputProblem::fault);
    };
    return {{"file", absolutePath(summary.path)},
            {"missing", countOf(InputFault::Missing)},
            {"changed", countOf(InputFault::Changed)},
            {"inputs", inputs},
            {"project", projectToJson(summary.project)}};
}

}  // namespace npuwb
