// sigprof for C++11: nested scopes with operation counts, which end with their block.
//
//     sigprof::Session session; // off unless SIGPROF_MODE or SIGPROF_OUTPUT is set
//     SIGPROF_SCOPE("frame");
//     SIGPROF_SCOPE_OPS("fft", 51200);
//     SIGPROF_SCOPE(sigprof::Call("vmul").shape("C 1024").ops(6144).bytes(24576));
//
// Nothing here throws. sigprof.h has the rules, and the functions that need no class, such as
// sigprof_gauge and sigprof_reset. Define SIGPROF_OFF to compile everything out.
#ifndef SIGPROF_HPP
#define SIGPROF_HPP

#include "sigprof.h"

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <utility>

/// Records the rest of the block. It takes a name or a sigprof::Call, which is not evaluated while
/// profiling is off.
#define SIGPROF_SCOPE(...) SIGPROF_SCOPE_NUMBERED_(__COUNTER__, sigprof::Call{__VA_ARGS__})

/// The same, with a count of arithmetic operations.
#define SIGPROF_SCOPE_OPS(name, count)                                                             \
    SIGPROF_SCOPE(sigprof::Call{name}.ops(static_cast<std::uint64_t>(count)))

/// Marks a moment. It takes what SIGPROF_SCOPE does.
#define SIGPROF_INSTANT(...)                                                                       \
    static_cast<void>(SIGPROF_IS_ON_ && sigprof_instant(sigprof::Call{__VA_ARGS__}.get()) == 0)

#define SIGPROF_SCOPE_NUMBERED_(number, ...) SIGPROF_SCOPE_NAMED_(number, __VA_ARGS__)
#ifdef SIGPROF_OFF
#define SIGPROF_SCOPE_NAMED_(number, ...) static_cast<void>(false && (__VA_ARGS__).get())
#define SIGPROF_BUILD_ off
#else
#define SIGPROF_SCOPE_NAMED_(number, ...)                                                          \
    static sigprof_site sigprof_site_##number;                                                     \
    const sigprof::Scope sigprof_scope_##number(                                                   \
        SIGPROF_IS_ON_ ? sigprof_begin(&sigprof_site_##number, (__VA_ARGS__).get())                \
                       : sigprof_scope{0})
#define SIGPROF_BUILD_ on
#endif

namespace sigprof {
// Lets one program have files with and without SIGPROF_OFF.
inline namespace SIGPROF_BUILD_ {

/// Borrows a C string or a std::string, so that a function can take either.
class Text {
public:
    Text(const char *text) noexcept : text_(text) {}
    Text(const std::string &text) noexcept : text_(text.c_str()) {}

    const char *get() const noexcept { return text_; }

private:
    const char *text_;
};

/// Records on all threads until it is destroyed, and then writes the output.
///
/// If it cannot start or write, it says why on standard error, and the program goes on.
class Session {
public:
    /// As the SIGPROF_ variables say.
    Session() noexcept : is_started_(report(sigprof_start())) {}

    /// With a mode and an output for when the variables name none.
    explicit Session(sigprof_mode mode, Text output = nullptr) noexcept
        : is_started_(report(sigprof_start_with(mode, output.get()))) {}

    /// Also takes --profile-mode and --profile-output out of main's arguments.
    Session(int &argc, char **argv) noexcept
        : is_started_(report(sigprof_start_with_args(&argc, argv))) {}

    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;
    ~Session() { finish(); }

    /// False if it could not start, or has finished.
    explicit operator bool() const noexcept { return is_started_; }

    /// Finishes early. Returns false if the output could not be written.
    bool finish() noexcept {
        const bool was_started = is_started_;
        is_started_ = false;
        return !was_started || report(sigprof_finish());
    }

private:
    static bool report(int status) noexcept {
        if (status != 0) {
            static_cast<void>(std::fprintf(stderr, "sigprof: %s\n", sigprof_last_error()));
        }
        return status == 0;
    }

    bool is_started_;
};

/// One call of a scope. It borrows its texts, so use it in the expression that makes it.
class Call {
public:
    Call(const char *name) noexcept : call_() { call_.name = name; }
    Call(const std::string &name) noexcept : Call(name.c_str()) {}

    /// Element types and sizes, such as "C 1024". Each shape has its own row.
    Call &shape(Text shape) noexcept { return set(call_.shape, shape.get()); }
    /// Text about this one call, kept for a trace or an overrun.
    Call &detail(Text detail) noexcept { return set(call_.detail, detail.get()); }
    /// Arithmetic operations.
    Call &ops(std::uint64_t ops) noexcept { return set(call_.ops, ops); }
    /// Bytes read and written.
    Call &bytes(std::uint64_t bytes) noexcept { return set(call_.bytes, bytes); }
    /// Samples, pulses or other items handled.
    Call &items(std::uint64_t items) noexcept { return set(call_.items, items); }
    /// The group that it is switched on and off with.
    Call &category(sigprof_category category) noexcept {
        return set(call_.category, static_cast<int>(category));
    }
    /// How long it may take. Any call overruns a budget that is not above zero.
    template <class Rep, class Period>
    Call &budget(std::chrono::duration<Rep, Period> budget) noexcept {
        const auto count = std::chrono::duration_cast<std::chrono::nanoseconds>(budget).count();
        return set(call_.budget_ns, static_cast<std::uint64_t>(count > 0 ? count : 1));
    }

    const sigprof_call *get() const noexcept { return &call_; }

private:
    template <class T> Call &set(T &field, T value) noexcept {
        field = value;
        return *this;
    }

    sigprof_call call_;
};

/// An open call, which ends when this is destroyed. It stays on its thread.
///
/// SIGPROF_SCOPE is quicker. Declare one of these to add counts later, or to end it early.
class Scope {
public:
    explicit Scope(const Call &call) noexcept : scope_(sigprof_begin(nullptr, call.get())) {}
    /// Takes over a call that sigprof_begin began.
    explicit Scope(sigprof_scope scope) noexcept : scope_(scope) {}

    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() { end(); }

    void add_ops(std::uint64_t ops) const noexcept { sigprof_add(scope_, ops, 0, 0); }
    void add_bytes(std::uint64_t bytes) const noexcept { sigprof_add(scope_, 0, bytes, 0); }
    void add_items(std::uint64_t items) const noexcept { sigprof_add(scope_, 0, 0, items); }

    void end() noexcept {
        if (scope_.id != 0) {
            sigprof_end(scope_);
            scope_.id = 0;
        }
    }

private:
    sigprof_scope scope_;
};

/// A place in the profile, for a Task on any thread to be booked under.
class Context {
public:
    /// The innermost scope that is open on this thread.
    static Context current() noexcept { return Context(sigprof_context_current()); }

    Context(const Context &other) noexcept : context_(sigprof_context_copy(other.context_)) {}
    Context(Context &&other) noexcept : context_(other.context_) { other.context_ = nullptr; }
    Context &operator=(Context other) noexcept {
        std::swap(context_, other.context_);
        return *this;
    }
    ~Context() { sigprof_context_free(context_); }

    const sigprof_context *get() const noexcept { return context_; }

private:
    explicit Context(sigprof_context *context) noexcept : context_(context) {}

    sigprof_context *context_;
};

/// A piece of work that is timed from end to end. Move it along with its data, and run each stage
/// in a Task. It ends when it is destroyed, on any thread. An exception that does so abandons it.
class Flow {
public:
    /// One that records nothing, to move another into.
    Flow() noexcept = default;
    /// Of a Call it takes the name, the budget and the detail.
    explicit Flow(const Call &call) noexcept
        : flow_(sigprof_flow_begin(call.get()->name, call.get()->budget_ns, call.get()->detail)) {}
    /// One that counts from an earlier moment on any clock, such as that of its first sample.
    template <class Clock, class Duration>
    Flow(const Call &call, std::chrono::time_point<Clock, Duration> since) noexcept
        : flow_(sigprof_flow_begin_ago(call.get()->name, call.get()->budget_ns, call.get()->detail,
                                       nanoseconds(Clock::now() - since))) {}

    Flow(Flow &&other) noexcept : flow_(other.flow_) { other.flow_ = nullptr; }
    Flow &operator=(Flow other) noexcept {
        std::swap(flow_, other.flow_);
        return *this;
    }
    ~Flow() { is_unwinding() ? abandon() : end(); }

    void end() noexcept {
        sigprof_flow_end(flow_);
        flow_ = nullptr;
    }

    /// Ends a flow whose work was given up. It is counted, and has no latency.
    void abandon() noexcept {
        sigprof_flow_abandon(flow_);
        flow_ = nullptr;
    }

    const sigprof_flow *get() const noexcept { return flow_; }

private:
    template <class Duration> static std::uint64_t nanoseconds(Duration age) noexcept {
        const auto count = std::chrono::duration_cast<std::chrono::nanoseconds>(age).count();
        return count > 0 ? static_cast<std::uint64_t>(count) : 0;
    }

    static bool is_unwinding() noexcept {
#if __cplusplus >= 201703L
        return std::uncaught_exceptions() > 0;
#else
        return std::uncaught_exception();
#endif
    }

    sigprof_flow *flow_ = nullptr;
};

/// While this lives, the thread's time and scopes are booked under a context or a flow.
class Task {
public:
    explicit Task(const Context &context) noexcept : task_(sigprof_context_enter(context.get())) {}
    explicit Task(const Flow &flow) noexcept : task_(sigprof_flow_enter(flow.get())) {}

    Task(const Task &) = delete;
    Task &operator=(const Task &) = delete;
    ~Task() { sigprof_leave(task_); }

private:
    sigprof_task task_;
};

} // namespace SIGPROF_BUILD_
} // namespace sigprof

#endif
