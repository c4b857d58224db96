#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/porting/port_result.h"

// The two files through which ported code keeps operators in float32: a module, and its list of names.
namespace npuwb {

constexpr const char* keepModuleName = "npu_keep_dtype.py";
constexpr const char* keepListName = "npu_keep_dtype.json";

std::string keepListText(const std::vector<std::string>& names);
/// Sorted, and each once. Nothing if the text is not such a list.
std::optional<std::vector<std::string>> namesInKeepList(std::string_view text);

/// Whether the file is our module, of any version, and not a user's file of the same name.
bool isKeepModule(const std::string& path);
/// Those of the two file names that the source folder already uses for another purpose.
std::vector<std::string> foreignKeepFiles(const PortResult& result);

/// Whether the request, or the list from an earlier port, keeps an operator.
bool keepsAnyOperator(const PortResult& result);

/// Adds the two files or replaces the list, or else reports why the request's operators cannot be kept.
void addKeepFiles(PortResult& result, bool replacesList);

}  // namespace npuwb
