"""What an empty scope costs, against an empty `with` block. Each figure is its best round."""

import contextlib
import timeit

import sigprof

ROUNDS, CALLS_PER_ROUND = 200, 5000

NAMES = {
    "sigprof": sigprof,
    "nullcontext": contextlib.nullcontext(),
    "kept": sigprof.scope("fft", ops=51200),
    "plain": lambda: None,
    "decorated": sigprof.scope("fft", ops=51200)(lambda: None),
}

STATEMENTS = [
    "with nullcontext: pass",
    'with sigprof.scope("fft"): pass',
    'with sigprof.scope("fft", ops=51200): pass',
    'with sigprof.scope("fft", shape="C 1024", ops=51200, bytes=16384): pass',
    "with kept: pass",
    "plain()",
    "decorated()",
]


def best_nanoseconds() -> list[float]:
    timers = [timeit.Timer(statement, globals=NAMES) for statement in STATEMENTS]
    rounds = [[timer.timeit(CALLS_PER_ROUND) for timer in timers] for _ in range(ROUNDS)]
    return [min(times) * 1e9 / CALLS_PER_ROUND for times in zip(*rounds, strict=True)]


def main() -> None:
    off = best_nanoseconds()
    with sigprof.session("accum"):
        on = best_nanoseconds()
    print(f"{'recording':>12}{'off':>10}")
    for statement, cost_on, cost_off in zip(STATEMENTS, on, off, strict=True):
        print(f"{cost_on:9.0f} ns{cost_off:7.0f} ns  {statement}")


if __name__ == "__main__":
    main()
