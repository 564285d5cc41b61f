/* What the C header records. */
#include "check.h"
#include "inline.h"

#include <pthread.h>
#include <sigprof.h>
#include <stdio.h>

static void start(void) { CHECK(sigprof_start_with(SIGPROF_MODE_ACCUM, OUTPUT) == 0); }
static void finish(void) { CHECK(sigprof_finish() == 0); }

static void scopes_nest_and_add_up_their_counts(void) {
    start();
    SIGPROF_BEGIN(frame, "frame");
    for (int pulse = 0; pulse < 3; ++pulse) {
        SIGPROF_BEGIN(fft, "fft", .shape = "C 1024", .ops = 100, .bytes = 20, .items = 3);
        CHECK(sigprof_add(frame, 1, 2, 4) == 0);
        CHECK(sigprof_end(fft) == 0);
        SIGPROF_INSTANT("ready");
    }
    CHECK(sigprof_end(frame) == 0);
    finish();
    CHECK(calls("frame") == 1 && calls("frame:fft") == 3 && calls("frame:ready") == 3);
    CHECK(total("frame:fft", "C 1024", "total ops") == 300);
    CHECK(total("frame:fft", "C 1024", "total bytes") == 60);
    CHECK(total("frame:fft", "C 1024", "total items") == 9);
    CHECK(total("frame", NULL, "total ops") == 3 && total("frame", NULL, "total bytes") == 6);
    CHECK(total("frame", NULL, "total items") == 12);
}

static void one_site_can_have_many_names_shapes_and_categories(void) {
    start();
    CHECK(sigprof_set_category(SIGPROF_SIGNAL, false) == 0);
    for (int call = 0; call < 16; ++call) {
        const char name[] = {call & 1 ? 'b' : 'a', '\0'};
        SIGPROF_BEGIN(scope, name, .shape = call & 2 ? "wide" : NULL,
                      .category = call & 4 ? SIGPROF_SIGNAL : SIGPROF_USER);
        CHECK(sigprof_end(scope) == 0);
    }
    finish();
    CHECK(total("a", "-", "num calls") == 2 && total("a", "wide", "num calls") == 2);
    CHECK(total("b", "-", "num calls") == 2 && total("b", "wide", "num calls") == 2);
}

static void budgets_waits_and_gauges_reach_the_file(void) {
    start();
    for (int dwell = 0; dwell < 2; ++dwell) {
        SIGPROF_BEGIN(late, "late", .budget_ns = 1, .detail = "dwell 36");
        SIGPROF_BEGIN(idle, "idle", .category = SIGPROF_WAIT);
        CHECK(sigprof_end(idle) == 0 && sigprof_end(late) == 0);
    }
    CHECK(sigprof_gauge("depth of the queue", 7.5) == 0);
    finish();
    CHECK(total("late", NULL, "overruns") == 2 && has_text(OUTPUT, "dwell 36"));
    CHECK(total("late:idle", NULL, "wait") == 1 && total("late", NULL, "wait") == 0);
    CHECK(has_text(OUTPUT, "depth of the queue") && has_text(OUTPUT, "7.5"));
}

static void a_trace_keeps_details_even_with_bad_bytes(void) {
    CHECK(sigprof_start_with(SIGPROF_MODE_TRACE, "trace.json") == 0);
    SIGPROF_BEGIN(scope, "read", .detail = "caf\xe9.dat");
    SIGPROF_INSTANT("found", .detail = "track 4");
    CHECK(sigprof_end(scope) == 0);
    finish();
    CHECK(has_text("trace.json", "caf\xef\xbf\xbd.dat") && has_text("trace.json", "track 4"));
}

static void *work_under(void *context) {
    const sigprof_task task = sigprof_context_enter(context);
    SIGPROF_BEGIN(pulse, "pulse");
    CHECK(sigprof_end(pulse) == 0 && sigprof_leave(task) == 0);
    return NULL;
}

static void a_context_books_other_threads_under_its_scope(void) {
    pthread_t threads[4];
    start();
    SIGPROF_BEGIN(frame, "frame");
    sigprof_context *context = sigprof_context_current();
    for (int at = 0; at < 4; ++at) {
        CHECK(pthread_create(&threads[at], NULL, work_under, at == 0 ? NULL : context) == 0);
    }
    for (int at = 0; at < 4; ++at) {
        CHECK(pthread_join(threads[at], NULL) == 0);
    }
    sigprof_context_free(context);
    CHECK(sigprof_end(frame) == 0);
    finish();
    CHECK(calls("frame:pulse") == 3 && calls("pulse") == 1);
}

static void *run_last_stage(void *flow) {
    const sigprof_task stage = sigprof_flow_enter(flow);
    sigprof_flow_end(flow);
    SIGPROF_INSTANT("back");
    CHECK(sigprof_leave(stage) == 0);
    return NULL;
}

static void a_flow_crosses_threads_and_lasts_to_the_end_of_its_last_stage(void) {
    pthread_t thread;
    start();
    sigprof_flow *flow = sigprof_flow_begin("interval", 1, "dwell 7");
    const sigprof_task stage = sigprof_flow_enter(flow);
    SIGPROF_INSTANT("front");
    CHECK(sigprof_leave(stage) == 0);
    CHECK(pthread_create(&thread, NULL, run_last_stage, flow) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    finish();
    CHECK(calls("interval") == 1 && calls("interval:front") == 1 && calls("interval:back") == 1);
    CHECK(total("interval", NULL, "overruns") == 1 && has_text(OUTPUT, "dwell 7"));
}

static void arguments_are_not_evaluated_while_profiling_is_off(void) {
    uint64_t evaluations = 0;
    SIGPROF_BEGIN(scope, "off", .ops = ++evaluations);
    SIGPROF_INSTANT("off", .ops = ++evaluations);
    CHECK(evaluations == 0 && scope.id == 0 && sigprof_end(scope) == 0);
    CHECK(sigprof_context_current() == NULL && sigprof_flow_begin("off", 0, NULL) == NULL);
}

static void an_inline_function_can_have_a_scope(void) {
    start();
    CHECK(energy(3) + energy(4) == 25);
    finish();
    CHECK(calls("energy") == 2 && calls("energy:sample") == 2);
}

int main(void) {
    an_inline_function_can_have_a_scope();
    scopes_nest_and_add_up_their_counts();
    one_site_can_have_many_names_shapes_and_categories();
    budgets_waits_and_gauges_reach_the_file();
    a_trace_keeps_details_even_with_bad_bytes();
    a_context_books_other_threads_under_its_scope();
    a_flow_crosses_threads_and_lasts_to_the_end_of_its_last_stage();
    arguments_are_not_evaluated_while_profiling_is_off();
    return 0;
}
