#pragma once

namespace halfspace {

inline constexpr const char* version = "0.2.0";

}  // namespace halfspace
