/* A scope in a C99 inline function, which may use nothing that is static. */
#include <sigprof.h>

inline int energy(int sample) {
    SIGPROF_BEGIN(call, "energy", .ops = 1);
    SIGPROF_INSTANT("sample");
    sigprof_gauge("level", sample);
    return sigprof_end(call) + sample * sample;
}
