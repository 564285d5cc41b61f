/* With SIGPROF_OFF, this links without the library and evaluates no argument. */
#include "inline.h"

#include <sigprof.h>

int main(void) {
    uint64_t evaluations = 0;
    const int started = sigprof_start_with(SIGPROF_MODE_ACCUM, "raw.txt");
    SIGPROF_BEGIN(scope, "fft", .ops = ++evaluations);
    SIGPROF_INSTANT("ready", .ops = ++evaluations);
    int (*const finish)(void) = sigprof_finish;
    return energy(0) || started || evaluations || sigprof_is_on() || sigprof_end(scope) || finish();
}
