#include "core/accuracy/pairing/file_pairs.h"

#include "core/accuracy/diagnosis/repairs.h"
#include "core/base/strings.h"
#include "core/tensor/array_choice.h"
#include "core/tensor/key_words.h"
#include "core/tensor/table_entries.h"

namespace npuwb {
namespace {

/// The candidate's output for each of the reference's, or null.
using Partners = std::vector<const FileOutput*>;

std::string lastKeyOf(const FileOutput& output) {
    return output.entry->key.substr(output.entry->key.rfind('.') + 1);
}

/// "probs", "predictions.probs" and "outputs.probs" are one output; "img1.probs" and "img2.probs" are not.
bool differOnlyInWrapping(const std::string& one, const std::string& other) {
    const auto unwrapped = [](const std::string& key) {
        return isAmong(key.substr(0, key.find('.')), KeyRule().defaults) ? key.substr(key.find('.') + 1) : key;
    };
    return one.ends_with("." + other) || other.ends_with("." + one) || unwrapped(one) == unwrapped(other);
}

Partners findPartners(const FileOutputs& reference, const FileOutputs& candidate) {
    const std::vector<FileOutput>& wanted = reference.outputs();
    std::multimap<std::string, const FileOutput*> free;
    for (const FileOutput& output : candidate.outputs()) {
        free.emplace(output.entry->key, &output);
    }
    Partners partners;
    std::multimap<std::string, std::size_t> wantedEndings;
    for (const FileOutput& output : wanted) {
        const auto same = free.lower_bound(output.entry->key);
        partners.push_back(same != free.end() && same->first == output.entry->key ? free.extract(same).mapped()
                                                                                  : nullptr);
        if (partners.back() == nullptr) {
            wantedEndings.emplace(lastKeyOf(output), partners.size() - 1);
        }
    }
    std::multimap<std::string, const FileOutput*> freeEndings;
    for (const auto& [key, output] : free) {
        freeEndings.emplace(lastKeyOf(*output), output);
    }
    const auto isOnlyOne = [](const auto& endings, const std::string& ending) {
        const auto [first, end] = endings.equal_range(ending);
        return first != end && std::next(first) == end;
    };
    for (const auto& [ending, index] : wantedEndings) {
        if (isOnlyOne(wantedEndings, ending) && isOnlyOne(freeEndings, ending) &&
            differOnlyInWrapping(wanted[index].entry->key, freeEndings.find(ending)->second->entry->key)) {
            partners[index] = freeEndings.find(ending)->second;
        }
    }
    if (reference.main() != nullptr && partners.front() == nullptr &&
        !isAmong(candidate.main(), Partners(partners.begin() + 1, partners.end()))) {
        partners.front() = candidate.main();
    }
    return partners;
}

/// The keys of single numbers that are finite in the reference but not in the candidate. This is a fault, whatever the
/// number means.
std::set<std::string> overflowedNumbers(const TensorFile& reference, const TensorFile& candidate, const Job& job) {
    const auto keysWhere = [&](const TensorFile& file, bool isFinite) {
        std::set<std::string> keys;
        for (const ArrayEntry& entry : file.entries) {
            if (entry.kind == ArrayEntry::Kind::Scalar && entry.depth == 1 &&
                std::isfinite(entry.open({.dtype = DType::BFloat16}, job).tensor.at(0)) == isFinite) {
                keys.insert(entry.key);
            }
        }
        return keys;
    };
    std::set<std::string> keys = keysWhere(candidate, false);
    std::erase_if(keys, [finite = keys.empty() ? keys : keysWhere(reference, true)](const std::string& key) {
        return !finite.contains(key);
    });
    return keys;
}

class FilePairing {
public:
    FilePairing(const TensorFile& reference, const TensorFile& candidate, const PairingOptions& options, const Job& job)
        : referenceFile_(reference),
          candidateFile_(candidate),
          options_(options),
          job_(job),
          chosen_{options.key ? findArray(reference, *options.key) : nullptr,
                  options.key ? findArray(candidate, *options.key) : nullptr},
          overflowed_(overflowedNumbers(reference, candidate, job)),
          reference_(reference, candidate, wishes(), nullptr, job),
          candidate_(candidate, reference, wishes(), &reference_, job),
          main_(reference_.main()) {}

    OutputPairs pairAll() {
        Partners partners = findPartners(reference_, candidate_);
        const FileOutput* only = options_.key ? choose(partners) : nullptr;
        const std::set<const FileOutput*> taken(partners.begin(), partners.end());
        for (std::size_t i = 0; i < partners.size(); ++i) {
            const FileOutput& output = reference_.outputs()[i];
            if (only != nullptr && &output != only) {
                pairs_.omitted.push_back({output.name, Omission::NotChosen});
            } else if (!output.name.empty() && options_.wishes.isExcluded(output.name)) {
                pairs_.omitted.push_back({output.name, Omission::Excluded});
            } else if (partners[i] == nullptr) {
                pairs_.omitted.push_back(
                    {output.name, isTruthKey(output.name) ? Omission::NoResult : Omission::MissingFromCandidate});
            } else {
                addPair(output, *partners[i]);
            }
        }
        pairSwapped();
        for (const FileOutput& output : candidate_.outputs()) {
            if (only == nullptr && !taken.contains(&output)) {
                pairs_.omitted.push_back({output.name, Omission::MissingFromReference});
            }
        }
        addOmitted();
        if (pairs_.paired.empty() && misfits_.empty() && !options_.key &&
            taken == std::set<const FileOutput*>{nullptr}) {
            requireNoChoice();
        }
        return std::move(pairs_);
    }

private:
    KeyWishes wishes() const {
        return {options_.wishes.isExcluded, [this](const std::string& key) {
                    return options_.wishes.isSingledOut(key) || overflowed_.contains(key) ||
                           std::ranges::any_of(
                               chosen_, [&](const ArrayEntry* entry) { return entry != nullptr && entry->key == key; });
                }};
    }

    const FileOutput* chosenIn(const FileOutputs& outputs, const TensorFile& file, const ArrayEntry* entry) const {
        const auto found = std::ranges::find_if(outputs.outputs(), [&](const FileOutput& output) {
            return entry != nullptr ? output.entry == entry : output.name == *options_.key;
        });
        if (found != outputs.outputs().end()) {
            return &*found;
        }
        const auto keyless =
            std::ranges::find(outputs.outputs(), "", [](const FileOutput& output) { return output.entry->key; });
        // A table ignores the key only if the other side has it.
        if (keyless == outputs.outputs().end() ||
            (file.entries.size() > 1 && chosen_[0] == nullptr && chosen_[1] == nullptr &&
             (&file == &referenceFile_ || referenceFile_.entries.size() == 1))) {
            throw noSuchArray(file, {options_.key});
        }
        return &*keyless;
    }

    const FileOutput* choose(Partners& partners) const {
        const FileOutput* only = chosenIn(reference_, referenceFile_, chosen_[0]);
        partners[static_cast<std::size_t>(only - reference_.outputs().data())] =
            chosenIn(candidate_, candidateFile_, chosen_[1]);
        return only;
    }

    AlignedPair align(const FileOutput& reference, const FileOutput& candidate) const {
        const auto keyOf = [](const FileOutput& output) { return output.entry->key; };
        return alignOutputs({referenceFile_, keyOf(reference),
                             [&](const ArrayHints& hints) { return reference_.open(reference, hints, job_); }},
                            {candidateFile_, keyOf(candidate),
                             [&](const ArrayHints& hints) { return candidate_.open(candidate, hints, job_); }},
                            options_.hints, job_);
    }

    void addPair(const FileOutput& reference, const FileOutput& candidate) {
        const std::string name = reference.name.empty() && candidate.entry->kind != ArrayEntry::Kind::Matrix
                                     ? candidate.name
                                     : reference.name;
        try {
            pairs_.paired.push_back(
                {name, &reference == main_, std::make_shared<const AlignedPair>(align(reference, candidate))});
        } catch (const Error& error) {
            misfits_.push_back({&reference, &candidate, {name, Omission::Unreadable, error}});
        }
    }

    /// Outputs of different shapes that changed places cannot be paired by their keys.
    void pairSwapped() {
        for (const Misfit& one : misfits_) {
            const std::size_t before = pairs_.paired.size();
            for (std::size_t i = 0; misfits_.size() <= 8 && i < misfits_.size() && pairs_.paired.size() == before;
                 ++i) {
                try {
                    if (AlignedPair pair =
                            &misfits_[i] == &one ? AlignedPair() : align(*one.reference, *misfits_[i].candidate);
                        pair.tensors.count() > 0 && agrees(pair.tensors, {}, job_)) {
                        pair.isFromOtherOutput = true;
                        pairs_.paired.push_back(
                            {one.omitted.name, false, std::make_shared<const AlignedPair>(std::move(pair))});
                    }
                } catch (const Error&) {
                    continue;  // These two do not fit either.
                }
            }
            if (pairs_.paired.size() == before) {
                pairs_.omitted.push_back(one.omitted);
            }
        }
    }

    void addOmitted() {
        std::set<std::string> known;
        std::ranges::transform(pairs_.omitted, std::inserter(known, known.end()), &OmittedOutput::name);
        const auto error = std::ranges::find(candidateFile_.entries, "error", &ArrayEntry::key);
        if (error != candidateFile_.entries.end() && error->kind == ArrayEntry::Kind::Text && error->shape.empty() &&
            !options_.wishes.isExcluded("error")) {
            if (const std::string reply = error->open({}, job_).texts->front(); !reply.empty()) {
                known.insert("error");
                pairs_.omitted.push_back(
                    {"error", Omission::Unreadable,
                     Error::in(candidateFile_.name, msg("it reports an error: {}.", inQuotes(reply)))});
            }
        }
        for (const auto& [outputs, file] : {std::pair(&reference_, &referenceFile_), {&candidate_, &candidateFile_}}) {
            for (const auto& [key, why] : outputs->omitted()) {
                if (why == Omission::Unreadable) {
                    pairs_.omitted.push_back(
                        {key, why,
                         Error::in(file->name, msg("the list under {} does not have exactly one name for each row or "
                                                   "column, as it does in the reference.",
                                                   inQuotes(key)))});
                } else if (known.insert(key).second) {
                    pairs_.omitted.push_back({key, why});
                }
            }
        }
    }

    /// Where one side has a single array and the other several, only the user knows which is meant.
    void requireNoChoice() const {
        for (const auto& [several, other, file] :
             {std::tuple(&candidate_, &reference_, &candidateFile_), {&reference_, &candidate_, &referenceFile_}}) {
            if (file->entries.empty()) {
                throw emptyFile(file->name);
            }
            if (several->outputs().size() > 1 && other->outputs().size() == 1) {
                std::vector<std::string> keys;
                std::ranges::transform(several->outputs(), std::back_inserter(keys), &FileOutput::name);
                throw Error::in(file->name,
                                msg("it contains several arrays ({}), but the other file has only one. Check that the "
                                    "other file is complete, or choose one array with {}.",
                                    listOf(keys, 20), "--key"),
                                Choice{"--key", keys});
            }
        }
    }

    struct Misfit {
        const FileOutput* reference = nullptr;
        const FileOutput* candidate = nullptr;
        OmittedOutput omitted;
    };

    const TensorFile& referenceFile_;
    const TensorFile& candidateFile_;
    const PairingOptions& options_;
    const Job& job_;
    /// The entries that the user's key names, on each side.
    std::array<const ArrayEntry*, 2> chosen_;
    std::set<std::string> overflowed_;
    FileOutputs reference_;
    FileOutputs candidate_;
    const FileOutput* main_;
    OutputPairs pairs_;
    std::vector<Misfit> misfits_;
};

/// Whether keys that were read as row ids are really outputs, according to the user's options or to the other side.
bool wantsEveryKey(const TensorFile& file, const TensorFile& other, const PairingOptions& options, const Job& job) {
    if (!file.withEveryKey) {
        return false;
    }
    std::set<std::string> otherKeys;
    for (const ArrayEntry& entry : other.withEveryKey ? std::vector<ArrayEntry>() : other.entries) {
        otherKeys.insert(entry.kind == ArrayEntry::Kind::Column ? "" : entry.key);
    }
    return std::ranges::any_of(file.entries, [&](const ArrayEntry& entry) {
        if (!entry.mayBeTransposed || !entry.key.ends_with(indexKey)) {
            return false;
        }
        const std::string prefix = entry.key.substr(0, entry.key.size() - indexKey.size());
        const Array ids = entry.open({}, job);
        return std::ranges::any_of(*ids.texts, [&](const std::string& id) {
            const std::string key = prefix + id;
            const auto below = otherKeys.lower_bound(key + ".");
            return key == options.key || otherKeys.contains(key) ||
                   (below != otherKeys.end() && below->starts_with(key + ".")) || options.wishes.isSingledOut(key) ||
                   options.wishes.isExcluded(key);
        });
    });
}

}  // namespace

OutputPairs pairFiles(const TensorFile& reference, const TensorFile& candidate, const PairingOptions& options,
                      const Job& job) {
    if (wantsEveryKey(reference, candidate, options, job) || wantsEveryKey(candidate, reference, options, job)) {
        return pairFiles(reference.withEveryKey ? reference.withEveryKey(job) : reference,
                         candidate.withEveryKey ? candidate.withEveryKey(job) : candidate, options, job);
    }
    return FilePairing(reference, candidate, options, job).pairAll();
}

}  // namespace npuwb
