//! Forms a radar image.

fn main() {}
