// With SIGPROF_OFF, this links without the library and evaluates no argument.
#include <sigprof.hpp>

int main(int argc, char **argv) {
    int evaluations = 0;
    const char *const used_only_here = "frame";
    const sigprof::Session session(argc, argv);
    const sigprof::Flow flow("interval");
    const sigprof::Task stage(flow);
    const sigprof::Task task(sigprof::Context::current());
    const sigprof::Scope read("read");
    SIGPROF_SCOPE(used_only_here);
    SIGPROF_SCOPE_OPS("fft", ++evaluations);
    SIGPROF_INSTANT(++evaluations != 0 ? "odd" : "even");
    return evaluations;
}
