/* Stands for a private copy of FFTW, which cannot execute another copy's plan. */
#include <stdlib.h>

static int own_plan;

void *fftwf_plan_dft_1d(void) { return &own_plan; }

void fftwf_execute(const void *plan) {
    if (plan != &own_plan) {
        abort();
    }
}
