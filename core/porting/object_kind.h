// The kinds of TensorFlow objects that rules distinguish, and the names that create them.
#pragma once

#include <optional>
#include <string_view>

namespace npuwb {

enum class ObjectKind { Unknown, Dataset, KerasModel, Estimator, Supervisor, Strategy, Session, ProcessContext };

/// What calling a TensorFlow or adapter name makes.
ObjectKind kindMadeBy(std::string_view name);
/// Whether this method of a dataset gives a dataset again.
bool keepsDataset(std::string_view method);
/// The place of `config` among the parameters of an Estimator class; nothing for another name.
std::optional<std::size_t> estimatorConfigPosition(std::string_view name, bool isVersion2);

}  // namespace npuwb
