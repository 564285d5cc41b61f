//! The nested table that `Display for Profile` and `fmt-profile` both print.
