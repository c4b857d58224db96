#include "core/accuracy/pairing/axis_names.h"

#include <unordered_set>

#include "core/accuracy/pairing/name_matching.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/tensor/key_words.h"
#include "core/tensor/table_entries.h"

namespace npuwb {
namespace {

template <typename Test>
std::vector<const ArrayEntry*> listsWhere(std::vector<const ArrayEntry*> lists, const Test& test) {
    std::erase_if(lists, std::not_fn(test));
    return lists;
}

bool hasColumnAxis(const ArrayEntry& entry) {
    return entry.shape.size() > 1 && entry.kind != ArrayEntry::Kind::Matrix;
}

}  // namespace

bool AxisNames::mayBeNames(const ArrayEntry& entry, const AxisNames* lead) {
    if (entry.shape.size() != 1 || entry.kind == ArrayEntry::Kind::Matrix) {
        return false;
    }
    return entry.kind == ArrayEntry::Kind::Text || (entry.isWhole && (isIdKey(entry.key) || isCounterKey(entry.key))) ||
           (lead != nullptr && lead->roleOf(entry) != Role::Output);
}

AxisNames::AxisNames(const Lists& entries, const std::set<const ArrayEntry*>& lists, const AxisNames* lead,
                     const Job& job)
    : job_(job) {
    for (const ArrayEntry* entry : entries) {
        roles_.try_emplace(entry->key, Role::Output);
        places_.try_emplace(entry->key, places_.size());
        if (lists.contains(entry)) {
            groups_[{entry->scope, entry->shape.front()}].lists.push_back(entry);
        }
    }
    for (const ArrayEntry* entry : entries) {
        if (lists.contains(entry) || entry->shape.empty()) {
            continue;
        }
        if (const auto rows = groupFor(*entry, entry->shape.front())) {
            groups_[*rows].fitsRows = true;
        }
        if (const auto columns = hasColumnAxis(*entry) ? groupFor(*entry, entry->shape.back()) : std::nullopt) {
            groups_[*columns].fitsColumns = !groups_[*columns].lists.front()->isInTable;
        }
    }
    for (auto& [key, group] : groups_) {
        if (lead != nullptr) {
            follow(*lead, group);
        }
        if (!group.rows && !group.columns) {
            chooseNames(group);
        }
    }
    texts_.clear();
}

std::optional<AxisNames::GroupKey> AxisNames::groupFor(const ArrayEntry& entry, std::size_t length) const {
    for (const GroupKey& key : {GroupKey(entry.scope, length), GroupKey("", length)}) {
        if (groups_.contains(key)) {
            return key;
        }
    }
    return std::nullopt;
}

void AxisNames::follow(const AxisNames& lead, Group& group) {
    const auto withRole = [&](Role role) {
        Lists found = listsWhere(group.lists, [&](const ArrayEntry* list) { return lead.roleOf(*list) == role; });
        // Both sides must join their lists in one order.
        std::ranges::stable_sort(
            found, {}, [&](const ArrayEntry* list) { return role == Role::Output ? 0 : lead.places_.at(list->key); });
        return found;
    };
    // Plain row numbers do not count as names, even under the key that has names in the reference.
    const Lists rows = listsWhere(withRole(Role::Rows), [&](const ArrayEntry* list) {
        return lead.namingCounters_.contains(list->key) || !isCounter(list);
    });
    const Lists columns = withRole(Role::Columns);
    if (!group.fitsRows && (group.lists.size() == rows.size() || group.fitsColumns)) {
        misfits_.insert(rows.begin(), rows.end());
    }
    if (!group.fitsColumns) {
        misfits_.insert(columns.begin(), columns.end());
    }
    group.rows = namesFrom(rows, Role::Rows);
    group.columns = namesFrom(columns, Role::Columns);
    for (const ArrayEntry* counter : withRole(Role::Counter)) {
        roles_[counter->key] = Role::Counter;
        if (!isUnique({counter})) {
            misfits_.insert(counter);
        }
    }
    group.fitsRows |= 0 < std::erase_if(group.lists, [&](const ArrayEntry* list) {
                          return lead.roles_.contains(list->key) && lead.roleOf(*list) == Role::Output;
                      });
}

void AxisNames::chooseNames(Group& group) {
    Lists columns;
    if (group.fitsColumns) {
        columns = listsWhere(group.lists, [&](const ArrayEntry* list) {
            return isColumnListKey(list->key) || (!group.fitsRows && !isAnswerKey(list->key));
        });
        if (columns.empty() && group.fitsRows && group.lists.size() > 1) {
            columns = listsWhere({group.lists.begin() + 1, group.lists.end()},
                                 [](const ArrayEntry* list) { return !isAnswerKey(list->key) && !isIdKey(list->key); });
        }
        columns = isUnique(columns) ? columns : Lists();
        group.columns = namesFrom(columns, Role::Columns);
    }
    const Lists rest = listsWhere(group.lists, [&](const ArrayEntry* list) { return !isAmong(list, columns); });
    if (group.fitsRows || !group.fitsColumns) {
        group.rows = namesFrom(chooseRowKey(rest, group.fitsRows), Role::Rows);
    }
}

AxisNames::Lists AxisNames::chooseRowKey(const Lists& lists, bool hasOtherOutputs) {
    const auto hasCounterForm = [&](const ArrayEntry* list) { return isCounter(list); };
    const Lists counters = listsWhere(lists, hasCounterForm);
    Lists all = listsWhere(lists, std::not_fn(hasCounterForm));
    // Text lists are treated as names only if some other output remains to compare.
    if (!hasOtherOutputs) {
        const auto answer = std::ranges::find_if(all, isAnswerKey, &ArrayEntry::key);
        if (all.empty()) {
            return {};
        }
        all.erase(answer == all.end() ? all.end() - 1 : answer);
    }
    const Lists ids =
        listsWhere(all, [](const ArrayEntry* list) { return isIdKey(list->key) || isCounterKey(list->key); });
    const Lists given = listsWhere(all, [](const ArrayEntry* list) { return !isAnswerKey(list->key); });
    Lists key;
    for (const Lists& choice : {ids, given, given.empty() ? given : all}) {
        key = key.empty() && isUnique(choice) ? choice : key;
    }
    // The rows of one input, such as its detections, are then matched in their order.
    if (key.empty() && !ids.empty() && ids.front()->isInTable) {
        key = ids;
    }
    for (const ArrayEntry* counter : counters) {
        if (key.empty() && isUnique({counter})) {
            key = {counter};
            namingCounters_.insert(counter->key);
        } else if (counter->isInTable &&
                   (onlyCount(textsOf(counter)) || (counter->key.ends_with(indexKey) && isUnique({counter})))) {
            // Other numbers under such a title may be the indexes of classes.
            roles_[counter->key] = Role::Counter;
        }
    }
    return key;
}

const std::vector<std::string>& AxisNames::textsOf(const ArrayEntry* list) {
    const auto [entry, isNew] = texts_.try_emplace(list);
    if (isNew) {
        const Array array = list->open({}, job_);
        for (const double value : array.tensor.values(0, array.tensor.count())) {
            entry->second.push_back(array.texts ? displayable((*array.texts)[entry->second.size()])
                                                : formatNumber(value, NumberStyle::Value));
        }
    }
    return entry->second;
}

std::vector<std::string> AxisNames::joined(const Lists& lists) {
    std::vector<std::string> names = textsOf(lists.front());
    for (const ArrayEntry* list : std::span(lists).subspan(1)) {
        for (auto name = names.begin(); const std::string& part : textsOf(list)) {
            (name++)->append(" · ").append(part);
        }
    }
    return names;
}

bool AxisNames::isCounter(const ArrayEntry* list) {
    return isCounterKey(list->key) && std::ranges::all_of(textsOf(list), isAllDigits);
}

bool AxisNames::isUnique(const Lists& lists) {
    if (lists.empty()) {
        return false;
    }
    const std::vector<std::string> names = joined(lists);
    return std::unordered_set<std::string_view>(names.begin(), names.end()).size() == names.size();
}

Texts AxisNames::namesFrom(Lists lists, Role role) {
    if (role == Role::Rows) {
        // In a long table, the item is then the start of a row's name.
        std::ranges::stable_partition(lists, std::not_fn(isClassKey), &ArrayEntry::key);
    }
    for (const ArrayEntry* list : lists) {
        roles_[list->key] = role;
    }
    return lists.empty() ? nullptr : shareTexts(joined(lists));
}

AxisNames::Role AxisNames::roleOf(const ArrayEntry& entry) const {
    const auto found = roles_.find(entry.key);
    return found == roles_.end() ? Role::Output : found->second;
}

Texts AxisNames::rowsOf(const ArrayEntry& entry) const {
    const auto group = entry.shape.empty() ? std::nullopt : groupFor(entry, entry.shape.front());
    return group ? groups_.at(*group).rows : nullptr;
}

Texts AxisNames::columnsOf(const ArrayEntry& entry) const {
    const auto own = hasColumnAxis(entry) ? groupFor(entry, entry.shape.back()) : std::nullopt;
    const auto top = own && !groups_.at(*own).columns ? groupFor({}, entry.shape.back()) : own;
    return top ? groups_.at(*top).columns : nullptr;
}

}  // namespace npuwb
