#include "core/adapter/commands.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

AdapterPackage packageOfStack(const std::string& stack) {
    if (!isAnyOf(stack, {"tf1", "tf2"})) {
        throw Error(msg("There is no stack {}. Use tf1 or tf2.", inQuotes(stack)));
    }
    return stack == "tf1" ? AdapterPackage::Bridge : AdapterPackage::Device;
}

}  // namespace

Options optionsOf(ApiCommand& command) {
    return {{"NAME", &command.words, "TEXT",
             msg("A name, the TensorFlow or Horovod name, or keywords; lists everything if not given")},
            {"--package", &command.package, "NAME", msg("Only npu_bridge, npu_device or options")}};
}

Options optionsOf(ConfigCommand& command) {
    return {
        {"--dialect", optionalWordValue(&command.dialect, "text", dialectFromId, dialectId), "DIALECT",
         msg("session (the default), runconfig, global or cpp")},
        {"--stack", optionalWordValue(&command.package, "text", packageOfStack, stackIdOf), "STACK",
         msg("tf1 (npu_bridge) or tf2 (npu_device); by default tf2 for global and cpp, else tf1")},
        {"--mode", &command.settings.mode, "MODE", msg("A precision mode, such as allow_fp32 or mixed_float16")},
        {"--preset", &command.presets, "PRESET",
         msg("dump, overflow, profiling, inference or a precision mode; may be repeated")},
        {"OPTIONS", optionValuesValue(&command.settings.values), "KEY=VALUE", msg("An option, by its key in --list")}};
}

std::string commandLine(const OptionSettings& settings, OptionDialect dialect, AdapterPackage package) {
    return commandLine(
        ConfigCommand{settings, dialect, dialect == OptionDialect::Global ? std::nullopt : std::optional(package)});
}

std::string_view stackIdOf(AdapterPackage package) {
    return package == AdapterPackage::Bridge ? "tf1" : "tf2";
}

}  // namespace npuwb
