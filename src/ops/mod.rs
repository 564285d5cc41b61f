//! Profiled vector and matrix operations.
