#include "core/loss/read/arrays.h"

#include <cmath>
#include <map>

#include "core/base/limits.h"
#include "core/loss/read/collector.h"
#include "core/loss/read/names.h"

namespace npuwb {
namespace {

struct LossColumn {
    std::string name;
    std::vector<double> values;
};

/// Without a name, it is a list of values, of (step, value), or of TensorBoard's (time, step, value).
void addLossColumns(const std::string& path, const std::string& name, const Tensor& tensor,
                    std::vector<LossColumn>& columns) {
    const std::size_t rows = tensor.shape().empty() ? 0 : tensor.shape().front();
    const std::size_t width = rows == 0 ? 0 : tensor.count() / rows;
    if (rows < 2 || width == 0 || width > (name.empty() ? 3 : 1)) {
        return;
    }
    requireMemory(path, tensor.count() * 4 * sizeof(double));
    const std::vector<double> values = tensor.values(0, tensor.count());
    const auto column = [&](std::size_t index) {
        std::vector<double> picked(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            picked[row] = values[row * width + index];
        }
        return picked;
    };
    if (width > 1) {
        std::vector<double> steps = column(width - 2);
        if (!std::ranges::all_of(steps, [](double step) { return step == std::floor(step); })) {
            return;
        }
        columns.push_back({"step", std::move(steps)});
    }
    columns.push_back({name.empty() ? "value" : name, column(width - 1)});
}

std::vector<LossColumn> lossColumnsOf(const TensorFile& file, const Job& job) {
    std::vector<LossColumn> columns;
    for (const ArrayEntry& entry : file.entries) {
        const bool isTitledTable = entry.kind == ArrayEntry::Kind::Matrix && file.entries.size() > 1;
        if (isTitledTable || entry.kind == ArrayEntry::Kind::Scalar || entry.kind == ArrayEntry::Kind::Empty) {
            continue;
        }
        std::string name = entry.key;
        if (name.starts_with("history.") || name.starts_with("log_history.")) {
            name.erase(0, name.find('.') + 1);
        }
        try {
            if (const Array array = entry.open({}, job); !array.texts) {
                addLossColumns(file.name, name, array.tensor, columns);
            }
        } catch (const Error&) {
            if (name.empty() || namesALoss(name)) {
                throw;
            }
        }
    }
    return columns;
}

}  // namespace

void readLossArrays(const TensorFile& file, LossLog& log, const Job& job) {
    const std::vector<LossColumn> columns = lossColumnsOf(file, job);
    LossCollector points(log.path);
    // The first usable counter of each length.
    const auto countersNamed = [&](bool (*isNamed)(std::string_view)) {
        std::map<std::size_t, const std::vector<double>*> counters;
        for (const auto& [name, values] : columns) {
            if (isNamed(name) && std::ranges::all_of(values, [](double count) { return std::isfinite(count); })) {
                counters.try_emplace(values.size(), &values);
            }
        }
        return counters;
    };
    auto stepsByLength = countersNamed(namesSteps);
    auto epochsByLength = countersNamed(namesEpochs);
    for (const LossColumn& column : columns) {
        if (namesSteps(column.name) || namesEpochs(column.name)) {
            continue;
        }
        const std::vector<double>* steps = stepsByLength[column.values.size()];
        const std::vector<double>* epochs = epochsByLength[column.values.size()];
        const bool isHistory = file.format == "json" && column.name != "value";
        // Keras counts from 0 what the console counts from 1.
        const double shift = epochs != nullptr && epochs->front() == 0 ? 1 : 0;
        for (std::size_t i = 0; i < column.values.size(); ++i) {
            const double epoch = epochs != nullptr ? (*epochs)[i] + shift : static_cast<double>(i + 1);
            if (steps != nullptr) {
                points.add(column.name, LossAxis::Step, (*steps)[i], column.values[i], epochs != nullptr ? epoch : 0);
            } else {
                points.add(column.name, epochs != nullptr || isHistory ? LossAxis::Epoch : LossAxis::Point, epoch,
                           column.values[i]);
            }
        }
    }
    points.moveInto(log);
    log.form = msg("Saved values");
}

}  // namespace npuwb
