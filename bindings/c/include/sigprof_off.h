/* The functions of sigprof.h under SIGPROF_OFF, where they do nothing. Include that, not this. */

/* clang-format off */
/* NOLINTBEGIN(readability-non-const-parameter,modernize-use-nullptr) */
SIGPROF_API const char *sigprof_last_error(void) { return ""; }

SIGPROF_API int sigprof_start(void) { return 0; }
SIGPROF_API int sigprof_start_with(sigprof_mode mode, const char *output) { (void)mode; (void)output; return 0; }
SIGPROF_API int sigprof_start_with_args(int *argc, char **argv) { (void)argc; (void)argv; return 0; }
SIGPROF_API int sigprof_finish(void) { return 0; }
SIGPROF_API int sigprof_save(const char *path) { (void)path; return 0; }
SIGPROF_API int sigprof_reset(void) { return 0; }
SIGPROF_API int sigprof_set_category(sigprof_category category, bool on) { (void)category; (void)on; return 0; }
SIGPROF_API bool sigprof_is_on(void) { return false; }

SIGPROF_API sigprof_scope sigprof_begin(sigprof_site *site, const sigprof_call *call) { sigprof_scope none = {0}; (void)site; (void)call; return none; }
SIGPROF_API sigprof_scope sigprof_begin_at_(const char *place, const sigprof_call *call) { sigprof_scope none = {0}; (void)place; (void)call; return none; }
SIGPROF_API int sigprof_end(sigprof_scope scope) { (void)scope; return 0; }
SIGPROF_API int sigprof_add(sigprof_scope scope, uint64_t ops, uint64_t bytes, uint64_t items) { (void)scope; (void)ops; (void)bytes; (void)items; return 0; }
SIGPROF_API int sigprof_instant(const sigprof_call *call) { (void)call; return 0; }
SIGPROF_API int sigprof_gauge(const char *name, double value) { (void)name; (void)value; return 0; }

SIGPROF_API sigprof_context *sigprof_context_current(void) { return NULL; }
SIGPROF_API sigprof_context *sigprof_context_copy(const sigprof_context *context) { (void)context; return NULL; }
SIGPROF_API void sigprof_context_free(sigprof_context *context) { (void)context; }
SIGPROF_API sigprof_task sigprof_context_enter(const sigprof_context *context) { sigprof_task none = {0}; (void)context; return none; }
SIGPROF_API sigprof_flow *sigprof_flow_begin(const char *name, uint64_t budget_ns, const char *detail) { (void)name; (void)budget_ns; (void)detail; return NULL; }
SIGPROF_API sigprof_flow *sigprof_flow_begin_ago(const char *name, uint64_t budget_ns, const char *detail, uint64_t age_ns) { (void)name; (void)budget_ns; (void)detail; (void)age_ns; return NULL; }
SIGPROF_API sigprof_task sigprof_flow_enter(const sigprof_flow *flow) { sigprof_task none = {0}; (void)flow; return none; }
SIGPROF_API void sigprof_flow_end(sigprof_flow *flow) { (void)flow; }
SIGPROF_API void sigprof_flow_abandon(sigprof_flow *flow) { (void)flow; }
SIGPROF_API int sigprof_leave(sigprof_task task) { (void)task; return 0; }
/* NOLINTEND(readability-non-const-parameter,modernize-use-nullptr) */
/* clang-format on */
