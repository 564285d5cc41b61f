/* Each kind of plan once, by its C and Fortran names. It prints a sum of the results. */
#include <fftw3.h>
#include <stdio.h>

/* Fortran passes everything by reference. */
void sfftw_plan_dft_1d_(), dfftw_plan_dft_r2c_2d_(), sfftw_plan_many_dft_();
void sfftw_plan_guru_dft_(), sfftw_execute_(), dfftw_execute_dft_r2c_(), sfftw_destroy_plan_();

enum { ROOM = 4096 };
static fftwf_complex in[ROOM], out[ROOM];
static fftw_complex wide[ROOM];
static float real[ROOM], other[ROOM];
static double wide_real[ROOM], sum;

static void execute(fftwf_plan plan, int times) {
    for (int i = 0; i < ROOM; i++) {
        in[i][0] = in[i][1] = real[i] = (float)(i % 7);
    }
    while (times--) {
        fftwf_execute(plan);
    }
    sum += out[1][0] + other[1];
    fftwf_destroy_plan(plan);
}

int main(void) {
    unsigned flags = FFTW_ESTIMATE;
    int forward = FFTW_FORWARD, backward = FFTW_BACKWARD, one = 1, three = 3, eight = 8;
    int n = 16, sizes[] = {2, 4, 2, 4};
    fftwf_iodim line = {32, 1, 1}, loops[] = {{2, 32, 32}, {3, 64, 64}};
    fftwf_iodim64 long_line = {128, 1, 1};

    execute(fftwf_plan_dft_1d(1024, in, out, forward, flags), 10);
    execute(fftwf_plan_dft_2d(4, 8, in, out, backward, flags), 1);
    execute(fftwf_plan_dft(4, sizes, in, out, backward, flags), 1);
    execute(fftwf_plan_dft_c2r_3d(2, 4, 8, in, other, flags), 1);
    execute(fftwf_plan_r2r_1d(256, real, other, FFTW_REDFT10, flags), 1);
    execute(fftwf_plan_many_dft(1, &n, 5, in, 0, 1, n, out, 0, 1, n, backward, flags), 1);
    execute(fftwf_plan_guru_dft(1, &line, 2, loops, in, out, forward, flags), 1);
    execute(fftwf_plan_guru64_dft_r2c(1, &long_line, 0, 0, real, out, flags), 1);
    execute(fftwf_plan_guru_split_dft(1, &line, 0, 0, real, real + 32, other, other + 32, flags),
            1);

    fftw_plan in_double = fftw_plan_dft_1d(64, wide, wide, forward, flags);
    fftw_execute_dft(in_double, wide + 64, wide + 64);

    fftwf_plan plan;
    sfftw_plan_dft_1d_(&plan, &eight, in, out, &backward, &flags);
    sfftw_execute_(&plan);
    sfftw_destroy_plan_(&plan);
    sfftw_plan_many_dft_(&plan, &one, &n, &three, in, &n, &one, &n, out, &n, &one, &n, &forward,
                         &flags);
    sfftw_execute_(&plan);
    sfftw_plan_guru_dft_(&plan, &one, &eight, &one, &one, &one, &three, &eight, &eight, in, out,
                         &backward, &flags);
    sfftw_execute_(&plan);
    dfftw_plan_dft_r2c_2d_(&in_double, &n, &eight, wide_real, wide, &flags);
    dfftw_execute_dft_r2c_(&in_double, wide_real, wide);
    printf("%a\n", sum + out[1][0]);
}
