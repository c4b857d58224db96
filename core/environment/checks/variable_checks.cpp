#include <numeric>

#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/environment/checks/checks.h"

namespace npuwb {
namespace {

using enum CheckStatus;

struct VisibleList {
    std::vector<std::size_t> ids;
    /// CANN stops reading at the first bad item, even a space.
    bool isWhole = true;
};

VisibleList readVisibleList(const std::string& text) {
    VisibleList list;
    for (const std::string_view item : split(text, ',')) {
        const std::optional<std::size_t> id = parseInteger(item);
        if (!id || isAmong(*id, list.ids)) {
            list.isWhole = text.empty();
            break;
        }
        list.ids.push_back(*id);
    }
    return list;
}

Message listVariables(const CheckContext& context, const std::vector<std::string>& names) {
    std::vector<std::string> set;
    for (const std::string& name : names) {
        if (const std::string value = context.variable(name); !value.empty()) {
            set.push_back(join({name, shellWord(value)}, "="));
        }
    }
    return Message::verbatim(join(set, " "));
}

void judgeSelection(const CheckContext& context, Check& check) {
    check.needed = msg("Logical ids that exist, in ascending order");
    check.found = listVariables(context, {"ASCEND_DEVICE_ID", "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_VISIBLE_DEVICES"});
    if (check.found.empty()) {
        check.found = msg("Not set: device 0");
    }
    // Without a reading from npu-smi, only the syntax can be checked.
    const std::size_t chips = context.facts.devices.status.chips.size();
    VisibleList visible = readVisibleList(context.variable("ASCEND_RT_VISIBLE_DEVICES"));
    const bool rises = std::ranges::is_sorted(visible.ids);
    const bool isInRange = chips == 0 || std::erase_if(visible.ids, [&](std::size_t id) { return id >= chips; }) == 0;
    std::ranges::sort(visible.ids);
    std::vector<std::string> fixed;
    for (const std::size_t id : visible.ids) {
        fixed.push_back(std::to_string(id));
    }
    const std::string unset = "unset ASCEND_RT_VISIBLE_DEVICES";
    if (!visible.isWhole) {
        flag(check, Fail,
             msg("List each id once in ASCEND_RT_VISIBLE_DEVICES, with commas and no spaces. CANN ignores the first "
                 "bad item and everything after it."),
             unset);
    } else if (!isInRange) {
        flag(check, Fail, msg("Logical ids go from 0 to {} here; they are not the card numbers of npu-smi.", chips - 1),
             unset);
    } else if (!rises) {
        flag(check, Warn, msg("List the ids in ascending order."),
             "export ASCEND_RT_VISIBLE_DEVICES=" + join(fixed, ","));
    }
    const std::string chosen = context.variable("ASCEND_DEVICE_ID");
    const std::size_t count = visible.ids.empty() ? chips : visible.ids.size();
    if (!chosen.empty() && !parseInteger(chosen)) {
        flag(check, Fail, msg("ASCEND_DEVICE_ID takes one whole number."), "export ASCEND_DEVICE_ID=0");
    } else if (count > 0 && parseInteger(chosen) >= count) {
        flag(check, Fail,
             msg("ASCEND_DEVICE_ID counts the visible chips from 0 to {}; it is not the card number of npu-smi.",
                 count - 1),
             "export ASCEND_DEVICE_ID=0");
    }
}

void requirePartners(const CheckContext& context, Check& check, const std::string& name,
                     std::vector<std::string> partners) {
    std::erase_if(partners, [&](const std::string& partner) { return !context.variable(partner).empty(); });
    if (!partners.empty()) {
        flag(check, Fail,
             msg("When {} is above 1, also set {}. To use one device, unset the first variable.", name,
                 listOf(partners)),
             "unset " + name);
    }
}

void judgeDistribution(const CheckContext& context, Check& check) {
    const std::vector<std::string> table = {"RANK_SIZE", "RANK_ID", "RANK_TABLE_FILE"};
    const std::vector<std::string> chief = {"CM_WORKER_SIZE", "CM_CHIEF_IP", "CM_CHIEF_PORT", "CM_CHIEF_DEVICE",
                                            "CM_WORKER_IP"};
    check.needed = msg("A complete set of RANK_* or of CM_*, not both");
    check.found = joinMessages({listVariables(context, table), listVariables(context, chief)});
    if (listVariables(context, table).empty() && listVariables(context, chief).empty()) {
        check.found = msg("Not set: one device");
    }
    const auto isSet = [&](const char* name) { return !context.variable(name).empty(); };
    if ((isSet("RANK_SIZE") && isSet("CM_WORKER_SIZE")) || (isSet("RANK_TABLE_FILE") && isSet("CM_CHIEF_IP"))) {
        flag(check, Fail,
             msg("Use either a rank table or the CM_* variables, not both. The command below keeps the rank table."),
             "unset " + join(chief, " "));
    }
    for (const char* name : {"RANK_SIZE", "RANK_ID", "CM_WORKER_SIZE"}) {
        if (isSet(name) && !parseInteger(context.variable(name))) {
            flag(check, Fail, msg("{} takes one whole number.", name), std::string("unset ") + name);
        }
    }
    if (parseInteger(context.variable("RANK_SIZE")) == 0U) {
        flag(check, Fail, msg("RANK_SIZE is the number of devices in the job, so it must be at least 1."),
             "unset RANK_SIZE");
    }
    if (isSet("CM_CHIEF_IP") && !isSet("CM_WORKER_SIZE")) {
        flag(check, Fail,
             msg("When CM_CHIEF_IP is set, also set CM_WORKER_SIZE. To use one device, unset CM_CHIEF_IP."),
             "unset CM_CHIEF_IP");
    }
    if (const auto size = parseInteger(context.variable("RANK_SIZE")); size > 1U) {
        requirePartners(context, check, "RANK_SIZE", table);
        if (parseInteger(context.variable("RANK_ID")) >= size) {
            flag(check, Fail, msg("RANK_ID goes from 0 to {}.", *size - 1));
        }
        if (context.probe("loaded").value("rank_table").empty()) {
            flag(check, Fail, msg("RANK_TABLE_FILE does not name a readable file. Give the file's full path."));
        }
    }
    if (parseInteger(context.variable("CM_WORKER_SIZE")) > 1U) {
        requirePartners(context, check, "CM_WORKER_SIZE", chief);
    }
    if (context.stack == Stack::Tf1 && !isSet("JOB_ID")) {
        check.found = joinMessages({check.found, msg("JOB_ID is not set")}, "; ");
        flag(check, Warn,
             msg("NPUEstimator does not start without JOB_ID, even on one device. Other scripts do not need it."),
             "export JOB_ID=job1");
    }
}

}  // namespace

std::vector<std::size_t> visibleChips(const CheckContext& context) {
    std::vector<std::size_t> all(context.facts.devices.status.chips.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<std::size_t> listed = readVisibleList(context.variable("ASCEND_RT_VISIBLE_DEVICES")).ids;
    std::erase_if(listed, [&](std::size_t id) { return id >= all.size(); });
    return listed.empty() ? all : listed;
}

CheckGroup variableChecks() {
    return {msg("Variables"),
            {{"device-selection", msg("Device selection"), "", judgeSelection},
             {"distributed-env", msg("Distributed variables"), "", judgeDistribution}}};
}

}  // namespace npuwb
