#include "core/porting/api_support.h"

#include <glob.h>

#include <array>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/workbook_reader.h"

namespace npuwb {
namespace {

struct StatusNames {
    std::string_view id;
    std::string_view inWorkbook;
    std::string_view inBrief;
};

constexpr std::array<StatusNames, apiStatusCount> statusNames = {{
    {"supported", "支持（无需迁移）", "Support"},
    {"supported_after_port", "工具迁移后API功能支持", "API support after migration"},
    {"trains_after_port", "工具迁移后训练功能打通", "Network training support after migration"},
    {"no_impact", "不支持（不影响迁移，用户无需干预）", "Not support but no impact on migration"},
    {"unsupported", "不支持（无迁移方案，建议用户不使用）", "Not support or recommended"},
    {"compatible", "兼容类", "Compatible"},
    {"deprecated", "废弃类", "Deprecated"},
    {"analysing", "分析中（特性商用时不应该存在）", "Analysing"},
    {"unlisted", "未列出", ""},
}};

ApiStatus statusWith(std::string_view StatusNames::*member, std::string_view text) {
    return static_cast<ApiStatus>(std::min<std::size_t>(
        static_cast<std::size_t>(std::ranges::find(statusNames, text, member) - statusNames.begin()),
        apiStatusCount - 1));
}

bool isClassName(std::string_view name) {
    const std::string_view last = name.substr(name.rfind('.') + 1);
    return !last.empty() && last.front() >= 'A' && last.front() <= 'Z';
}

}  // namespace

std::string_view apiStatusId(ApiStatus status) {
    return statusNames.at(static_cast<std::size_t>(status)).id;
}

std::string_view apiStatusInWorkbook(ApiStatus status) {
    return statusNames.at(static_cast<std::size_t>(status)).inWorkbook;
}

std::string_view apiStatusInBrief(ApiStatus status) {
    return statusNames.at(static_cast<std::size_t>(status)).inBrief;
}

Message apiStatusWords(ApiStatus status) {
    switch (status) {
    case ApiStatus::Supported: return msg("supported");
    case ApiStatus::SupportedAfterPort: return msg("supported after porting");
    case ApiStatus::TrainsAfterPort: return msg("trains after porting");
    case ApiStatus::NoImpact: return msg("unsupported, but harmless");
    case ApiStatus::Unsupported: return msg("unsupported");
    case ApiStatus::Compatible: return msg("a compatibility name");
    case ApiStatus::Deprecated: return msg("deprecated");
    case ApiStatus::Analysing: return msg("not yet analysed");
    default: return msg("not in the list");
    }
}

ApiSupport ApiSupport::fromWorkbook(const std::string& path) {
    const SheetRows rows = readFirstSheet(openFile(path));
    const auto columnOf = [&](std::string_view heading) {
        return rows.empty()
                   ? 0
                   : static_cast<std::size_t>(std::ranges::find(rows.front(), heading,
                                                                [](const std::string& cell) { return trimmed(cell); }) -
                                              rows.front().begin());
    };
    const std::size_t nameColumn = columnOf("API名");
    const std::size_t statusColumn = columnOf("工具迁移API支持度");
    const std::size_t adviceColumn = columnOf("说明");
    if (rows.size() < 2 || std::max(nameColumn, statusColumn) >= rows.front().size()) {
        throw Error::in(path, msg("row 1 of its first sheet does not have the heading {} or {}, or the sheet has no "
                                  "other rows. Choose the vendor's API support list.",
                                  "API名", "工具迁移API支持度"));
    }
    ApiSupport support;
    support.isWorkbook_ = true;
    for (const std::vector<std::string>& row : std::span(rows).subspan(1)) {
        const auto cell = [&](std::size_t column) {
            return column < std::min(row.size(), rows.front().size()) ? trimmed(row[column]) : std::string_view();
        };
        const std::string_view name = cell(nameColumn);
        const ApiStatus status = statusWith(&StatusNames::inWorkbook, cell(statusColumn));
        // Some supported rows have advice that contradicts their status, so the advice of those rows is ignored.
        const bool hasAdvice = status != ApiStatus::Supported && !isAnyOf(cell(adviceColumn), {"无", "无。"});
        // The rows are mostly sorted, so the end is usually the right place.
        support.entries_.try_emplace(support.entries_.end(), std::string(name.substr(0, name.find('('))),
                                     Entry{status, std::string(hasAdvice ? cell(adviceColumn) : "")});
    }
    return support;
}

ApiSupport ApiSupport::builtIn(Target target) {
    ApiSupport support;
    const Json families = loadFacts("api_support.json").at(target == Target::Tf2 ? "tf2" : "graph");
    for (const auto& [status, names] : families.items()) {
        for (const Json& name : names) {
            support.entries_[name.get<std::string>()] = {statusWith(&StatusNames::id, status)};
        }
    }
    return support;
}

ApiSupport::Entry ApiSupport::lookUp(std::string_view name) const {
    for (std::string_view listed = name; contains(listed, "."); listed = listed.substr(0, listed.rfind('.'))) {
        const auto found = entries_.find(listed);
        if (found == entries_.end() || (isWorkbook_ && listed != name && !isClassName(listed))) {
            continue;
        }
        constexpr std::size_t versionLength = std::string_view("tf.compat.v1").size();
        if (found->second.status == ApiStatus::Compatible && name.starts_with("tf.compat.v") &&
            name.size() > versionLength) {
            if (Entry plain = lookUp("tf" + std::string(name.substr(versionLength)));
                plain.status != ApiStatus::Unlisted) {
                return plain;
            }
        }
        return found->second;
    }
    return {};
}

std::optional<std::string> findInstalledWorkbook(Target target) {
    const auto variable = [](const char* name) {
        return std::string(std::getenv(name) == nullptr ? "" : std::getenv(name));
    };
    const std::string searchPath = variable("PYTHONPATH");
    const std::vector<std::string_view> searched = split(searchPath, ':');
    std::vector<std::string> folders(searched.begin(), searched.end());
    for (const std::string& prefix : {variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"), variable("HOME") + "/.local",
                                      std::string("/usr/local"), std::string("/usr")}) {
        if (!prefix.empty()) {
            folders.push_back(prefix + "/lib*/python3*/*-packages");
        }
    }
    folders.emplace_back("/usr/local/Ascend/tfplugin/latest/python/site-packages");
    std::optional<std::string> path;
    for (std::size_t i = 0; i < folders.size() && !path; ++i) {
        const std::string pattern = folders[i] + (target == Target::Tf1 ? "/npu_bridge" : "/npu_device") +
                                    "/convert_tf2npu/*_api_support_list.xlsx";
        glob_t matches{};
        if (::glob(pattern.c_str(), 0, nullptr, &matches) == 0) {
            path = matches.gl_pathv[0];
        }
        ::globfree(&matches);
    }
    return path;
}

}  // namespace npuwb
