#include "core/porting/output/lost_names.h"

#include "core/base/parallel.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/porting/index/module_map.h"
#include "core/porting/lint/adapter_names.h"
#include "core/porting/output/review_rules.h"
#include "core/porting/rule_context.h"

namespace npuwb {
namespace {

/// The built-in names of Python and Jupyter.
bool isAlwaysBound(std::string_view name) {
    constexpr std::string_view builtins =
        " ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError "
        " BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError "
        " ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning "
        " EnvironmentError Exception ExceptionGroup False FileExistsError FileNotFoundError FloatingPointError "
        " FutureWarning GeneratorExit IOError ImportError ImportWarning IndentationError IndexError "
        " InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError ModuleNotFoundError "
        " NameError None NotADirectoryError NotImplemented NotImplementedError OSError OverflowError "
        " PendingDeprecationWarning PermissionError ProcessLookupError RecursionError ReferenceError "
        " ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError SyntaxWarning "
        " SystemError SystemExit TabError TimeoutError True TypeError UnboundLocalError UnicodeDecodeError "
        " UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning "
        " ZeroDivisionError abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr "
        " classmethod compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter "
        " float format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len "
        " license list locals map max memoryview min next object oct open ord pow print property quit range repr "
        " reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip WindowsError "
        " display get_ipython In Out _ ";
    return (name.starts_with("__") && name.ends_with("__")) || contains(builtins, " " + std::string(name) + " ");
}

bool isInAdapterCatalogue(std::string_view name) {
    return std::ranges::any_of(adapterApis(),
                               [&](const AdapterApi& api) { return api.name == name || api.star == name; });
}

/// The first part of a dotted name that `npu_device` does not have; empty if it may have them all.
std::string_view partThatAdapterLacks(const std::vector<std::string_view>& parts) {
    // These two packages only re-export names, so their whole contents are known.
    const std::size_t place = parts.size() > 2 && parts[1] == "distribute" ? 2 : 1;
    if (parts[0] != "npu_device" || parts.size() <= place) {
        return {};
    }
    const std::string_view name = parts[place];
    const std::string owner = place == 1 ? "npu_device" : "npu_device.distribute";
    const bool isListed = std::ranges::any_of(adapterApis(), [&](const AdapterApi& api) {
        return (api.module == owner && api.name == name) || isWithin(api.module, {owner + "." + std::string(name)});
    });
    const bool isUnlisted =
        place == 1 ? isAnyOf(name, {"npu_device", "npu_compat_function", "gen_npu_ops", "npu_run_context",
                                    "set_device_sat_mode", "is_inf_nan_enabled", "npu_recompute_scope", "utils",
                                    "distribute", "train", "ops", "compat", "configs"})
                   : isAnyOf(name, {"hccl", "hccl_ops", "npu_callbacks", "weight_update_grouping",
                                    "grouping_gradients_apply", "grouping_broadcast", "broadcast_keras_model"});
    return isListed || isUnlisted || name.starts_with('_') ? std::string_view() : name;
}

/// Whether a `try` around it expects one of these errors.
bool isErrorExpected(Node node, Names errors) {
    for (; node; node = node.parent()) {
        for (Node clause = node.role() == "body" ? node.nextSibling() : Node(); clause.is("except_clause");
             clause = clause.nextSibling()) {
            const auto isCaught = [&](std::string_view error) { return contains(clause.firstChild().text(), error); };
            if (!clause.firstChild().is("block") && std::ranges::any_of(errors, isCaught)) {
                return true;
            }
        }
    }
    return false;
}

/// Bindings that `PythonNames` does not follow to this use.
bool mayBeBoundNearby(const Script& script, Node use) {
    const auto captures = [&](Node other) {
        return static_cast<bool>(other.enclosing({"case_pattern", "type_parameter"}));
    };
    const auto leaks = [&](const Binding* binding) {
        return binding->node.parent().is("named_expression") ||
               (use.enclosing({"for_in_clause"}) && statementOf(binding->node).parent() == statementOf(use).parent());
    };
    const bool isOnlyDeclared = use.role() == "left" && use.parent().is("assignment");
    return isOnlyDeclared || captures(use) || std::ranges::any_of(script.names().allBindingsOf(use.text()), leaks) ||
           std::ranges::any_of(script.module().all("case_pattern"), [&](Node pattern) {
               return pattern.parent().contains(use) &&
                      std::ranges::count(pattern.all("identifier"), use.text(), &Node::text) > 0;
           });
}

/// Whether the port wrote the name's definition or import into this file.
bool isBoundByPort(const PortedFile* original, std::string_view name) {
    const auto binds = [word = std::string(name)](const HeaderLine& line) {
        return line.text == word || contains(line.text, "def " + word + "(") ||
               (line.text.starts_with("import ") && line.text.ends_with(" " + word));
    };
    return original != nullptr &&
           std::ranges::any_of(original->fixes, [&](const Fix& fix) { return std::ranges::any_of(fix.header, binds); });
}

bool definesAtTopLevel(const PortedFile* file, std::string_view name) {
    const std::string code = file == nullptr ? "" : "\n" + std::string(file->source.code());
    const std::string word(name);
    return contains(code, "\ndef " + word + "(") || contains(code, "\nclass " + word + "(") ||
           contains(code, "\nclass " + word + ":") || contains(code, "\n" + word + " = ");
}

bool installedStarMayBind(std::string_view module, std::string_view name, bool isOfPort) {
    if (isWithin(module, {"npu_bridge", "npu_device", "hccl"})) {
        return !isOfPort || isInAdapterCatalogue(name) || isAnyOf(name, {"os", "tf", "RewriterConfig"});
    }
    return !isOfPort && !name.starts_with("npu_") && !name.starts_with("NPU");
}

const PortedFile* fileAtPath(const PortResult& result, const std::string& path) {
    const auto found = std::ranges::lower_bound(result.files, path, {}, &PortedFile::path);
    return found != result.files.end() && found->path == path ? &*found : nullptr;
}

/// The names in one version of the source code.
class ProjectNames {
public:
    struct Unbound {
        Node place;
        Message what;
    };

    ProjectNames(const PortResult& version, const PortResult& port, const Job& job)
        : files_(version.files),
          port_(port),
          modules_(pathsOfFiles(version), fileName(absolutePath(port.request.input))),
          scripts_(files_.size()) {
        parallelFor(files_.size(), [&](std::size_t file) {
            job.throwIfCancelled();
            if (files_[file].language == SourceLanguage::Python) {
                auto script = std::make_unique<Script>(files_[file].source.code());
                const auto isUnread = [](const Finding& finding) {
                    return isAnyOf(finding.rule, {"syntax-error", "file-not-ported", "file-not-read"});
                };
                if (!script->errorOffset() && std::ranges::none_of(files_[file].findings, isUnread)) {
                    scripts_[file] = std::move(script);
                }
            }
        });
        for (const auto& script : scripts_) {
            for (const Node assignment : script ? script->module().all("assignment") : std::span<const Node>()) {
                const Node target = assignment.firstChild();
                if (target.is("attribute") && !isSelfAttribute(target)) {
                    assigned_.insert(script->names().resolve(target).value_or(""));
                }
            }
        }
    }

    bool isRead(std::size_t file) const { return scripts_[file] != nullptr; }

    /// By the name, dotted if it is taken from a module.
    std::map<std::string, Unbound> unboundIn(std::size_t file) const {
        std::map<std::string, Unbound> unbound;
        if (!isRead(file)) {
            return unbound;
        }
        const Script& script = *scripts_[file];
        for (const Node use : script.names().uses()) {
            const std::string name(use.text());
            if (!unbound.contains(name) && script.names().bindingsReaching(use).empty() && !isAlwaysBound(name) &&
                !assigned_.contains("builtins." + name) && !mayBeBoundNearby(script, use) &&
                !isErrorExpected(use, {"NameError"}) && !mayGetUnseen(file, name)) {
                unbound[name] = {use, msg("Nothing defines or imports {}, so this raises NameError", name)};
            }
        }
        const auto checkPath = [&](Node place, const std::string& path) {
            const std::vector<std::string_view> parts = split(path, '.');
            const std::string_view lacking = partThatModuleLacks(file, path, parts);
            if (!lacking.empty() && !isErrorExpected(place, {"ImportError", "AttributeError"})) {
                const auto start = static_cast<std::size_t>(lacking.data() - path.data());
                const std::string name = path.substr(0, start + lacking.size());
                if (!assigned_.contains(name)) {
                    unbound.try_emplace(
                        name, Unbound{place, msg("The module {} has no {}", path.substr(0, start - 1), lacking)});
                }
            }
        };
        for (const Import& entry : script.names().imports()) {
            checkPath(entry.item, entry.path);
        }
        for (const Node attribute : script.module().all("attribute")) {
            if (const auto path = attribute.role() == "object" ? std::nullopt : script.names().resolve(attribute)) {
                checkPath(attribute, *path);
            }
        }
        return unbound;
    }

private:
    static std::vector<std::string> pathsOfFiles(const PortResult& version) {
        std::vector<std::string> paths;
        std::ranges::transform(version.files, std::back_inserter(paths), &PortedFile::path);
        return paths;
    }

    std::string_view partThatModuleLacks(std::size_t file, const std::string& path,
                                         const std::vector<std::string_view>& parts) const {
        const auto [chain, partsLeft] = modules_.match(files_[file].path, path);
        if (chain.empty()) {
            return partThatAdapterLacks(parts);
        }
        if (partsLeft == 0 || !chain.back()->file) {
            return {};
        }
        // A module in an unrelated folder may only have the same name as an installed module, which is then the one
        // that is meant.
        const std::string& top = chain.front()->key;
        const bool isInSight = files_[file].path.starts_with(top.substr(0, top.rfind('/') + 1));
        const std::string_view name = parts[parts.size() - partsLeft];
        const PortedFile* original = fileAtPath(port_, files_[*chain.back()->file].path);
        const bool isMeant = isInSight || (original != nullptr && contains(original->source.text(), name));
        return isMeant && !isAlwaysBound(name) && !isGlobal(*chain.back()->file, name) &&
                       !mayGetUnseen(*chain.back()->file, name)
                   ? name
                   : std::string_view();
    }

    bool isGlobal(std::size_t file, std::string_view name) const {
        return !isRead(file) || !scripts_[file]->names().globalBindingsOf(name).empty();
    }

    bool bindsComputedNames(std::size_t file) const {
        const PythonNames& names = scripts_[file]->names();
        const std::string& text = files_[file].source.text();
        return !names.usesOf("globals").empty() || !names.usesOf("exec").empty() ||
               !names.globalBindingsOf("__getattr__").empty() || contains(text, "sys.modules[") ||
               contains(text, "locals().update") || contains(text, "vars().update") ||
               (files_[file].source.notebook() != nullptr &&
                std::ranges::any_of(Names{"%run", "%pylab", "%store", "%%capture "},
                                    [&](std::string_view magic) { return contains(text, magic); }));
    }

    /// Whether the name may be defined by a star import, or by code that creates names at run time.
    bool mayGetUnseen(std::size_t start, std::string_view name) const {
        const bool isOfPort = isBoundByPort(fileAtPath(port_, files_[start].path), name);
        bool mayBeInstalled = false;
        std::vector<std::size_t> files = {start};
        for (std::size_t next = 0; next < files.size(); ++next) {
            const std::size_t file = files[next];
            if ((next > 0 && isGlobal(file, name)) || (!isOfPort && bindsComputedNames(file))) {
                return true;
            }
            for (const Import& entry : scripts_[file]->names().imports()) {
                if (!entry.name.empty()) {
                    continue;
                }
                const auto [chain, partsLeft] = modules_.match(files_[file].path, entry.path);
                if (chain.empty() || partsLeft > 0 || !chain.back()->file) {
                    mayBeInstalled |= installedStarMayBind(entry.path, name, isOfPort);
                } else if (modules_.submodule(*chain.back(), name) != nullptr) {
                    return true;
                } else if (!isAmong(*chain.back()->file, files)) {
                    files.push_back(*chain.back()->file);
                }
            }
        }
        // A name that the original source code defined itself is not expected to come from an installed package.
        return mayBeInstalled && std::ranges::none_of(files, [&](std::size_t file) {
                   return definesAtTopLevel(fileAtPath(port_, files_[file].path), name);
               });
    }

    const std::vector<PortedFile>& files_;
    const PortResult& port_;
    ModuleMap modules_;
    /// Null for a file that is not Python, or was not parsed.
    std::vector<std::unique_ptr<Script>> scripts_;
    /// The dotted names that some file assigns to from outside their module.
    std::set<std::string> assigned_;
};

}  // namespace

std::vector<Finding> findLostNames(const PortResult& port, const PortResult& tree, const Job& job) {
    const ProjectNames now(tree, port, job);
    std::optional<ProjectNames> before;
    std::vector<Finding> findings;
    for (std::size_t index = 0; index < tree.files.size(); ++index) {
        job.throwIfCancelled();
        const PortedFile& file = tree.files[index];
        std::map<std::string, ProjectNames::Unbound> lost = now.unboundIn(index);
        if (const PortedFile* original = lost.empty() ? nullptr : fileAtPath(port, file.path)) {
            if (!before) {
                before.emplace(port, port, job);
            }
            const auto place = static_cast<std::size_t>(original - port.files.data());
            const auto lacked = before->unboundIn(place);
            std::erase_if(lost, [&](const auto& entry) {
                return before->isRead(place) ? lacked.contains(entry.first)
                                             : contains(original->source.text(), lint::lastPartOf(entry.first));
            });
        }
        for (const auto& [name, unbound] : lost) {
            const std::size_t offset = unbound.place.range().begin;
            Finding& finding =
                findings.emplace_back(Finding{reviewRules().nameUndefined.id, Level::Error, file.path,
                                              file.source.lineOf(offset), unbound.what, columnOf(file.source, offset)});
            std::tie(finding.cell, finding.cellLine) = file.source.cellOf(finding.line);
        }
    }
    return findings;
}

}  // namespace npuwb
