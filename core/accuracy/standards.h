#pragma once

#include <string>
#include <vector>

#include "core/accuracy/metrics/output_kind.h"
#include "core/request/options.h"

namespace npuwb {

enum class Measure { MaxDiff, MeanDiff, Cosine, RelativeL2, Changed, TopOne, TopFiveOrder, AccuracyDrop, Psnr, Iou };

std::string_view measureId(Measure measure);
/// Whether it is about decisions rather than the size of errors.
bool isAboutDecisions(Measure measure);

/// "[KEY:]NAME<=X": a limit of the team's own.
struct Criterion {
    /// Empty means every output on which the metric can be measured.
    std::string key;
    Measure measure = Measure::MaxDiff;
    /// "<=", "<", ">=", ">" or "=".
    std::string relation;
    double limit = 0;

    bool operator==(const Criterion&) const = default;

    bool isMetBy(double figure) const;
    /// As it is typed.
    std::string text() const;
};

/// "[KEY=]VALUE". An empty key means every output.
template <typename Setting>
struct Keyed {
    std::string key;
    Setting value;

    bool operator==(const Keyed&) const = default;
};

/// These throw `Error`.
Criterion parseCriterion(const std::string& text);
Keyed<OutputKind> parseKind(const std::string& text);
Keyed<double> parseThreshold(const std::string& text);

std::string textOf(const Keyed<OutputKind>& kind);
std::string textOf(const Keyed<double>& threshold);

/// What the user says about how outputs are to be judged, beside the tolerance.
struct Standards {
    std::vector<Keyed<OutputKind>> kinds;
    std::vector<Keyed<double>> thresholds;
    std::vector<Criterion> criteria;

    bool operator==(const Standards&) const = default;
};

Options optionsOf(Standards& standards);

/// Whether a key that the user typed means this output: its name, a pattern with stars, a group that it is in, or
/// the file's or the array's part of "FILE/ARRAY".
bool keyCovers(const std::string& key, const std::string& output);

}  // namespace npuwb
