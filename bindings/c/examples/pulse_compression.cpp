// Finds a radar echo that is weaker than the noise, by matched filtering each pulse with FFTW on
// OpenMP's threads. Its scopes are named as in the Rust and NumPy versions, so that they compare.

#include <algorithm>
#include <complex>
#include <cstdio>
#include <fftw3.h>
#include <random>
#include <sigprof.hpp>
#include <vector>

namespace {

using Signal = std::vector<std::complex<float>>;

constexpr int pulse_count = 256;
constexpr std::size_t samples = 4096;
constexpr std::size_t chirp_samples = 512;
constexpr std::size_t echo_delay = 1234;

class Fft {
public:
    explicit Fft(int sign) : shape_(sign == FFTW_FORWARD ? "Fwd C-C 4096" : "Inv C-C 4096") {
        Signal scratch(samples);
        plan_ = fftwf_plan_dft_1d(samples, data(scratch), data(scratch), sign, FFTW_MEASURE);
    }
    Fft(const Fft &) = delete;
    Fft &operator=(const Fft &) = delete;
    ~Fft() { fftwf_destroy_plan(plan_); }

    void apply_in_place(Signal &signal) const {
        constexpr std::size_t log2_samples = 12;
        SIGPROF_SCOPE(sigprof::Call("Fft")
                          .shape(shape_)
                          .ops(5 * samples * log2_samples)
                          .category(SIGPROF_SIGNAL));
        fftwf_execute_dft(plan_, data(signal), data(signal));
    }

private:
    static fftwf_complex *data(Signal &signal) {
        return reinterpret_cast<fftwf_complex *>(signal.data());
    }

    const char *shape_;
    fftwf_plan plan_;
};

class MatchedFilter {
public:
    explicit MatchedFilter(Signal chirp) : response_(std::move(chirp)) {
        response_.resize(samples);
        forward_.apply_in_place(response_);
        for (auto &bin : response_) {
            bin = std::conj(bin) / static_cast<float>(samples);
        }
    }

    void compress(Signal &pulse) const {
        SIGPROF_SCOPE("compress");
        forward_.apply_in_place(pulse);
        {
            SIGPROF_SCOPE(sigprof::Call("vmul").shape("C,C 4096").ops(6 * samples));
            for (std::size_t bin = 0; bin < samples; ++bin) {
                pulse[bin] *= response_[bin];
            }
        }
        inverse_.apply_in_place(pulse);
    }

private:
    Fft forward_{FFTW_FORWARD};
    Fft inverse_{FFTW_BACKWARD};
    Signal response_;
};

Signal make_chirp() {
    Signal chirp(chirp_samples);
    for (std::size_t n = 0; n < chirp_samples; ++n) {
        chirp[n] = std::polar(1.0F, 3.14159265F * static_cast<float>(n * n) / chirp_samples);
    }
    return chirp;
}

std::vector<Signal> receive(const Signal &chirp) {
    std::minstd_rand random(std::random_device{}());
    std::uniform_real_distribution<float> noise(-0.5F, 0.5F);
    std::vector<Signal> pulses(pulse_count, Signal(samples));
    for (auto &pulse : pulses) {
        for (auto &sample : pulse) {
            sample = {noise(random), noise(random)};
        }
        for (std::size_t n = 0; n < chirp_samples; ++n) {
            pulse[echo_delay + n] += 0.1F * chirp[n];
        }
    }
    return pulses;
}

std::ptrdiff_t strongest_delay(const std::vector<Signal> &pulses) {
    SIGPROF_SCOPE(sigprof::Call("maxmgsqval").shape("C 256x4096").ops(4 * samples * pulse_count));
    std::vector<float> peaks(samples);
    for (const auto &pulse : pulses) {
        for (std::size_t delay = 0; delay < samples; ++delay) {
            peaks[delay] = std::max(peaks[delay], std::norm(pulse[delay]));
        }
    }
    return std::max_element(peaks.begin(), peaks.end()) - peaks.begin();
}

} // namespace

int main() {
    const Signal chirp = make_chirp();
    const MatchedFilter filter(chirp);
    std::vector<Signal> pulses = receive(chirp);

    // It prints the report as it ends, unless SIGPROF_OUTPUT=raw.txt saves the profile.
    const sigprof::Session session(SIGPROF_MODE_ACCUM);
    {
        SIGPROF_SCOPE("pulse compression");
        // The context books the workers' scopes under the one that is open here.
        const auto context = sigprof::Context::current();
#pragma omp parallel for
        for (int pulse = 0; pulse < pulse_count; ++pulse) {
            const sigprof::Task task(context);
            filter.compress(pulses[static_cast<std::size_t>(pulse)]);
        }
    }
    const std::ptrdiff_t delay = strongest_delay(pulses);
    std::printf("the strongest echo is at sample %td; it was put at %zu\n", delay, echo_delay);
}
