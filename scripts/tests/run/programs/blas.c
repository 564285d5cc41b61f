/* Products by their C and Fortran names, with each kind of argument and of result. */
#include <cblas.h>
#include <complex.h>
#include <stdio.h>

void dgemm_(), zgemv_();
double complex zdotc_();
float complex cdotu_();

enum { ROOM = 64 };

int main(void) {
    static float s[ROOM], s_out[ROOM];
    static double d[ROOM], d_out[ROOM], d_half = 0.5;
    static float complex c[ROOM], c_out[ROOM], c_half = 0.5F;
    static double complex z[ROOM], z_out[ROOM], z_half = 0.5;
    for (int i = 0; i < ROOM; i++) {
        z[i] = c[i] = (float)i + I;
        d[i] = s[i] = (float)i;
    }
    int one = 1, m = 2, n = 3, k = 4;
    cblas_cgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, &c_half, c, k, c, n, &c_half,
                c_out, n);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 0.5F, s, k, s, n, 2, s_out, n);
    cblas_sgemv(CblasRowMajor, CblasTrans, m, n, 0.25F, s, n, s, 1, 3, s_out, 1);
    cblas_dger(CblasRowMajor, m, n, 1.5, d, 1, d, 1, d_out, n);
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, n, k, 1, d, k, 1, d_out, n);
    cblas_ssymm(CblasRowMajor, CblasRight, CblasUpper, m, n, 1, s, n, s, n, 1, s_out, n);
    dgemm_("N", "T", &m, &n, &k, &d_half, d, &m, d, &n, &d_half, d_out, &m, 1L, 1L);
    zgemv_("n", &m, &n, &z_half, z, &m, z, &one, &z_half, z_out, &one, 1L);
    cblas_cdotu_sub(n, c, 1, c, 1, c_out + 9);
    double complex sum = zdotc_(&k, z, &one, z + 1, &one) + cdotu_(&k, c, &one, c, &one);
    sum += cblas_sdot(10, s, 1, s, 1);
    for (int i = 0; i < ROOM; i++) {
        sum += s_out[i] + d_out[i] + c_out[i] + z_out[i];
    }
    printf("%a %a\n", creal(sum), cimag(sum));
}
