#pragma once

#include "core/porting/output/entries.h"
#include "core/porting/port.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

inline std::string portedBytes(const PortResult& result, const std::string& path, const std::string& original,
                               const Decisions& decisions = {}) {
    for (const PortedFile& file : result.files) {
        if (file.path == path && !file.fixes.empty()) {
            return file.source.encode(portedText(file, appliedFixes(result, file, decisions)).text);
        }
    }
    return original;
}

inline std::string port(const std::string& bytes, const PortRequest& request = {.target = Target::Tf1},
                        const std::string& path = "script.py") {
    return portedBytes(analyseText(request, path, bytes), path, bytes);
}

inline std::vector<std::string> rulesIn(const PortResult& result) {
    std::vector<std::string> rules;
    for (const PortEntry& entry : listEntries(result, {})) {
        rules.push_back(entry.rule->id);
    }
    return rules;
}

/// For each source, whether CPython compiles it.
inline std::vector<bool> compileInCPython(const std::vector<std::string>& sources) {
    const Scratch scratch;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        scratch.write(std::to_string(i), sources[i]);
    }
    const char* program =
        "import sys\n"
        "for i in range(int(sys.argv[2])):\n"
        "    try:\n"
        "        compile(open(f'{sys.argv[1]}/{i}', 'rb').read(), 'ported', 'exec')\n"
        "        print(end='y')\n"
        "    except (SyntaxError, ValueError):\n"
        "        print(end='n')\n";
    std::vector<bool> compiles;
    for (const char answer :
         run("python3", {"-W", "ignore", "-c", program, scratch.path(), std::to_string(sources.size())}).output) {
        compiles.push_back(answer == 'y');
    }
    EXPECT_EQ(compiles.size(), sources.size());
    return compiles;
}

}  // namespace npuwb::test
