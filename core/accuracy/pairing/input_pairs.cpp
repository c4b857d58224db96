#include "core/accuracy/pairing/input_pairs.h"

#include <utility>

#include "core/accuracy/pairing/file_matching.h"
#include "core/accuracy/pairing/stacking.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

std::string nameWithin(const std::string& group, const std::string& key) {
    return group.empty() || key.empty() ? group + key : group + "/" + key;
}

/// For the keys of a file whose outputs are named "GROUP/KEY".
KeyWishes wishesOf(const CompareRequest& request, const std::string& group, const TensorFile* onlyFile = nullptr) {
    // The flag is true if the key is the full name of an array. It then does not match the end of another array's name.
    std::vector<std::pair<std::string, bool>> excluded;
    for (const auto& [key, rule] : request.outputs) {
        if (rule.excluded) {
            excluded.emplace_back(
                key, onlyFile != nullptr && std::ranges::count(onlyFile->entries, key, &ArrayEntry::key) > 0);
        }
    }
    std::vector<std::string> singledOut;
    for (const auto& [key, option] : keysWithSettings(request)) {
        singledOut.insert(singledOut.end(), option == "--exclude" ? 0 : 1, key);
    }
    return {[=](const std::string& key) {
                return std::ranges::any_of(excluded, [&](const auto& entry) {
                    const auto& [typed, isWhole] = entry;
                    return keyCovers(typed, nameWithin(group, key)) && (!isWhole || key.starts_with(typed));
                });
            },
            [=](const std::string& key) {
                return !key.empty() && (isAmong(key, singledOut) || isAmong(nameWithin(group, key), singledOut));
            }};
}

/// The outputs of one group of files.
class GroupPairing {
public:
    GroupPairing(const std::string& group, bool isStacked, const PairingOptions& options, const KeyWishes& ofNames,
                 OutputPairs& all)
        : group_(group), isStacked_(isStacked), options_(options), ofNames_(ofNames), all_(all) {}

    void addFiles(const std::vector<FilePair>& files, Progress& progress, const Job& job) {
        std::vector<OutputPairs> results(files.size());
        parallelFor(files.size(), [&](std::size_t i) {
            results[i] = pairOne(files[i], job.silent());
            progress.advance(1);
        });
        for (std::size_t i = 0; i < files.size(); ++i) {
            take(files[i], results[i]);
        }
        const std::size_t first = all_.paired.size();
        for (const std::string& key : keys_) {
            addStacks(key, pieces_[key]);
        }
        if (all_.paired.size() == first) {
            for (const FilePair& file : unpaired_) {
                all_.omitted.push_back({nameOf(file), file.reference.empty() ? Omission::MissingFromReference
                                                                             : Omission::MissingFromCandidate});
            }
        }
    }

private:
    std::string nameOf(const FilePair& file) const {
        return isStacked_ ? group_.substr(0, group_.rfind('/') + 1) +
                                fileName(file.reference.empty() ? file.candidate : file.reference)
                          : group_;
    }

    OutputPairs pairOne(const FilePair& file, const Job& job) const {
        if (options_.wishes.isExcluded("") || ofNames_.isExcluded(nameOf(file))) {
            return {.omitted = {{"", Omission::Excluded}}};
        }
        if (file.reference.empty() && !isStacked_) {
            return {.omitted = {{"", Omission::Unreadable,
                                 Error::in(file.candidate, msg("the reference has no matching file."))}}};
        }
        if (file.reference.empty() || file.candidate.empty()) {
            return {};
        }
        try {
            OutputPairs pairs = pairFiles(readTensorFile(openFile(file.reference), job),
                                          readTensorFile(openFile(file.candidate), job), options_, job);
            return pairs.paired.empty() && pairs.omitted.empty() ? throw emptyFile(file.reference) : pairs;
        } catch (const Error& error) {
            return {.omitted = {{"", Omission::Unreadable, error}}};
        }
    }

    void take(const FilePair& file, const OutputPairs& pairs) {
        if (pairs.paired.empty() && pairs.omitted.empty()) {
            unpaired_.push_back(file);
        }
        const auto isOutput = [](const OmittedOutput& one) {
            return one.why != Omission::NoResult && one.why != Omission::MissingFromReference;
        };
        const bool hasSeveral =
            pairs.paired.size() + static_cast<std::size_t>(std::ranges::count_if(pairs.omitted, isOutput)) > 1;
        for (const PairedOutput& output : pairs.paired) {
            const std::string key = hasSeveral ? output.name : "";
            const auto [entry, isNew] = pieces_.try_emplace(key);
            keys_.insert(keys_.end(), isNew ? 1 : 0, key);
            entry->second.push_back({file.input, output.pair});
            all_.innerKeys.insert(output.name);
        }
        for (OmittedOutput one : pairs.omitted) {
            all_.innerKeys.insert(one.name);
            const bool isOfThisFile =
                one.name.empty() ? !options_.wishes.isExcluded("") : one.why <= Omission::Unreadable;
            one.name = nameWithin(isOfThisFile ? nameOf(file) : group_, one.name);
            if (omittedNames_.insert(one.name).second) {
                all_.omitted.push_back(std::move(one));
            }
        }
        pairedFiles_ += pairs.paired.empty() ? 0 : 1;
    }

    void addStacks(const std::string& key, const std::vector<StackPiece>& pieces) {
        if (!isStacked_) {
            return all_.paired.push_back({nameWithin(group_, key), false, pieces.front().pair});
        }
        for (const std::vector<StackPiece>& stack : sortIntoStacks(pieces)) {
            AlignedPair pair = stack.size() == 1 && pairedFiles_ > 1 ? *stack.front().pair : stackPairs(stack);
            for (const FilePair& file : std::exchange(unpaired_, {})) {
                pair.unpaired.push_back(fileName(file.reference.empty() ? file.candidate : file.reference));
            }
            // A stack with only some of the group's files is named after its first and last file.
            const std::string own = stack.front().input + (stack.size() > 1 ? ".." + stack.back().input : "");
            const std::string base = stack.size() == pairedFiles_   ? group_
                                     : group_.ends_with("output_0") ? group_.substr(0, group_.rfind('/') + 1) + own
                                                                    : nameWithin(group_, own);
            all_.paired.push_back({nameWithin(base, key), false, std::make_shared<const AlignedPair>(std::move(pair))});
        }
    }

    std::string group_;
    bool isStacked_;
    const PairingOptions& options_;
    /// The wishes for full output names. Those in `options_` are for keys within the group.
    const KeyWishes& ofNames_;
    OutputPairs& all_;
    std::vector<std::string> keys_;
    std::map<std::string, std::vector<StackPiece>> pieces_;
    std::vector<FilePair> unpaired_;
    std::set<std::string> omittedNames_;
    std::size_t pairedFiles_ = 0;
};

OutputPairs pairGroups(const FileGroups& groups, bool areStacked, const CompareRequest& request, PairingOptions options,
                       const Job& job) {
    std::vector<std::string> names;
    std::size_t files = 0;
    for (const auto& [name, group] : groups) {
        names.push_back(name);
        files += group.size();
    }
    std::ranges::sort(names, naturalLess);
    Progress progress(job, msg("Reading the folders"), files);
    const KeyWishes ofNames = wishesOf(request, "");
    OutputPairs all;
    for (const std::string& name : names) {
        options.wishes = wishesOf(request, name);
        GroupPairing(name, areStacked, options, ofNames, all).addFiles(groups.at(name), progress, job);
    }
    return all;
}

/// Moves the outputs that `test` accepts to the omitted ones.
template <typename Test>
void omitWhere(OutputPairs& pairs, Omission why, const Test& test) {
    for (OmittedOutput& one : pairs.omitted) {
        if (one.why <= Omission::MissingFromReference && test(one.name)) {
            one = {one.name, why};
        }
    }
    for (PairedOutput& output : std::exchange(pairs.paired, {})) {
        if (!test(output.name)) {
            pairs.paired.push_back(std::move(output));
            continue;
        }
        pairs.omitted.push_back({output.name, why});
        for (const std::string& file : output.pair->unpaired) {
            pairs.omitted.push_back({file, test(file) ? why : Omission::MissingFromCandidate});
        }
    }
}

OutputPairs pairSeveralFiles(const Input& reference, const Input& candidate, const CompareRequest& request,
                             PairingOptions options, const Job& job) {
    FileGroups groups = matchFiles(reference, candidate);
    const std::string key = request.key && isAllDigits(*request.key) && !reference.isPattern ? "output_" + *request.key
                                                                                             : request.key.value_or("");
    options.key.reset();
    OutputPairs pairs;
    if (groups.contains(key)) {
        pairs = pairGroups({{key, groups.extract(key).mapped()}}, !reference.isPattern, request, options, job);
        for (const auto& [name, files] : groups) {
            pairs.omitted.push_back({name, Omission::NotChosen});
        }
    } else {
        pairs = pairGroups(groups, !reference.isPattern, request, options, job);
        const auto isChosen = [&](const std::string& name) { return name == key || name.starts_with(key + "/"); };
        if (std::ranges::any_of(pairs.paired, isChosen, &PairedOutput::name)) {
            omitWhere(pairs, Omission::NotChosen, std::not_fn(isChosen));
        } else if (key.starts_with("output_") && !pairs.innerKeys.contains(key)) {
            std::vector<std::string> names;
            std::ranges::transform(pairs.paired, std::back_inserter(names), &PairedOutput::name);
            throw Error::in(candidate.path,
                            msg("there is no array named {}. The keys are: {}. Use one of them with {}.",
                                inQuotes(*request.key), listOf(names), "--key"),
                            Choice{"--key", names});
        } else if (request.key) {
            // The key is meant for the arrays inside the files.
            options.key = request.key;
            pairs = pairGroups(groups, !reference.isPattern, request, options, job);
        }
    }
    omitWhere(pairs, Omission::Excluded, wishesOf(request, "").isExcluded);
    return pairs;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> keysWithSettings(const CompareRequest& request) {
    std::vector<std::pair<std::string, std::string>> keys;
    for (const auto& [key, rule] : request.outputs) {
        keys.emplace_back(rule.excluded || rule.tolerance ? key : "", rule.excluded ? "--exclude" : "--tol");
    }
    const auto add = [&](const auto& settings, const char* option) {
        for (const auto& setting : settings) {
            keys.emplace_back(setting.key, option);
        }
    };
    add(request.standards.kinds, "--kind");
    add(request.standards.thresholds, "--threshold");
    add(request.standards.criteria, "--criterion");
    std::erase_if(keys, [](const auto& entry) { return entry.first.empty(); });
    return keys;
}

OutputPairs pairInputs(const Input& reference, const Input& candidate, const CompareRequest& request, const Job& job) {
    if (reference.hasSeveralFiles() != candidate.hasSeveralFiles() || reference.isPattern != candidate.isPattern) {
        throw Error::in(candidate.path,
                        msg("it cannot be paired with the reference, {}. Give two files, two folders, or two patterns.",
                            reference.path));
    }
    const PairingOptions options{
        request.key,
        wishesOf(request, "", reference.content ? &*reference.content : nullptr),
        {.dtype = request.dtype ? std::optional(parseDType(*request.dtype)) : std::nullopt, .shape = request.shape}};
    OutputPairs pairs = reference.hasSeveralFiles() ? pairSeveralFiles(reference, candidate, request, options, job)
                                                    : pairFiles(*reference.content, *candidate.content, options, job);
    if (pairs.paired.empty()) {
        std::vector<std::string> names;
        for (const OmittedOutput& one : pairs.omitted) {
            if (one.problem) {
                throw Error(*one.problem);
            }
            names.insert(names.end(), one.why == Omission::MissingFromReference ? 0 : 1, one.name);
        }
        throw Error::in(
            candidate.path,
            msg("nothing is left to compare: each of the reference's outputs ({}) is excluded, is missing from this "
                "side, or only describes the run. Exclude fewer outputs, or save the same keys in both runs.",
                listOf(names)));
    }
    return pairs;
}

}  // namespace npuwb
