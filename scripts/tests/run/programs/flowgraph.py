"""A flowgraph of a known number of samples: flowgraph.py fft|fir|throttled SAMPLES [TAPS]."""

import sys

from gnuradio import blocks, fft, filter, gr  # type: ignore[import-not-found]

FFT_SIZE = 1024


def chain(kind: str, taps: int) -> list[object]:
    """The blocks between the source and the sink, which take and give complex samples."""
    size = gr.sizeof_gr_complex
    if kind == "fir":
        return [filter.fir_filter_ccf(1, [1 / taps] * taps)]
    transform = [
        blocks.stream_to_vector(size, FFT_SIZE),
        fft.fft_vcc(FFT_SIZE, True, fft.window.hann(FFT_SIZE)),
        blocks.vector_to_stream(size, FFT_SIZE),
        blocks.multiply_const_cc(0.5),
    ]
    return [blocks.throttle(size, 1e6), *transform] if kind == "throttled" else transform


def main(kind: str, samples: str, taps: str = "64") -> None:
    size = gr.sizeof_gr_complex
    graph = gr.top_block()
    source = [blocks.vector_source_c([1j] * 4096, True), blocks.head(size, int(samples))]
    all_blocks = [*source, *chain(kind, int(taps)), blocks.null_sink(size)]
    graph.connect(*all_blocks)
    graph.run()


main(*sys.argv[1:])
