#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/porting/hand_edits.h"
#include "core/porting/port_result.h"

namespace npuwb {

enum class FixDecision { Accepted, Rejected };

/// The user's statement that a finding needs no more work. Reports show it, with the note.
struct FindingMark {
    bool isDone = false;  ///< Otherwise it is not relevant.
    std::string note;

    bool operator==(const FindingMark&) const = default;
};

/// All that the user has decided in the review of a port.
struct Decisions {
    /// By `Fix::id`. A fix without a decision is applied, unless it is only offered, a review fix in a safe-only
    /// request, or a lint fix in a request that is not lint-only.
    std::map<std::string, FixDecision> fixes;
    /// By `PortEntry::id`.
    std::map<std::string, FindingMark> marks;
    /// The files that are copied unported, each with a note.
    std::map<std::string, std::string> excluded;
    /// By file.
    std::map<std::string, std::vector<HandEdit>> edits;

    bool operator==(const Decisions&) const = default;
    std::size_t size() const { return fixes.size() + marks.size() + excluded.size() + edits.size(); }
    bool empty() const { return size() == 0; }
};

/// Approves or rejects the fixes that these words name. Each word is a rule or a fix's id, and an id has priority over
/// its rule. Throws `Error` for a word that is neither, or that is in both lists.
void decideByName(const PortResult& result, const std::vector<std::string>& accepted,
                  const std::vector<std::string>& rejected, Decisions& decisions);

/// Which of a file's fixes are applied. This is what was decided, corrected by `needs` and `onlyWith`.
std::vector<bool> appliedFixes(const PortResult& result, const PortedFile& file, const Decisions& decisions);

/// A review fix that the user has not yet approved or rejected.
bool isUnreviewed(const Fix& fix, const Decisions& decisions);

/// Whether the rule loads the adapter or opens the device.
bool startsAdapter(std::string_view rule);
/// Whether code does not run on the NPU without this rule's fix.
bool isStartUpRule(std::string_view rule);

struct PortedText {
    /// UTF-8, as `SourceText::text()` is; `portedBytesOf` gives the bytes.
    std::string text;
    /// For each fix, what it wrote into `text`. A removal gives an empty range. A fix that is not applied has no range.
    std::vector<std::vector<TextRange>> written;
    /// For each hand edit, its line in the original and what it wrote into `text`; nothing if it does not fit.
    std::vector<std::optional<PlacedEdit>> edited;
};

/// The edits of the merged header, then the edits of the applied fixes in their order.
std::vector<TextEdit> editsOf(const PortedFile& file, const std::vector<bool>& applied);
/// With the fixes alone.
PortedText portedText(const PortedFile& file, const std::vector<bool>& applied);
/// As Apply writes it: with the fixes and the hand edits.
PortedText reviewedText(const PortResult& result, const PortedFile& file, const Decisions& decisions);
/// Whether it has an applied fix or a hand edit.
bool isChangedByPort(const PortResult& result, const PortedFile& file, const Decisions& decisions);

/// Changes whenever the text of a file that Apply would write changes. The value is valid only within one process.
std::size_t hashOfPort(const PortResult& result, const Decisions& decisions);

/// The decisions under which the file has this text. Hand edits that do not fit are kept.
Decisions withEditedText(const PortResult& result, const PortedFile& file, Decisions decisions, std::string_view text);

/// Throws `Error`, without the file's name, if the file's encoding cannot store the text.
std::string portedBytesOf(const PortedFile& file, std::string_view text);

}  // namespace npuwb
