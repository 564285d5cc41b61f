/* Sends each call in C under SIGPROF_OFF to a twin of the function that is not static, and so may
 * be called from a C99 inline function. The static one is still there for a pointer to it. */

#define sigprof_last_error(...) sigprof_last_error_off_(__VA_ARGS__)
#define sigprof_start(...) sigprof_start_off_(__VA_ARGS__)
#define sigprof_start_with(...) sigprof_start_with_off_(__VA_ARGS__)
#define sigprof_start_with_args(...) sigprof_start_with_args_off_(__VA_ARGS__)
#define sigprof_finish(...) sigprof_finish_off_(__VA_ARGS__)
#define sigprof_save(...) sigprof_save_off_(__VA_ARGS__)
#define sigprof_reset(...) sigprof_reset_off_(__VA_ARGS__)
#define sigprof_set_category(...) sigprof_set_category_off_(__VA_ARGS__)
#define sigprof_is_on(...) sigprof_is_on_off_(__VA_ARGS__)
#define sigprof_begin(...) sigprof_begin_off_(__VA_ARGS__)
#define sigprof_end(...) sigprof_end_off_(__VA_ARGS__)
#define sigprof_add(...) sigprof_add_off_(__VA_ARGS__)
#define sigprof_instant(...) sigprof_instant_off_(__VA_ARGS__)
#define sigprof_gauge(...) sigprof_gauge_off_(__VA_ARGS__)
#define sigprof_context_current(...) sigprof_context_current_off_(__VA_ARGS__)
#define sigprof_context_copy(...) sigprof_context_copy_off_(__VA_ARGS__)
#define sigprof_context_free(...) sigprof_context_free_off_(__VA_ARGS__)
#define sigprof_context_enter(...) sigprof_context_enter_off_(__VA_ARGS__)
#define sigprof_flow_begin(...) sigprof_flow_begin_off_(__VA_ARGS__)
#define sigprof_flow_begin_ago(...) sigprof_flow_begin_ago_off_(__VA_ARGS__)
#define sigprof_flow_enter(...) sigprof_flow_enter_off_(__VA_ARGS__)
#define sigprof_flow_end(...) sigprof_flow_end_off_(__VA_ARGS__)
#define sigprof_flow_abandon(...) sigprof_flow_abandon_off_(__VA_ARGS__)
#define sigprof_leave(...) sigprof_leave_off_(__VA_ARGS__)
#define sigprof_begin_at_(...) sigprof_begin_at_off_(__VA_ARGS__)

#undef SIGPROF_API
#define SIGPROF_API SIGPROF_INLINE_
#include "sigprof_off.h"
