/* Starting and finishing. */
#include "check.h"

#include <sigprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void the_variables_decide(void) {
    CHECK(sigprof_start() == 0 && !sigprof_is_on() && sigprof_finish() == 0);
    CHECK(setenv("SIGPROF_MODE", "fast", 1) == 0);
    CHECK(fails_with(sigprof_start(), "SIGPROF_MODE is \"fast\""));
    CHECK(setenv("SIGPROF_MODE", "accum", 1) == 0 && setenv("SIGPROF_OUTPUT", OUTPUT, 1) == 0);
    CHECK(sigprof_start() == 0 && sigprof_is_on());
    CHECK(fails_with(sigprof_start(), "already running"));
    SIGPROF_INSTANT("from the variables");
    CHECK(sigprof_finish() == 0 && !sigprof_is_on() && calls("from the variables") == 1);
    CHECK(unsetenv("SIGPROF_MODE") == 0 && unsetenv("SIGPROF_OUTPUT") == 0);
}

static void flags_are_taken_out_of_the_arguments(void) {
    char *argv[] = {"radar", "--vsip-profile-mode=accum", "-v", "--profile-output", OUTPUT, OUTPUT,
                    NULL};
    int argc = 6;
    CHECK(fails_with(sigprof_start_with_args(NULL, argv), "argc"));
    CHECK(fails_with(sigprof_start_with_args(&argc, NULL), "argv"));
    CHECK(sigprof_start_with_args(&argc, argv) == 0);
    CHECK(argc == 3 && strcmp(argv[1], "-v") == 0 && strcmp(argv[2], OUTPUT) == 0 && !argv[3]);
    SIGPROF_INSTANT("from flags");
    CHECK(sigprof_finish() == 0 && calls("from flags") == 1);
}

static void totals_can_be_reset_and_saved_on_the_way(void) {
    CHECK(sigprof_start_with(SIGPROF_MODE_ACCUM, "final.txt") == 0);
    SIGPROF_INSTANT("warm up");
    CHECK(sigprof_reset() == 0);
    SIGPROF_INSTANT("work");
    CHECK(sigprof_save(OUTPUT) == 0 && calls("warm up") == 0 && calls("work") == 1);
    CHECK(sigprof_finish() == 0);
}

static void an_output_that_cannot_be_written_is_an_error(void) {
    CHECK(fails_with(sigprof_start_with(SIGPROF_MODE_ACCUM, "no/raw.txt"), "no/raw.txt"));
    CHECK(setenv("SIGPROF_FLUSH", "1000", 1) == 0 && mkdir("gone", S_IRWXU) == 0);
    CHECK(sigprof_start_with(SIGPROF_MODE_ACCUM, "gone/raw.txt") == 0);
    CHECK(remove("gone/raw.txt") == 0 && rmdir("gone") == 0 && unsetenv("SIGPROF_FLUSH") == 0);
    CHECK(fails_with(sigprof_finish(), "gone/raw.txt"));
}

static void a_scope_may_end_after_its_session(void) {
    CHECK(sigprof_start_with(SIGPROF_MODE_ACCUM, OUTPUT) == 0);
    SIGPROF_BEGIN(scope, "long");
    CHECK(sigprof_finish() == 0 && total("long", NULL, "open calls") == 1);
    CHECK(sigprof_start_with(SIGPROF_MODE_ACCUM, OUTPUT) == 0);
    CHECK(sigprof_end(scope) == 0 && sigprof_finish() == 0 && calls("long") == 0);
}

static bool is_child;

/* A child leaks its parent's session on purpose, since it lacks the threads to end it. */
int __lsan_is_turned_off(void) { return is_child; } /* NOLINT: the sanitizer chose the name. */

static void a_forked_child_starts_its_own_session_and_exit_writes_it(void) {
    int status = -1;
    CHECK(sigprof_start_with(SIGPROF_MODE_ACCUM, "parent.txt") == 0);
    const pid_t child = fork();
    is_child = child == 0;
    if (is_child) {
        CHECK(!sigprof_is_on() && sigprof_start_with(SIGPROF_MODE_ACCUM, "child.txt") == 0);
        SIGPROF_BEGIN(scope, "cut short");
        exit(scope.id == 0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0 && sigprof_finish() == 0);
    CHECK(rename("child.txt", OUTPUT) == 0 && total("cut short", NULL, "open calls") == 1);
}

int main(void) {
    the_variables_decide();
    flags_are_taken_out_of_the_arguments();
    totals_can_be_reset_and_saved_on_the_way();
    an_output_that_cannot_be_written_is_an_error();
    a_scope_may_end_after_its_session();
    a_forked_child_starts_its_own_session_and_exit_writes_it();
    return 0;
}
