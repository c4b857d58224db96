#pragma once

#include <map>
#include <set>

#include "core/tensor/tensor_file.h"

namespace npuwb {

/// Finds the lists of a file that name the rows or the columns of its other arrays.
class AxisNames {
public:
    enum class Role { Rows, Columns, Counter, Output };

    /// Only `lists` may be names. `lead` is the reference's `AxisNames`: a key that has a role there keeps that role.
    AxisNames(const std::vector<const ArrayEntry*>& entries, const std::set<const ArrayEntry*>& lists,
              const AxisNames* lead, const Job& job);

    /// Whether an entry is a plain list of text, or of whole numbers under a key such as "id".
    static bool mayBeNames(const ArrayEntry& entry, const AxisNames* lead);

    Role roleOf(const ArrayEntry& entry) const;
    /// It names an axis of the reference, but fits none here.
    bool isMisfit(const ArrayEntry& entry) const { return misfits_.contains(&entry); }
    /// Null without names.
    Texts rowsOf(const ArrayEntry& entry) const;
    Texts columnsOf(const ArrayEntry& entry) const;

private:
    using Lists = std::vector<const ArrayEntry*>;
    /// The lists of one scope and one length.
    struct Group {
        Lists lists;
        bool fitsRows = false;
        bool fitsColumns = false;
        Texts rows;
        Texts columns;
    };
    using GroupKey = std::pair<std::string, std::size_t>;

    std::optional<GroupKey> groupFor(const ArrayEntry& entry, std::size_t length) const;
    void follow(const AxisNames& lead, Group& group);
    void chooseNames(Group& group);
    Lists chooseRowKey(const Lists& lists, bool hasOtherOutputs);
    Texts namesFrom(Lists lists, Role role);
    const std::vector<std::string>& textsOf(const ArrayEntry* list);
    std::vector<std::string> joined(const Lists& lists);
    bool isCounter(const ArrayEntry* list);
    bool isUnique(const Lists& lists);

    const Job& job_;
    std::map<GroupKey, Group> groups_;
    std::map<std::string, Role> roles_;
    /// The order of the keys in the file.
    std::map<std::string, std::size_t> places_;
    /// Counters that are used as row names because the file has no better names.
    std::set<std::string> namingCounters_;
    std::set<const ArrayEntry*> misfits_;
    std::map<const ArrayEntry*, std::vector<std::string>> texts_;
};

}  // namespace npuwb
