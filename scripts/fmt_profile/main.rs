//! Prints reports from profiles.

fn main() {}
