// Threads, plugins and programs that end at awkward moments.
#include "check.h"

#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <pthread.h>
#include <sigprof.hpp>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

struct Scratch {
    ~Scratch() { SIGPROF_SCOPE("free scratch"); }
};
thread_local Scratch scratch;

void a_thread_with_scopes_in_its_destructors_counts_once() {
    sigprof::Session session(SIGPROF_MODE_ACCUM, OUTPUT);
    pthread_key_t key;
    CHECK(pthread_key_create(&key, [](void *) { SIGPROF_SCOPE("free key"); }) == 0);
    for (int thread = 0; thread < 3; ++thread) {
        std::thread([&key] {
            static_cast<void>(&scratch); // Made before the first scope, and so destroyed late.
            pthread_setspecific(key, &key);
            const sigprof::Call call("never ended");
            sigprof_begin(nullptr, call.get());
        }).join();
    }
    CHECK(session.finish() && total("never ended", nullptr, "open calls") == 3);
    CHECK(calls("never ended:free scratch") == 3 && has_text(OUTPUT, "free key : "));
    CHECK(threads() == 3);
}

// Returns how the child ended. A hang ends it with SIGALRM.
int in_a_child(void (*program)()) {
    int status = -1;
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        program();
        std::exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

void *load_and_call_plugin() {
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    CHECK(plugin != nullptr);
    reinterpret_cast<void (*)()>(dlsym(plugin, "detect"))();
    return plugin;
}

void a_plugin_can_be_closed_straight_after_its_first_call() {
    for (int run = 0; run < 30; ++run) {
        CHECK(in_a_child([] { dlclose(load_and_call_plugin()); }) == 0 && calls("detect") == 1);
    }
}

void a_handler_can_end_a_static_session_while_its_thread_allocates() {
    const int status = in_a_child([] {
        static const sigprof::Session session(SIGPROF_MODE_ACCUM, OUTPUT);
        SIGPROF_INSTANT("work");
        // NOLINTNEXTLINE: a handler may not exit, but programs do.
        std::signal(SIGUSR1, [](int) { std::exit(0); });
        const pthread_t allocating = pthread_self();
        std::thread([allocating] {
            sleep(1);
            pthread_kill(allocating, SIGUSR1);
        }).detach();
        for (std::size_t round = 0;; ++round) {
            void *volatile block = std::malloc(2000 + round * 997 % 60000);
            std::free(block);
        }
    });
    CHECK(status == 0 && calls("work") == 1);
}

} // namespace

int main() {
    // First, so that each child is the first in its process to start a thread.
    a_plugin_can_be_closed_straight_after_its_first_call();
    a_handler_can_end_a_static_session_while_its_thread_allocates();
    a_thread_with_scopes_in_its_destructors_counts_once();
}
