#pragma once

#include "core/io/workbook_reader.h"
#include "core/tensor/tensor_file.h"

namespace npuwb {

/// CSV as programs and spreadsheets write it, `np.savetxt`, and the text of msame and ais_bench; parsed on all cores.
TensorFile readTableFile(const Bytes& text, const Job& job);

/// Each sheet that has cells is a table. With several, their names start the keys.
TensorFile readSheetTables(const std::string& name, std::vector<Sheet> sheets, const Job& job);

}  // namespace npuwb
