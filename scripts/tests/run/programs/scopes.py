"""FFTW through ctypes, in scopes and in a pool. With an argument, it starts a session."""

import ctypes
import multiprocessing
import sys

import numpy

import sigprof

fftw = ctypes.CDLL("libfftw3f.so.3")
fftw.fftwf_plan_dft_1d.restype = ctypes.c_void_p
samples = (ctypes.c_float * 32)()
plan = ctypes.c_void_p(fftw.fftwf_plan_dft_1d(16, samples, samples, -1, 64))


def frame(_: int) -> None:
    with sigprof.scope("frame"):
        fftw.fftwf_execute(plan)
        numpy.ones((20, 30), numpy.complex64) @ numpy.ones((30, 40), numpy.complex64)


session = sigprof.session() if sys.argv[1:] else None
for number in range(10):
    frame(number)
pool = multiprocessing.get_context("fork").Pool(2)
pool.map(frame, range(5))
pool.close()
pool.join()
if session is not None:
    session.finish()
fftw.fftwf_destroy_plan(plan)
