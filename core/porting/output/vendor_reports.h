#pragma once

#include <map>
#include <string>

#include "core/porting/review.h"

namespace npuwb {

/// The report files of the vendor's porter, by name and in its formats, for the scripts and people that expect them.
std::map<std::string, std::string> vendorReports(const PortResult& result, const Decisions& decisions);

}  // namespace npuwb
