/* Executes a plan 10 times, and goes on as its argument says. */
#include <fftw3.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static fftwf_plan plan;

static void execute(int times) {
    while (times--) {
        fftwf_execute(plan);
    }
}

static void leave(int signal) { _exit(signal); }

static void pass_on(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

int main(int count, char **arguments) {
    static fftwf_complex samples[16];
    const char *ending = count > 1 ? arguments[1] : "";
    plan = fftwf_plan_dft_1d(16, samples, samples, FFTW_FORWARD, FFTW_ESTIMATE);
    execute(10);
    if (strcmp(ending, "fork") == 0) {
        if (fork() == 0) {
            execute(5);
            _exit(0);
        }
        wait(NULL);
    } else if (strcmp(ending, "terminate") == 0) {
        if (fork() == 0) {
            execute(5);
            raise(SIGTERM);
            pause();
        }
        wait(NULL);
    } else if (strcmp(ending, "exec") == 0) {
        char *again[] = {arguments[0], NULL};
        execv("./missing", again);
        perror("missing");
        execute(5);
        execv(arguments[0], again);
    } else if (strcmp(ending, "vfork") == 0) {
        if (vfork() == 0) { // NOLINT(clang-analyzer-security.insecureAPI.vfork)
            _exit(0);
        }
        execute(5);
    } else if (strcmp(ending, "unshare") == 0) {
        /* This changes nothing, and fails if there is a second thread. */
        printf("%d\n", unshare(CLONE_THREAD));
        execute(5);
    } else if (strcmp(ending, "handler") == 0) {
        signal(SIGALRM, leave);
        ualarm(20000, 0);
        for (;;) {
            void *volatile block = malloc(100000);
            free(block);
        }
    } else if (strcmp(ending, "reraise") == 0) {
        signal(SIGINT, pass_on);
        raise(SIGINT);
    } else if (strcmp(ending, "wait") == 0) {
        pause();
    }
    printf("%d\n", count);
}
