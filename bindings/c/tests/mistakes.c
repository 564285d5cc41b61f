/* A caller's mistakes get an error and a count, and spoil no other row. */
#include "check.h"

#include <pthread.h>
#include <sigprof.h>

/* Each test makes its mistakes inside one scope, which must come out whole. */
static void inside_a_scope(void (*make_mistakes)(void)) {
    CHECK(sigprof_start_with(SIGPROF_MODE_ACCUM, OUTPUT) == 0);
    SIGPROF_BEGIN(scope, "main");
    make_mistakes();
    SIGPROF_INSTANT("after");
    CHECK(sigprof_end(scope) == 0 && sigprof_finish() == 0);
    CHECK(calls("main:after") == 1 && total("main", NULL, "open calls") == 0);
}

static void use_bad_text(const char *text, const char *message) {
    SIGPROF_BEGIN(scope, text);
    CHECK(scope.id == 0 && sigprof_end(scope) == 0);
    CHECK(fails_with(sigprof_instant(&(sigprof_call){.name = text}), message));
    CHECK(fails_with(sigprof_gauge(text, 1.0), message));
    CHECK(sigprof_flow_begin(text, 0, NULL) == NULL);
}

static void pass_bad_arguments(void) {
    use_bad_text(NULL, "null");
    use_bad_text("caf\xe9", "UTF-8");
    CHECK(sigprof_begin(NULL, NULL).id == 0 && fails_with(sigprof_instant(NULL), "null"));
    CHECK(sigprof_begin(NULL, &(sigprof_call){.name = "fft", .shape = "\xff"}).id == 0);
    CHECK(sigprof_begin(NULL, &(sigprof_call){.name = "fft", .category = -1}).id == 0);
    CHECK(sigprof_begin(NULL, &(sigprof_call){.name = "fft", .category = 5}).id == 0);
    CHECK(fails_with(sigprof_save(NULL), "null"));
    CHECK(sigprof_leave(sigprof_flow_enter(NULL)) == 0 && sigprof_context_copy(NULL) == NULL);
    sigprof_context_free(NULL);
    sigprof_flow_end(NULL);
}

static void bad_arguments_are_refused(void) {
    inside_a_scope(pass_bad_arguments);
    CHECK(calls("main:(misuse, a name is null)") == 4);
    CHECK(calls("main:(misuse, a name is not UTF-8)") == 4);
    CHECK(calls("main:(misuse, a call is null)") == 2);
    CHECK(calls("main:(misuse, a shape is not UTF-8)") == 1);
    CHECK(calls("main:(misuse, a category is unknown)") == 2 && calls("main:fft") == 0);
}

static void end_out_of_order(void) {
    SIGPROF_BEGIN(outer, "outer");
    SIGPROF_BEGIN(inner, "inner");
    CHECK(fails_with(sigprof_end(outer), "before those inside"));
    CHECK(fails_with(sigprof_end(inner), "not open") && fails_with(sigprof_end(outer), "not open"));
    CHECK(fails_with(sigprof_add(inner, 1, 1, 1), "not open"));
    CHECK(fails_with(sigprof_end((sigprof_scope){UINT64_MAX}), "not open"));
}

static void an_early_end_also_ends_what_is_inside(void) {
    inside_a_scope(end_out_of_order);
    CHECK(calls("main:outer:inner") == 1 && total("main:outer:inner", NULL, "open calls") == 0);
    CHECK(calls("main:(misuse, an end came before those inside it)") == 1);
    CHECK(calls("main:(misuse, a handle is not open on this thread)") == 4);
}

static void *end_another_threads_scope(void *scope) {
    SIGPROF_BEGIN(own, "own");
    CHECK(fails_with(sigprof_end(*(sigprof_scope *)scope), "not open") && sigprof_end(own) == 0);
    return NULL;
}

static void hand_a_scope_over(void) {
    pthread_t thread;
    sigprof_scope scope = sigprof_begin(NULL, &(sigprof_call){.name = "mine"});
    CHECK(pthread_create(&thread, NULL, end_another_threads_scope, &scope) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && sigprof_end(scope) == 0);
}

static void only_its_own_thread_can_end_a_scope(void) {
    inside_a_scope(hand_a_scope_over);
    CHECK(calls("own:(misuse, a handle is not open on this thread)") == 1);
}

static void interleave_a_task_and_a_scope(void) {
    sigprof_context *context = sigprof_context_current();
    SIGPROF_BEGIN(scope, "waiting");
    const sigprof_task task = sigprof_context_enter(context);
    sigprof_context_free(context);
    CHECK(sigprof_end(scope) == 0 && sigprof_leave(task) == 0);
    CHECK(fails_with(sigprof_leave(task), "not open"));
}

static void a_task_may_outlive_its_context_and_the_scope_around_it(void) {
    inside_a_scope(interleave_a_task_and_a_scope);
    CHECK(calls("main:waiting") == 1);
}

int main(void) {
    bad_arguments_are_refused();
    an_early_end_also_ends_what_is_inside();
    only_its_own_thread_can_end_a_scope();
    a_task_may_outlive_its_context_and_the_scope_around_it();
    return 0;
}
