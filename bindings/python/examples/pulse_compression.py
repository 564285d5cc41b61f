"""Finds a radar echo that is weaker than the noise, by matched filtering each pulse with NumPy.

It is the prototype of examples/pulse_compression.rs. Its scopes have the same names and shapes, so
`fmt-profile --baseline numpy.txt rust.txt` compares the two stage by stage.
"""

import numpy as np
from numpy.typing import NDArray

import sigprof

PULSES, SAMPLES, CHIRP_SAMPLES, ECHO_DELAY = 256, 4096, 512, 1234
FFT_OPS = 5 * SAMPLES * np.log2(SAMPLES)

Signal = NDArray[np.complex64]


@sigprof.scope
def compress(pulse: Signal, response: Signal) -> None:
    with sigprof.scope("Fft", shape=f"Fwd C-C {SAMPLES}", ops=FFT_OPS):
        spectrum = np.fft.fft(pulse)
    with sigprof.scope("vmul", shape=f"C,C {SAMPLES}", ops=6 * SAMPLES):
        spectrum *= response
    with sigprof.scope("Fft", shape=f"Inv C-C {SAMPLES}", ops=FFT_OPS):
        pulse[:] = np.fft.ifft(spectrum)


def main() -> None:
    chirp = np.exp(1j * np.pi * np.arange(CHIRP_SAMPLES) ** 2 / CHIRP_SAMPLES)
    response = np.fft.fft(chirp, SAMPLES).conj().astype(np.complex64)
    noise = np.random.default_rng().random((PULSES, 2 * SAMPLES), np.float32) - 0.5
    pulses = noise.view(np.complex64)
    pulses[:, ECHO_DELAY : ECHO_DELAY + CHIRP_SAMPLES] += 0.1 * chirp

    # Setting SIGPROF_OUTPUT=numpy.txt saves the profile too.
    with sigprof.session("accum") as session:
        with sigprof.scope("pulse compression"):
            for pulse in pulses:
                compress(pulse, response)
        with sigprof.scope("maxmgsqval", shape=f"C {PULSES}x{SAMPLES}", ops=4 * pulses.size):
            delay = np.argmax(pulses.real**2 + pulses.imag**2) % SAMPLES

    print(f"the strongest echo is at sample {delay}; it was put at {ECHO_DELAY}\n")
    print(session.profile)


if __name__ == "__main__":
    main()
