// Counts allocations, which no sanitizer can be linked beside.
#include <sigprof.hpp>
#include <sigprof_allocations.h>

#include <string>
#include <vector>

#include "check.h"

namespace {

// Keeps the compiler from leaving an allocation out.
void *volatile kept;

void frame(int number) {
    const std::string name = "stage " + std::to_string(number);
    SIGPROF_SCOPE("frame");
    {
        SIGPROF_SCOPE("buffers");
        std::vector<float> samples(1000);
        kept = samples.data();
        void *aligned = nullptr;
        CHECK(posix_memalign(&aligned, 64, 96) == 0);
        free(aligned); // NOLINT(*-no-malloc)
    }
    // sigprof allocates for each of these.
    SIGPROF_SCOPE("steady");
    const sigprof::Flow flow(sigprof::Call("block").detail("dwell 7"));
    const auto context = sigprof::Context::current();
    const sigprof::Scope named(name.c_str());
}

} // namespace

int main() {
    {
        const sigprof::Session session(SIGPROF_MODE_ACCUM, OUTPUT);
        for (int number = 0; number < 3; ++number) {
            frame(number);
        }
    }
    CHECK(total("frame:buffers", nullptr, "allocations") == 6);
    CHECK(total("frame:buffers", nullptr, "allocated bytes") == 3 * 4096LL);
    CHECK(calls("frame:steady") == 3 && total("frame:steady", nullptr, "allocations") == 0);
}
