#pragma once

#include <string>

namespace npuwb {

enum class UserFolder { Cache, Data, State };

/// NPU Workbench's own folder of that kind, where the XDG variables put it. It may not exist yet.
std::string userFolder(UserFolder kind);

/// Creates it with its parents, and closes it to other users. Throws `Error`.
void makePrivateFolder(const std::string& path);

/// Whether it is a home folder, the temporary folder or a folder above them. Such a folder contains unrelated files.
bool isCommonGround(const std::string& folder);

}  // namespace npuwb
