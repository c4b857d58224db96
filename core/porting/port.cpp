#include "core/porting/port.h"

#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/window_hint.h"
#include "core/porting/cpp_sources.h"
#include "core/porting/cuda_files.h"
#include "core/porting/dependency_files.h"
#include "core/porting/fix_settling.h"
#include "core/porting/kept_names.h"
#include "core/porting/kept_operators.h"
#include "core/porting/launch_script.h"
#include "core/porting/lint/cpp_options.h"
#include "core/porting/lint/lint_pass.h"
#include "core/porting/notebook_findings.h"
#include "core/porting/project_facts.h"
#include "core/porting/project_tree.h"
#include "core/porting/source_reading.h"

namespace npuwb {
namespace fs = std::filesystem;
namespace {

void checkDistribution(std::optional<Target> target, Distributed distributed) {
    if (target == Target::Tf2 && distributed == Distributed::Horovod) {
        throw Error(
            msg("Horovod cannot be ported to the target tf2. Use --target compat-v1 or tf1, or move the script to "
                "tf.distribute and use -d tf_strategy."));
    }
}

void checkRequest(const PortRequest& request) {
    for (const auto& rules : {request.disabledRules, request.enabledRules}) {
        std::ranges::for_each(rules, ruleById);
    }
    if (request.mode) {
        precisionMode(*request.mode);
    }
    requireSoundOptions(request);
    checkDistribution(request.target, request.distributed);
}

std::vector<std::string> entryScriptsIn(const PortRequest& request) {
    std::vector<std::string> paths;
    std::error_code ignored;
    const fs::path project = fs::canonical(request.input, ignored);
    for (const std::string& given : request.entryScripts) {
        const auto relativeOf = [&](const fs::path& path) {
            return fs::canonical(path, ignored).lexically_relative(project).string();
        };
        const auto isInside = [&](const std::string& path) {
            return !path.empty() && !path.starts_with("../") &&
                   languageOfFile(project / path) == SourceLanguage::Python;
        };
        const std::string path = isInside(relativeOf(given)) ? relativeOf(given) : relativeOf(project / given);
        if (!isInside(path)) {
            throw Error::in(given,
                            msg("this is not a Python file in {}. Give -m the entry script's path.", request.input));
        }
        paths.push_back(path);
    }
    return paths;
}

/// Starts reading the request's workbook at once, because that takes as long as parsing a small source folder.
std::future<ApiSupport> readWorkbookMeanwhile(const PortRequest& request) {
    return request.workbook ? std::async(std::launch::async, ApiSupport::fromWorkbook, *request.workbook)
                            : std::future<ApiSupport>();
}

ApiSupport loadApiSupport(PortResult& result, std::future<ApiSupport> given) {
    const std::optional<std::string> workbook =
        result.request.workbook ? result.request.workbook : findInstalledWorkbook(result.target);
    result.usesWorkbook = workbook.has_value();
    if (!workbook) {
        result.apiSource =
            msg("the short built-in list, which names only known problems. For every API's status, give the vendor's "
                "workbook with -l{}",
                windowHint(msg(", or under Options in the window")));
        return ApiSupport::builtIn(result.target);
    }
    ApiSupport support = given.valid() ? given.get() : ApiSupport::fromWorkbook(*workbook);
    const bool fitsTarget = support.isForTf1() == (result.target == Target::Tf1);
    result.apiSource =
        fitsTarget
            ? msg("the vendor's list of 2022, in {}", *workbook)
            : msg("the vendor's list of 2022, in {}, which seems to be for the other major version of TensorFlow",
                  *workbook);
    return support;
}

ProjectSettings settingsFor(const PortResult& result) {
    const PortRequest& request = result.request;
    ProjectSettings settings{.target = result.target,
                             .distributed = request.distributed,
                             .mode = request.mode ? &precisionMode(*request.mode) : nullptr,
                             .options = &request.options};
    settings.folder = request.input;
    settings.lintOnly = request.lintOnly;
    settings.keepsOperators = !request.kept.empty() && foreignKeepFiles(result).empty();
    settings.isPackage = std::ranges::count(result.tree, "__init__.py", &TreeEntry::path) > 0;
    for (const Rule& rule : allRules()) {
        const bool fitsPort = (rule.targets.empty() || isAmong(settings.target, rule.targets)) &&
                              (rule.modes.empty() || isAmong(settings.distributed, rule.modes));
        const bool isAboutFiles = isAnyOf(rule.id, {"syntax-error", "file-not-read", "file-not-ported"});
        const bool applies = rule.isLint || (request.lintOnly ? isAboutFiles : fitsPort);
        if (applies && !request.disabledRules.contains(rule.id) &&
            (rule.isOnByDefault || request.enabledRules.contains(rule.id))) {
            settings.rules.push_back(&rule);
        }
    }
    return settings;
}

void portFile(ParsedFile& parsed, const ProjectSettings& settings) {
    PortedFile& file = parsed.file;
    if (parsed.script) {
        RuleContext context(*parsed.script, file, settings);
        context.runRules();
        noteModelCode(context, file);
    }
    if (file.language == SourceLanguage::Cpp && !settings.lintOnly) {
        portCppSource(file, settings);
    }
    if (file.language == SourceLanguage::Cpp) {
        lintCppSource(file, settings);
    }
    if (isDependencyFile(file.path) && !settings.lintOnly) {
        portDependencies(file, settings);
    }
    for (std::vector<Finding>* findings : {&file.findings, &file.unreached}) {
        std::erase_if(*findings, [&](const Finding& finding) { return !settings.isOn(finding.rule); });
    }
    finishFile(file);
    placeInCells(file);
}

void addLaunchScript(PortResult& result) {
    if (std::ranges::count(result.tree, launchScriptName, &TreeEntry::path) > 0) {
        result.findings.push_back(
            makeFinding("launch-script-kept", "", 0,
                        msg("The source folder already has {}, so no launch script was added", launchScriptName)));
    } else if (const std::optional<std::string> entry = likeliestTrainingScript(result.files)) {
        result.files.push_back(makeLaunchScript(*entry));
        finishFile(result.files.back());
        std::ranges::sort(result.files, {}, &PortedFile::path);
    }
}

void portFiles(PortResult& result, ParsedFiles& files, const std::vector<std::string>& entryScripts,
               std::future<ApiSupport> givenWorkbook, const Job& job) {
    std::erase(files, nullptr);
    const PortRequest& request = result.request;
    const ProjectIndex index = indexFiles(files, request.input);
    Reach reach(index);
    const std::vector<std::size_t> entries = markEntryScripts(files, entryScripts, {.index = &index, .reach = &reach});
    // The lint checks every file that it is given.
    if (!request.lintOnly) {
        reach.startFrom(entries);
    }
    std::tie(result.target, result.targetReason) = request.target ? std::pair(*request.target, msg("you chose it"))
                                                                  : detectTarget(files, reach, request.distributed);
    checkDistribution(result.target, request.distributed);
    const ApiSupport support = loadApiSupport(result, std::move(givenWorkbook));
    ProjectSettings settings = settingsFor(result);
    settings.apiSupport = &support;
    settings.index = &index;
    settings.reach = &reach;
    std::ranges::move(findCudaFiles(result, files, settings, job), std::back_inserter(result.findings));
    for (const auto& parsed : files) {
        learnFromFile(*parsed, settings);
    }
    std::ranges::move(findInWholeProject(files, settings), std::back_inserter(result.findings));

    Progress progress(job, msg("Applying the rules"), files.size());
    parallelFor(files.size(), [&](std::size_t file) {
        portFile(*files[file], settings);
        progress.advance(1);
    });
    // A rule may read other files, so the parsed scripts are freed only after all rules have run.
    parallelFor(files.size(), [&](std::size_t file) { files[file]->script.reset(); });
    for (const auto& parsed : files) {
        if (parsed->isUnreadable) {
            std::erase_if(result.tree, [&](const TreeEntry& entry) { return entry.path == parsed->file.path; });
        }
        if (parsed->file.language != SourceLanguage::Other || !parsed->file.fixes.empty() ||
            !parsed->file.findings.empty()) {
            result.files.push_back(std::move(parsed->file));
        }
    }
    std::ranges::move(findGapsInPort(result), std::back_inserter(result.findings));
    if (settings.isOn("launch-script")) {
        addLaunchScript(result);
    }
    if (settings.isOn("keep-dtype") && (request.isTuned || !request.kept.empty())) {
        addKeepFiles(result, settings.isOn("keep-dtype-list"));
    }
    if (!request.lintOnly && keepsAnyOperator(result)) {
        protectKeptNames(result);
    }
    std::erase_if(result.findings, [&](const Finding& finding) { return !settings.isOn(finding.rule); });
}

}  // namespace

PortResult analyseProject(const PortRequest& request, const Job& job) {
    checkRequest(request);
    if (!isFolder(request.input)) {
        throw Error::in(request.input, pathExists(request.input)
                                           ? msg("this is a file. Give -i the source folder, and -m the entry script.")
                                           : msg("there is no such folder. Give -i the source folder."));
    }
    const std::vector<std::string> entryScripts = entryScriptsIn(request);
    std::future<ApiSupport> workbook = readWorkbookMeanwhile(request);
    ProjectTree tree = walkProject(request.input, job);
    std::vector<const TreeEntry*> sources;
    for (const TreeEntry& entry : tree.entries) {
        // An earlier port wrote that module, and it is copied as it is.
        const bool isFile = entry.kind == TreeEntry::Kind::File && !isKeepModule(request.input + "/" + entry.path);
        if (isFile && (languageOfFile(request.input, entry) != SourceLanguage::Other || isDependencyFile(entry.path))) {
            sources.push_back(&entry);
        }
    }
    if (sources.empty()) {
        throw Error::in(request.input, msg("it contains no Python or C++ source. Give -i the source folder."));
    }
    ParsedFiles files(sources.size());
    Progress progress(job, msg("Parsing the sources"), sources.size());
    // The largest files go first, so that no thread is still parsing a large file alone at the end.
    std::vector<std::size_t> order(sources.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return sources[index]->size; });
    std::atomic<std::size_t> next = 0;
    parallelFor(sources.size(), [&](std::size_t /*turn*/) {
        const std::size_t index = order[next++];
        files[index] = readAndParse(request, *sources[index], job);
        progress.advance(1);
    });
    PortResult result{.request = request, .findings = std::move(tree.findings), .tree = std::move(tree.entries)};
    portFiles(result, files, entryScripts, std::move(workbook), job);
    return result;
}

PortResult lintFiles(const PortRequest& request, const std::vector<std::string>& judged,
                     const std::vector<std::string>& others, const Job& job) {
    PortResult result{.request = request};
    ParsedFiles files(judged.size() + others.size());
    ProjectSettings settings = settingsFor(result);
    std::mutex learning;
    Progress progress(job, msg("Parsing the sources"), files.size());
    parallelFor(files.size(), [&](std::size_t index) {
        const std::string& path = index < judged.size() ? judged[index] : others[index - judged.size()];
        files[index] = readAndParse(request, {.path = path, .size = stampOf(request.input + "/" + path).size}, job);
        if (!files[index]) {
            // C++ that has nothing to do with sessions.
            files[index] = std::make_unique<ParsedFile>(ParsedFile{{.path = path, .language = SourceLanguage::Other}});
        }
        ParsedFile& parsed = *files[index];
        {
            const std::scoped_lock lock(learning);
            learnFromFile(parsed, settings);
        }
        // Most files are not needed again, and the syntax trees of a large folder would fill the memory.
        if (!mentionsAdapter(parsed.file.source.text())) {
            parsed.imports = importPathsOf(parsed);
            parsed.script.reset();
            parsed.file.source = {};
        }
        progress.advance(1);
    });
    const ProjectIndex index = indexFiles(files, request.input);
    const Reach reach(index);
    result.target = settings.target = detectTarget(files, reach, Distributed::None).first;
    settings.index = &index;
    settings.reach = &reach;
    parallelFor(judged.size(), [&](std::size_t file) {
        job.throwIfCancelled();
        portFile(*files[file], settings);
    });
    for (std::size_t file = 0; file < judged.size(); ++file) {
        result.files.push_back(std::move(files[file]->file));
    }
    return result;
}

PortResult analyseText(const PortRequest& request, const std::string& path, std::string_view bytes) {
    checkRequest(request);
    ParsedFiles files;
    files.push_back(parseFile(path, bytes, {}));
    PortResult result{.request = request};
    portFiles(result, files, request.entryScripts, {}, {});
    return result;
}

}  // namespace npuwb
