// A library with a session of its own, which endings.cpp loads.
#include "check.h"

#include <sigprof.hpp>

extern "C" void detect() {
    static const sigprof::Session session(SIGPROF_MODE_ACCUM, OUTPUT);
    SIGPROF_SCOPE("detect");
}
