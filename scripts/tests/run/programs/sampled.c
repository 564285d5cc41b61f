// Work with known shares, among system calls and signals that sampling must leave alone.
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef HEAVY
#define HEAVY heavy
#endif

static volatile unsigned sink;

static long microseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

#define WORK_FOR(length)                                                                           \
    for (long end = microseconds() + (length); microseconds() < end;) {                            \
        for (unsigned step = 0; step < 30000; step++) {                                            \
            sink = sink * 3 + step;                                                                \
        }                                                                                          \
    }

__attribute__((always_inline)) static inline void inlined(void) { WORK_FOR(200000) }

__attribute__((noinline)) void HEAVY(void) { WORK_FOR(600000) }

__attribute__((noinline)) void *light(void *nothing) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    inlined();
    return nothing;
}

// Returns how many waits were interrupted.
__attribute__((noinline)) int wait_between_bursts(void) {
    int interrupted = 0;
    for (int burst = 0; burst < 2000; burst++) {
        WORK_FOR(100)
        const struct timespec pause = {0, 20000};
        interrupted += nanosleep(&pause, NULL) != 0 && errno == EINTR;
        interrupted += ppoll(NULL, 0, &pause, NULL) != 0 && errno == EINTR;
    }
    return interrupted;
}

static int signals_in_use(void) {
    sigset_t pending;
    sigpending(&pending);
    int count = 0;
    for (int signal = SIGQUIT; signal <= SIGRTMAX; signal++) {
        struct sigaction action = {0};
        sigaction(signal, NULL, &action);
        count += signal != SIGTERM && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
        count += sigismember(&pending, signal) == 1;
    }
    return count;
}

int main(int count, char **words) {
    pthread_t thread;
    pthread_create(&thread, NULL, light, NULL);
    if (count > 1 && strcmp(words[1], "waits") == 0) {
        printf("interrupted: %d\n", wait_between_bursts());
        printf("signals in use: %d\n", signals_in_use());
        // It needs the signal that takes samples, on every thread.
        printf("setgid: %d\n", setgid(getgid()));
    } else {
        HEAVY();
    }
    return pthread_join(thread, NULL);
}
