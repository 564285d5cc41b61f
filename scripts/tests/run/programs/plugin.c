/* A library that uses FFTW as it is loaded, and when it is asked to. */
#include <fftw3.h>

static fftwf_complex samples[SIZE];
static fftwf_plan plan;

__attribute__((constructor)) static void prepare(void) {
    plan = fftwf_plan_dft_1d(SIZE, samples, samples, FFTW_FORWARD, FFTW_ESTIMATE);
}

void work(void) { fftwf_execute(plan); }
