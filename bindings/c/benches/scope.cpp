// Prints the nanoseconds that an empty scope takes in its best round, for scope.rs to compare.
#include <algorithm>
#include <sigprof.hpp>

namespace {

constexpr int rounds = 20;
constexpr int calls_per_round = 20000;

volatile std::uint64_t length = 480;

void counted(std::uint64_t len) { SIGPROF_SCOPE_OPS("vmul", 6 * len); }

void shaped(std::uint64_t len) {
    SIGPROF_SCOPE(sigprof::Call("vmul").shape("C,C 480").ops(6 * len).bytes(24 * len));
}

template <void (*scope)(std::uint64_t)> double best_nanoseconds() {
    using Clock = std::chrono::steady_clock;
    std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
    const std::uint64_t len = length;
    for (int round = 0; round < rounds; ++round) {
        const auto start = Clock::now();
        for (int call = 0; call < calls_per_round; ++call) {
            scope(len);
        }
        best = std::min<decltype(best)>(best, Clock::now() - start);
    }
    return best.count() / calls_per_round;
}

} // namespace

int main() {
    const sigprof::Session session;
    SIGPROF_SCOPE("enclosing");
    std::printf("%f %f\n", best_nanoseconds<counted>(), best_nanoseconds<shaped>());
}
