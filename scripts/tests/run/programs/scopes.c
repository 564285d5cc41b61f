/* Library calls before, inside and after its scopes. With an argument, it starts a session. */
#include <fftw3.h>
#include <sigprof.h>
#include <volk/volk.h>

static void stage(const char *name, fftwf_plan plan) {
    static float taps[16], sum;
    sigprof_scope scope = sigprof_begin(NULL, &(const sigprof_call){.name = name});
    fftwf_execute(plan);
    for (int i = 0; i < 3001; i++) {
        volk_32f_x2_dot_prod_32f(&sum, taps, taps, 16);
    }
    sigprof_end(scope);
}

int main(int count, char **arguments) {
    static fftwf_complex samples[16];
    fftwf_plan plan = fftwf_plan_dft_1d(16, samples, samples, FFTW_FORWARD, FFTW_ESTIMATE);
    if (count > 1 && arguments[1] && sigprof_start() != 0) {
        return 1;
    }
    for (int i = 0; i < 10; i++) {
        SIGPROF_BEGIN(frame, "frame");
        stage("left", plan);
        stage("right", plan);
        sigprof_end(frame);
    }
    int failed = count > 1 && sigprof_finish() != 0;
    fftwf_destroy_plan(plan);
    return failed;
}
