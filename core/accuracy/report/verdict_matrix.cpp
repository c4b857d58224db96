#include "core/accuracy/report/verdict_matrix.h"

#include <map>

namespace npuwb {

VerdictMatrix verdictMatrix(const CompareResult& result) {
    VerdictMatrix matrix{.table = {{{msg("Output"), Align::Left}}}};
    std::map<std::size_t, std::size_t> columnOfCandidate;
    for (const Comparison* first : result.firstOfEachCandidate()) {
        columnOfCandidate[first->candidate] = matrix.table.columns.size();
        matrix.table.columns.push_back(
            {Message::verbatim(result.labelOf(*first)), Align::Left, Message::verbatim(first->input->path)});
    }
    std::map<std::string, std::size_t> rowOfOutput;
    const auto rowOf = [&](const std::string& output) {
        const auto [entry, isNew] = rowOfOutput.try_emplace(output, matrix.table.rows.size());
        if (isNew) {
            matrix.table.rows.emplace_back(matrix.table.columns.size()).front() = Cell::verbatim(output);
            matrix.comparisons.emplace_back(matrix.table.columns.size());
        }
        return entry->second;
    };
    for (std::size_t place = 0; place < result.comparisons.size(); ++place) {
        const Comparison& one = result.comparisons[place];
        const std::size_t row = rowOf(one.output);
        Cell& cell = matrix.table.rows[row][columnOfCandidate.at(one.candidate)];
        cell = Cell::status(one.verdict());
        cell.hint = one.reason;
        matrix.comparisons[row][columnOfCandidate.at(one.candidate)] = place;
    }
    for (const NotCompared& gap : result.notCompared) {
        const bool isMissing = gap.why == Omission::MissingFromCandidate;
        if ((isMissing || gap.why == Omission::Unreadable) && columnOfCandidate.contains(gap.candidate)) {
            const std::size_t row = rowOf(gap.output);
            Cell& cell = matrix.table.rows[row][columnOfCandidate.at(gap.candidate)];
            cell = Cell::status(Verdict::Suspect);
            cell.text = isMissing ? msg("missing") : msg("not read");
            cell.hint = isMissing ? msg("The candidate does not have the output {}.", gap.output) : gap.problem;
        }
    }
    return matrix;
}

}  // namespace npuwb
