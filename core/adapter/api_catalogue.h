#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/message.h"

namespace npuwb {

enum class ApiKind { Function, Class, Method, Module, Value };

struct ApiParameter {
    /// `VarPositional` is `*args`, and `VarKeyword` is `**kwargs`.
    enum class Kind { Ordinary, KeywordOnly, VarPositional, VarKeyword };

    /// Without the `*` or `**`.
    std::string name;
    /// As Python writes it.
    std::optional<std::string> defaultValue;
    Kind kind = Kind::Ordinary;

    bool isVariadic() const { return kind == Kind::VarPositional || kind == Kind::VarKeyword; }
    bool isRequired() const { return !defaultValue && !isVariadic(); }
};

/// A function, class, module or value of `npu_bridge` or `npu_device`, or of `hccl` if `npu_init` exports it.
struct AdapterApi {
    std::string package;
    std::string module;
    /// For a method, this is "Class.method".
    std::string name;
    /// How `npu_init` exports it: "yes" by its own name, "no" not at all, or else the name of the exported module that
    /// contains it.
    std::string star;
    ApiKind kind = ApiKind::Function;
    /// Without `self`.
    std::vector<ApiParameter> parameters;
    /// If not empty, the name is only an attribute of `module`, and a from-import must use this module instead.
    std::string definedIn;
    /// Whether `npu_device.compat.v1` has this name of `npu_bridge` too.
    bool compatV1 = false;
    /// What it replaces in TensorFlow or Horovod; may be empty.
    std::string counterpart;
    /// The id of its `ApiCategory`.
    std::string category;
    Message summary;
    /// A warning about a common mistake; may be empty.
    Message advice;
    /// Python, without the imports.
    std::string example;
    /// What the vendor's API list calls it, if that name does not exist.
    std::string listedAs;
    /// Other TensorFlow or Horovod names, and words, that a search should find it by.
    std::vector<std::string> keywords;
    /// Whether the vendor's API list has it.
    bool documented = true;
    /// The statement that imports it, and its name after that statement, such as "hccl_ops.allreduce".
    std::string importLine;
    std::string spelling;
};

struct ApiCategory {
    std::string id;
    Message title;
};

const std::vector<AdapterApi>& adapterApis();
/// In the order in which they are shown.
const std::vector<ApiCategory>& apiCategories();

/// Null if there is none.
const AdapterApi* findAdapterApi(std::string_view package, std::string_view name);
/// For names that are written in our own code. A missing name is a bug, and throws `std::logic_error`.
const AdapterApi& adapterApi(std::string_view package, std::string_view name);

/// Whether `from npu_bridge.npu_init import *` binds this name of the catalogue.
bool isStarExported(std::string_view name);

}  // namespace npuwb
