#include "core/report/verdict.h"

namespace npuwb {

std::string_view verdictId(Verdict verdict) {
    return verdict == Verdict::Pass ? "pass" : verdict == Verdict::Suspect ? "suspect" : "fail";
}

Message verdictWord(Verdict verdict) {
    return verdict == Verdict::Pass ? msg("pass") : verdict == Verdict::Suspect ? msg("suspect") : msg("fail");
}

Tone toneOf(Verdict verdict) {
    return verdict == Verdict::Pass ? Tone::Good : verdict == Verdict::Suspect ? Tone::Warning : Tone::Bad;
}

}  // namespace npuwb
