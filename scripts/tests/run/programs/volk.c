/* Threads that make their first calls of a kernel at once, and then very many short ones. */
#include <pthread.h>
#include <stdio.h>
#include <volk/volk.h>

enum { THREADS = 4, SAMPLES = 300000, POINTS = 4096 };

static _Alignas(64) float taps[POINTS];
static pthread_barrier_t start;

static void *filter(void *result) {
    float first, second, sum = 0;
    pthread_barrier_wait(&start);
    for (int i = 0; i < SAMPLES; i++) {
        volk_32f_x2_dot_prod_32f(&first, taps, taps, 32 + i % 4);
        volk_32f_accumulator_s32f_a(&second, taps, i % 50000 == 0 ? POINTS : 8 * (i % 9001 != 0));
        sum += first + second;
    }
    *(float *)result = sum;
    return NULL;
}

int main(void) {
    static lv_32fc_t samples[POINTS];
    for (int i = 0; i < POINTS; i++) {
        samples[i] = taps[i] = (float)(i % 5);
    }
    volk_32fc_s32fc_multiply_32fc(samples, samples, lv_cmake(2, 3), POINTS);
    volk_32f_s32f_s32f_mod_range_32f_u(taps, taps, -1, 2, 100);
    /* Only the choice of an instruction set, which this makes, is not safe for threads. */
    volk_get_alignment();

    pthread_t threads[THREADS];
    float sums[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, filter, &sums[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        printf("%a\n", sums[i] + lv_cimag(samples[1]));
    }
}
