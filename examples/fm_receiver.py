"""A GNU Radio receiver of broadcast FM, with no profiling in it. docs/run.md speeds it up."""

import argparse

from gnuradio import analog, blocks, filter, gr  # type: ignore[import-not-found]

RATE = 2_400_000
STATION = 300_000
DECIMATION = 5

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=float, default=20, help="how much signal to receive")
parser.add_argument("--fft-filter", action="store_true", help="select the channel by FFT")
parser.add_argument("--rotator", action="store_true", help="tune without a signal source")
options = parser.parse_args()

graph = gr.top_block()
# Noise stands in for the radio. No block's speed depends on what it is given.
radio = analog.fastnoise_source_c(analog.GR_GAUSSIAN, 1.0)
recording = blocks.head(gr.sizeof_gr_complex, int(options.seconds * RATE))

if options.rotator:
    tuner = blocks.rotator_cc(-6.283185307179586 * STATION / RATE)
else:
    tuner = blocks.multiply_cc()
    graph.connect(analog.sig_source_c(RATE, analog.GR_COS_WAVE, -STATION, 1.0), (tuner, 1))

taps = filter.firdes.low_pass(1.0, RATE, 100_000, 5_000)
channel = (filter.fft_filter_ccf if options.fft_filter else filter.fir_filter_ccf)(DECIMATION, taps)
demodulator = analog.wfm_rcv(RATE // DECIMATION, 10)
graph.connect(radio, recording, tuner, channel, demodulator, blocks.null_sink(gr.sizeof_float))
graph.run()
