#include <fmt/core.h>

#include "core/adapter/option_facts.h"
#include "core/adapter/option_literals.h"
#include "core/adapter/option_writers.h"

namespace npuwb {
namespace {

/// Paths under Python's site-packages.
struct CppBuildFacts {
    std::string headers;
    std::vector<std::string> libraries;
    std::vector<std::string> libraryFolders;
    /// Under CANN's folder, and in it.
    std::vector<std::string> cannFolders;
    std::string cannLibrary;
    std::string cannHome;
    std::string driverFolder;
};

CppBuildFacts cppBuildFacts(AdapterPackage package) {
    const Json& build = optionFacts().at("cpp_build");
    const Json& own = build.at(package == AdapterPackage::Bridge ? "npu_bridge" : "npu_device");
    CppBuildFacts facts{.headers = own.at("headers"),
                        .libraries = own.at("libraries"),
                        .cannFolders = build.at("cann_folders"),
                        .cannLibrary = build.at("cann_library"),
                        .cannHome = build.at("cann_home"),
                        .driverFolder = build.at("driver_folder")};
    for (const std::string& library : facts.libraries) {
        facts.libraryFolders.push_back(library.substr(0, library.rfind('/')));
    }
    return facts;
}

std::string eachWrapped(const std::vector<std::string>& paths, std::string_view before, std::string_view after) {
    std::string text;
    for (const std::string& path : paths) {
        text += fmt::format("{}{}{}", before, path, after);
    }
    return text;
}

}  // namespace

std::string writeCppCode(const CodePlan& plan) {
    std::string code = plan.hf32 ? "#include <cstdlib>\n\n" : "";
    code += plan.folders.empty() ? "" : "#include \"tensorflow/core/platform/env.h\"\n";
    code +=
        "#include \"tensorflow/core/protobuf/rewriter_config.pb.h\"\n"
        "#include \"tensorflow/core/public/session_options.h\"\n\n"
        "// Pass the result to tensorflow::NewSession or tensorflow::LoadSavedModel.\n"
        "inline tensorflow::SessionOptions NpuSessionOptions() {\n";
    if (plan.hf32) {
        code += fmt::format("    setenv(\"ENABLE_HF32_EXECUTION\", \"{}\", 1);\n", *plan.hf32 ? 1 : 0);
    }
    for (const std::string& folder : plan.folders) {
        code +=
            fmt::format("    TF_CHECK_OK(tensorflow::Env::Default()->RecursivelyCreateDir({}));\n", cppLiteral(folder));
    }
    code +=
        "    tensorflow::SessionOptions options;\n"
        "    options.config.set_allow_soft_placement(true);\n"
        "    auto* rewrites = options.config.mutable_graph_options()->mutable_rewrite_options();\n"
        "    auto* optimizer = rewrites->add_custom_optimizers();\n"
        "    optimizer->set_name(\"NpuOptimizer\");\n";
    code += plan.options.empty() ? "" : "    auto& parameters = *optimizer->mutable_parameter_map();\n";
    for (const auto& [option, value] : plan.options) {
        code += fmt::format("    parameters[\"{}\"].set_{}({});\n", option->key, option->field, cppLiteral(value));
    }
    return code +
           "    rewrites->set_remapping(tensorflow::RewriterConfig::OFF);\n"
           "    rewrites->set_memory_optimization(tensorflow::RewriterConfig::MANUAL);\n"
           "    return options;\n"
           "}\n";
}

std::string writeCmakeFragment(AdapterPackage package) {
    const CppBuildFacts facts = cppBuildFacts(package);
    return fmt::format(
        "find_package(Python3 REQUIRED COMPONENTS Interpreter Development)\n"
        "set(SITE \"${{Python3_SITELIB}}\" CACHE PATH \"The site-packages with TensorFlow and the adapter\")\n"
        "set(CANN \"{}\" CACHE PATH \"The CANN toolkit\")\n"
        "add_executable(app main.cpp)\n"
        "target_compile_features(app PRIVATE cxx_std_14)\n"
        "target_compile_definitions(app PRIVATE _GLIBCXX_USE_CXX11_ABI=0)\n"
        "target_include_directories(app SYSTEM PRIVATE \"${{SITE}}/{}\")\n"
        "target_link_directories(app PRIVATE{}\n    {})\n"
        "# The program calls nothing in the plug-ins, so the linker would drop them.\n"
        "target_link_libraries(app PRIVATE -Wl,--no-as-needed{}\n    {} Python3::Python)\n",
        facts.cannHome, facts.headers, eachWrapped(facts.cannFolders, "\n    \"${CANN}/", "\""), facts.driverFolder,
        eachWrapped(facts.libraries, "\n    \"${SITE}/", "\""), facts.cannLibrary);
}

std::string writeCompileLine(AdapterPackage package) {
    const CppBuildFacts facts = cppBuildFacts(package);
    return fmt::format(
        "SITE=${{SITE:-$(python3 -c 'import sysconfig; print(sysconfig.get_path(\"purelib\"))')}}\n"
        "CANN=${{CANN:-{}}}\n"
        "PYLIB=$(python3 -c 'import sysconfig; print(sysconfig.get_config_var(\"LIBDIR\"))')\n"
        "PYVER=$(python3 -c 'import sysconfig; print(sysconfig.get_config_var(\"LDVERSION\"))')\n"
        "g++ -std=c++14 -D_GLIBCXX_USE_CXX11_ABI=0 main.cpp -o app \\\n"
        "    -isystem \"$SITE/{}\" \\\n"
        "    -Wl,--no-as-needed \\\n{}{}"
        "    -l{} -L\"$PYLIB\" -lpython\"$PYVER\" \\\n{}{}"
        "    -Wl,-rpath,{} -Wl,-rpath,\"$PYLIB\"\n",
        facts.cannHome, facts.headers, eachWrapped(facts.libraries, "    \"$SITE/", "\" \\\n"),
        eachWrapped(facts.cannFolders, "    -L\"$CANN/", "\" \\\n"), facts.cannLibrary,
        eachWrapped(facts.libraryFolders, "    -Wl,-rpath,\"$SITE/", "\" \\\n"),
        eachWrapped(facts.cannFolders, "    -Wl,-rpath,\"$CANN/", "\" \\\n"), facts.driverFolder);
}

}  // namespace npuwb
