//! The numbers and strings of a Chrome trace.

#[inline]
pub fn push_integer(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

#[inline]
pub fn push_microseconds(out: &mut Vec<u8>, nanoseconds: u64) {
    push_integer(out, nanoseconds / 1000);
    let fraction = (nanoseconds % 1000) as u32;
    let digit = |place: u32| b'0' + (fraction / place % 10) as u8;
    out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
}

/// Appends a duration whose sum with the start, in doubles, depends on the end alone.
///
/// Two events that end together then do so in any viewer, and never after one that begins then.
/// The sum aimed at has an even last bit, because an odd one can be out of reach of rounding.
pub fn push_exact_duration(out: &mut Vec<u8>, start_ns: u64, duration_ns: u64) {
    let as_read = |nanoseconds: u64| nanoseconds as f64 / 1e3;
    let start = as_read(start_ns);
    let end = f64::from_bits(as_read(start_ns.saturating_add(duration_ns)).to_bits() & !1);
    let exact = end - start;
    // After about ten days, doubles are too coarse to do this and keep the nanoseconds.
    let keeps_its_value = (exact * 1e3 - duration_ns as f64).abs() < 0.49;
    if duration_ns > 0 && start + as_read(duration_ns) != end && keeps_its_value {
        out.extend(exact.to_string().bytes());
    } else {
        push_microseconds(out, duration_ns);
    }
}

/// Appends the inside of a JSON string.
#[inline]
pub fn push_text(out: &mut Vec<u8>, text: &str) {
    let needs_escape = |byte: u8| byte < 0x20 || byte == b'"' || byte == b'\\';
    if !text.bytes().any(needs_escape) {
        return out.extend_from_slice(text.as_bytes());
    }
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            ..0x20 => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
            _ => out.push(byte),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(push: impl FnOnce(&mut Vec<u8>)) -> f64 {
        let mut text = Vec::new();
        push(&mut text);
        String::from_utf8(text).unwrap().parse().unwrap()
    }

    #[test]
    fn events_that_end_together_do_so_in_doubles_and_keep_their_nanoseconds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let bits = random.u32(2..48);
            let end = random.u64(2..1 << bits);
            let [outer, inner] = [(); 2].map(|()| {
                let start = random.u64(..end);
                let duration = read(|out| push_exact_duration(out, start, end - start));
                assert_eq!((duration * 1e3).round() as u64, end - start);
                read(|out| push_microseconds(out, start)) + duration
            });
            assert_eq!(outer, inner, "{end}");
            assert!(outer <= read(|out| push_microseconds(out, end)), "{end}");
        }
    }
}
