#pragma once

namespace npuwb::ui {

/// All of `npu-workbench`. Returns 0, or 2 if it could not do what was asked.
int runApplication(int argc, char** argv);

}  // namespace npuwb::ui
