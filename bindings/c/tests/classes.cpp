// What the C++ header records.
#include "check.h"

#include <sigprof.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

template <class Work> void record(Work work) {
    const sigprof::Session session(SIGPROF_MODE_ACCUM, OUTPUT);
    CHECK(static_cast<bool>(session));
    work();
}

void scopes_end_with_their_block_or_an_exception() {
    record([] {
        SIGPROF_SCOPE("frame");
        for (int pulse = 0; pulse < 4; ++pulse) {
            try {
                SIGPROF_SCOPE_OPS("fft", 5.0 * 1024 * 10);
                if (pulse % 2 == 1) {
                    throw std::runtime_error("overflow");
                }
            } catch (const std::runtime_error &) {
                SIGPROF_INSTANT("caught");
            }
        }
    });
    CHECK(calls("frame:fft") == 4 && total("frame:fft", nullptr, "total ops") == 4 * 51200LL);
    CHECK(calls("frame:caught") == 2 && total("frame:fft", nullptr, "open calls") == 0);
}

void a_call_takes_every_option_and_temporary_strings() {
    record([] {
        for (int size = 1; size <= 2; ++size) {
            SIGPROF_SCOPE(std::string("stage ") + std::to_string(size));
            SIGPROF_SCOPE(sigprof::Call("vmul")
                              .shape("C " + std::to_string(size))
                              .ops(6)
                              .bytes(24)
                              .items(2)
                              .category(SIGPROF_WAIT)
                              .budget(std::chrono::milliseconds(0))
                              .detail("dwell " + std::to_string(size)));
        }
    });
    const char *const tag = "stage 2:vmul";
    CHECK(total(tag, "C 2", "total ops") == 6 && total(tag, "C 2", "total bytes") == 24);
    CHECK(total(tag, "C 2", "total items") == 2 && total(tag, "C 2", "wait") == 1);
    CHECK(total(tag, "C 2", "overruns") == 1 && has_text(OUTPUT, "dwell 2"));
}

void a_named_scope_takes_late_counts_and_can_end_early() {
    record([] {
        sigprof::Scope read("read");
        read.add_ops(1);
        read.add_bytes(2);
        read.add_items(3);
        read.end();
        SIGPROF_SCOPE(nullptr);
    });
    CHECK(total("read", nullptr, "total ops") == 1 && total("read", nullptr, "total bytes") == 2);
    CHECK(total("read", nullptr, "total items") == 3 && calls("(misuse, a name is null)") == 1);
    CHECK(!has_text(OUTPUT, "not open"));
}

void each_thread_can_have_a_copy_of_a_context() {
    record([] {
        SIGPROF_SCOPE("frame");
        const auto context = sigprof::Context::current();
        std::vector<std::thread> pool(4);
        for (auto &thread : pool) {
            thread = std::thread([context] {
                const sigprof::Task task(context);
                SIGPROF_SCOPE("pulse");
            });
        }
        for (auto &thread : pool) {
            thread.join();
        }
    });
    CHECK(calls("frame:pulse") == 4);
}

void run_stage(sigprof::Flow flow) {
    const sigprof::Task stage(flow);
    SIGPROF_SCOPE("detect");
}

void a_flow_ends_where_it_was_moved_to() {
    record([] {
        sigprof::Flow flow;
        flow = sigprof::Flow(sigprof::Call("interval").budget(std::chrono::hours(1)));
        std::thread(run_stage, std::move(flow)).join();
    });
    CHECK(calls("interval") == 1 && calls("interval:detect") == 1);
    CHECK(total("interval", nullptr, "open calls") == 0);
    CHECK(total("interval", nullptr, "overruns") == 0);
}

void a_flow_counts_from_its_sample_and_can_be_given_up() {
    record([] {
        const auto block = sigprof::Call("block").budget(std::chrono::seconds(30));
        run_stage({block, std::chrono::system_clock::now() - std::chrono::seconds(31)});
        run_stage({block, std::chrono::steady_clock::now() + std::chrono::hours(1)});
        sigprof::Flow dropped(block);
        { const sigprof::Task stage(dropped); }
        dropped.abandon();
        try {
            const sigprof::Flow failed(block);
            const sigprof::Task stage(failed);
            throw std::runtime_error("overflow");
        } catch (const std::runtime_error &) {
            SIGPROF_INSTANT("caught");
        }
    });
    CHECK(total("block", nullptr, "overruns") == 1 && total("block", nullptr, "abandoned") == 2);
}

struct ScopeInDestructor {
    ~ScopeInDestructor() { SIGPROF_SCOPE("clean up"); }
};

void scopes_work_while_a_thread_ends() {
    record([] {
        std::thread([] {
            thread_local const ScopeInDestructor destroyed_last;
            SIGPROF_SCOPE("work");
        }).join();
    });
    CHECK(calls("work") == 1 && calls("clean up") == 1);
}

void a_session_that_is_refused_leaves_the_first_one_running() {
    record([] {
        CHECK(!sigprof::Session());
        SIGPROF_SCOPE("later");
    });
    CHECK(calls("later") == 1);
}

} // namespace

int main() {
    scopes_end_with_their_block_or_an_exception();
    a_call_takes_every_option_and_temporary_strings();
    a_named_scope_takes_late_counts_and_can_end_early();
    each_thread_can_have_a_copy_of_a_context();
    a_flow_ends_where_it_was_moved_to();
    a_flow_counts_from_its_sample_and_can_be_given_up();
    scopes_work_while_a_thread_ends();
    a_session_that_is_refused_leaves_the_first_one_running();
}
