//! Times the operations and the SSAR example beside their peers. Every result is a ratio of times
//! taken in turn within one run. It needs Debian's `libfftw3-dev`, `libvolk2-dev` and
//! `libliquid-dev`.

mod latency;
mod multirate;
mod peers;
mod products;
mod program;
mod ssar;
mod timing;
mod transforms;
mod vectors;

// The example's own modules, under the names by which they know one another.
#[path = "../../../examples/ssar/dataset.rs"]
mod dataset;
#[allow(dead_code, reason = "the benchmark writes no image")]
#[path = "../../../examples/ssar/folder.rs"]
mod folder;
#[path = "../../../examples/ssar/geometry.rs"]
mod geometry;
#[path = "../../../examples/ssar/kernel1.rs"]
mod kernel1;
#[path = "../../../examples/ssar/scene.rs"]
mod scene;

use std::path::PathBuf;

use clap::Parser;

/// Time the operations beside FFTW, rustfft, IPP, MKL, VOLK and liquid-dsp.
///
/// SIGPROF_SIMD=avx512, avx2 or sse2 chooses our instruction set and IPP's. The other peers choose
/// their own.
#[derive(Parser)]
enum Benchmark {
    /// SSAR against FFTW's six transform passes, on each instruction set and on two threads
    Ssar {
        /// A folder of benchmark data. Without one, scale 3 is simulated
        data_dir: Option<PathBuf>,
        /// An older build of the example, to time in the same run
        #[arg(long, value_name = "PROGRAM")]
        older: Option<PathBuf>,
    },
    /// What each profiling mode adds to SSAR's time
    Cost {
        /// A folder of benchmark data. Without one, scale 3 is simulated
        data_dir: Option<PathBuf>,
    },
    /// SSAR's time for each point, at several scales
    Scales,
    /// Fft against the best of its peers
    Fft {
        /// Lengths, in place of the usual spread
        lengths: Vec<usize>,
        #[command(flatten)]
        options: transforms::Options,
    },
    /// Fftm against the best of its peers
    Fftm {
        /// Shapes such as 1072x480, in place of the usual spread
        #[arg(value_parser = transforms::parse_shape)]
        shapes: Vec<(usize, usize)>,
        #[command(flatten)]
        options: transforms::Options,
    },
    /// vmul, dot, mag and Fir against VOLK in cache, and against a copy out of it
    Vectors,
    /// Thin gemp against reading its input, and against the general matrix product
    Products,
    /// Resampler and Channelizer against liquid-dsp
    Multirate,
    /// Operations with the pool's help against the same on one thread, with other cores asleep or busy
    Latency,
}

fn main() -> anyhow::Result<()> {
    let benchmark = Benchmark::parse();
    println!("Instruction set: {}\n", sigprof::ops::instruction_set());
    sigprof::ops::keep_on_this_thread(true);
    match benchmark {
        Benchmark::Ssar { data_dir, older } => ssar::compare(data_dir.as_deref(), older),
        Benchmark::Cost { data_dir } => ssar::profiling_cost(data_dir.as_deref()),
        Benchmark::Scales => ssar::scales(),
        Benchmark::Fft { lengths, options } => transforms::of_vectors(&lengths, &options),
        Benchmark::Fftm { shapes, options } => transforms::of_matrices(&shapes, &options),
        Benchmark::Vectors => vectors::compare(),
        Benchmark::Products => products::compare(),
        Benchmark::Multirate => multirate::compare(),
        Benchmark::Latency => latency::compare(),
    }
}
