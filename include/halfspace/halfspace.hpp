// Every header that depends only on Eigen. The optional headers are icu_tokenizer.hpp and mpi.hpp.
#pragma once

// Some system headers define min and max as macros, which would break the standard headers below.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "halfspace/base/config.hpp"
#include "halfspace/data/libsvm.hpp"
#include "halfspace/eval/calibration.hpp"
#include "halfspace/eval/cross_validation.hpp"
#include "halfspace/eval/metrics.hpp"
#include "halfspace/eval/search.hpp"
#include "halfspace/kkt.hpp"
#include "halfspace/logistic.hpp"
#include "halfspace/perceptron.hpp"
#include "halfspace/serialization/save_load.hpp"
#include "halfspace/svm.hpp"
#include "halfspace/text_classifier.hpp"
#include "halfspace/tfidf.hpp"
#include "halfspace/theory.hpp"
#include "halfspace/version.hpp"

#pragma pop_macro("max")
#pragma pop_macro("min")
