// A session that starts before main, and before a static library's own constructors have run.
#include <sigprof.hpp>

#include "check.h"

namespace {

const sigprof::Session session(SIGPROF_MODE_ACCUM, OUTPUT);

const struct Table {
    Table() noexcept { SIGPROF_SCOPE("build table"); }
} table;

} // namespace

int main() {
    { SIGPROF_SCOPE("main"); }
    CHECK(sigprof_finish() == 0);
    CHECK(calls("build table") == 1 && calls("main") == 1);
}
