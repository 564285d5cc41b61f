/* sigprof for C99: nested scopes with operation counts. C++ has sigprof.hpp.
 *
 *     if (sigprof_start() != 0) // off unless SIGPROF_MODE or SIGPROF_OUTPUT is set
 *         fprintf(stderr, "%s\n", sigprof_last_error());
 *     SIGPROF_BEGIN(fft, "fft", .shape = "C 1024", .ops = 51200);
 *     fftwf_execute(plan);
 *     sigprof_end(fft);
 *     sigprof_finish();
 *
 * Any thread can call any function. One that returns an int returns 0, or -1 with a message for
 * sigprof_last_error. Text is UTF-8, and need only last for the call that takes it. A mistake, such
 * as a null name, is also counted in a row of the profile whose name starts with "(misuse".
 *
 * Define SIGPROF_OFF to compile everything out. The library is then not needed.
 */
#ifndef SIGPROF_H
#define SIGPROF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef SIGPROF_OFF
#define SIGPROF_API static inline
#else
#define SIGPROF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Why the last call that failed on this thread did. It is valid until the next failure. */
SIGPROF_API const char *sigprof_last_error(void);

/* ---- Sessions ---- */

typedef enum sigprof_mode {
    SIGPROF_MODE_OFF,
    SIGPROF_MODE_ACCUM, /* Totals for each parent, name and shape. */
    SIGPROF_MODE_TRACE, /* Totals, and every call. */
    SIGPROF_MODE_LOG    /* Totals, and a line without times for each entry and exit. */
} sigprof_mode;

/* A group of scopes that are switched on and off together. */
typedef enum sigprof_category {
    SIGPROF_USER,        /* The program's own scopes. This is the default. */
    SIGPROF_SIGNAL,      /* Transforms and filters. */
    SIGPROF_MATVEC,      /* Products of vectors and matrices. */
    SIGPROF_ELEMENTWISE, /* Element-wise operations, reductions and copies. */
    SIGPROF_WAIT         /* Waiting for a queue, a lock or a device, which is not busy time. */
} sigprof_category;

/* Starts recording on all threads as the SIGPROF_ variables say, which is not at all unless
 * SIGPROF_MODE or SIGPROF_OUTPUT is set. It fails on a bad value or output, or if a session is
 * running. */
SIGPROF_API int sigprof_start(void);

/* The same, with a mode and an output for when the variables name none. The output may be null. */
SIGPROF_API int sigprof_start_with(sigprof_mode mode, const char *output);

/* The same, and --profile-mode and --profile-output override the variables, as do VSIPL++'s
 * --vsip-profile-mode and --vsip-profile-output. They are taken out of main's arguments. */
SIGPROF_API int sigprof_start_with_args(int *argc, char **argv);

/* Stops recording and writes the output. If there is none, or it cannot be written, the report is
 * printed to standard error. Returning from main, exit, and a Ctrl-C or SIGTERM that the program
 * does not handle do the same. A signal's handler may call this. */
SIGPROF_API int sigprof_finish(void);

/* Writes the totals so far to a raw file, if a session is running. No thread waits for this. */
SIGPROF_API int sigprof_save(const char *path);

/* Starts the totals afresh, as after a warm-up. */
SIGPROF_API int sigprof_reset(void);

/* Switches a category on or off for the rest of the session. */
SIGPROF_API int sigprof_set_category(sigprof_category category, bool on);

/* Whether anything is being recorded, so that work on a shape or a detail can be skipped. */
SIGPROF_API bool sigprof_is_on(void);

/* ---- Scopes ---- */

/* One call of a scope. Only the name is needed; leave the rest as zero. */
typedef struct sigprof_call {
    const char *name;
    const char *shape;  /* Element types and sizes, such as "C 1024". Each has its own row. */
    const char *detail; /* Text about this one call, kept for a trace or an overrun. */
    uint64_t ops;       /* Arithmetic operations. */
    uint64_t bytes;     /* Bytes read and written. */
    uint64_t items;     /* Samples, pulses or other items handled. */
    uint64_t budget_ns; /* How long it may take. */
    int category;       /* A sigprof_category. */
} sigprof_call;

/* Makes the calls quicker that have the same name, shape and category as its first. Declare it as
 * `static sigprof_site site;`. The macros have their own. */
typedef struct sigprof_site {
    void *first_call;
} sigprof_site;

/* An open call. Its id is 0 if it is not being recorded, and ending it then does nothing. */
typedef struct sigprof_scope {
    uint64_t id;
} sigprof_scope;

/* Begins a call under the innermost one that is open on this thread. The site may be null. */
SIGPROF_API sigprof_scope sigprof_begin(sigprof_site *site, const sigprof_call *call);

/* Ends a call. It fails if the call has ended already or is another thread's. It also fails if
 * calls are still open inside it, but then it ends them and this one. */
SIGPROF_API int sigprof_end(sigprof_scope scope);

/* Adds to the counts of an open call, for work that is known only once it is done. */
SIGPROF_API int sigprof_add(sigprof_scope scope, uint64_t ops, uint64_t bytes, uint64_t items);

/* Marks a moment: a point in a trace, and a count of calls in the totals. */
SIGPROF_API int sigprof_instant(const sigprof_call *call);

/* Notes the present value of something that varies, such as the depth of a queue. */
SIGPROF_API int sigprof_gauge(const char *name, double value);

#ifndef __cplusplus
/* Declares the sigprof_scope `variable`, and begins it. After that come the name and any other
 * fields of sigprof_call, by designator. They are not evaluated while profiling is off. */
#define SIGPROF_BEGIN(variable, ...)                                                               \
    static const char sigprof_place_of_##variable = 0;                                             \
    const sigprof_scope variable =                                                                 \
        SIGPROF_IS_ON_                                                                             \
            ? sigprof_begin_at_(&sigprof_place_of_##variable, SIGPROF_CALL_(__VA_ARGS__))          \
            : (sigprof_scope) {                                                                    \
        0                                                                                          \
    }

/* Marks a moment. It takes a name and fields, as SIGPROF_BEGIN does. */
#define SIGPROF_INSTANT(...)                                                                       \
    (SIGPROF_IS_ON_ ? (void)sigprof_instant(SIGPROF_CALL_(__VA_ARGS__)) : (void)0)

#define SIGPROF_CALL_(...) (&(const sigprof_call){.name = __VA_ARGS__})
#endif

/* ---- Work on other threads ---- */

/* A place in the profile, to book work under on any thread. Without one, the scopes of a worker
 * are at the top level. */
typedef struct sigprof_context sigprof_context;

/* A piece of work, such as a frame, that is timed from end to end as it passes between threads. It
 * is one call of a row at the top level, and the time in which no stage ran counts as queued. */
typedef struct sigprof_flow sigprof_flow;

/* A stretch of one thread's work for a context or a flow. */
typedef struct sigprof_task {
    uint64_t id;
} sigprof_task;

/* The innermost scope that is open on this thread. It is null while profiling is off, and every
 * function takes a null context. Free it once no thread is going to enter it. */
SIGPROF_API sigprof_context *sigprof_context_current(void);
SIGPROF_API sigprof_context *sigprof_context_copy(const sigprof_context *context);
SIGPROF_API void sigprof_context_free(sigprof_context *context);

/* Books this thread's time and scopes under the context, until sigprof_leave. */
SIGPROF_API sigprof_task sigprof_context_enter(const sigprof_context *context);

/* Begins a flow. The budget may be 0 and the detail null. The flow is null while profiling is off
 * or if the name is bad, and every function takes a null flow. */
SIGPROF_API sigprof_flow *sigprof_flow_begin(const char *name, uint64_t budget_ns,
                                             const char *detail);

/* The same, for work that is already this old, such as a block whose first sample was taken
 * earlier. That time counts towards the budget, as queued. */
SIGPROF_API sigprof_flow *sigprof_flow_begin_ago(const char *name, uint64_t budget_ns,
                                                 const char *detail, uint64_t age_ns);

/* Books this thread's time and scopes as a stage of the flow, until sigprof_leave. Stages may run
 * side by side. */
SIGPROF_API sigprof_task sigprof_flow_enter(const sigprof_flow *flow);

/* Frees a flow, on any thread. It ends now, or when its last open stage does. */
SIGPROF_API void sigprof_flow_end(sigprof_flow *flow);

/* The same, for work that was given up, such as a block that a full queue had no room for. It is
 * counted as abandoned, and has no latency. So is a flow that ends before any stage. */
SIGPROF_API void sigprof_flow_abandon(sigprof_flow *flow);

/* Ends a task. It fails as sigprof_end does. */
SIGPROF_API int sigprof_leave(sigprof_task task);

/* ---- Not part of the API ---- */

/* A C99 inline function may use no static variable or function. So a macro's site is known by the
 * address of a constant, and a function of this header is one that is only ever inlined. */
SIGPROF_API sigprof_scope sigprof_begin_at_(const char *place, const sigprof_call *call);
#ifdef __cplusplus
#define SIGPROF_INLINE_ inline
#else
#define SIGPROF_INLINE_ extern inline __attribute__((__gnu_inline__, __always_inline__))
#endif

#ifdef SIGPROF_OFF
#define SIGPROF_IS_ON_ false
#include "sigprof_off.h"
#ifndef __cplusplus
#include "sigprof_off_inline.h"
#endif
#else
extern int sigprof_has_session_;
/* A function, since OpenMP's default(none) would want the variable listed. */
SIGPROF_INLINE_ bool sigprof_has_session_now_(void) {
    return __atomic_load_n(&sigprof_has_session_, __ATOMIC_RELAXED) != 0;
}
#define SIGPROF_IS_ON_ sigprof_has_session_now_()
#endif

#ifdef __cplusplus
}
#endif

#endif
