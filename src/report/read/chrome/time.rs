//! Reads decimal microseconds exactly: at epoch magnitudes an `f64` moves in steps of 250 ns.

/// Digits past this many cannot matter to a time that fits in 64 bits.
const ENOUGH: i128 = 10i128.pow(30);

/// Rounds a JSON number of microseconds to the nearest nanosecond.
#[inline]
pub fn nanoseconds(text: &[u8]) -> Option<i128> {
    usual_nanoseconds(text).or_else(|| any_nanoseconds(text))
}

/// Up to 19 digits and no more than three decimals need no wide arithmetic and no rounding.
#[inline]
fn usual_nanoseconds(text: &[u8]) -> Option<i128> {
    if text.len() > 19 || !text.first()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut decimals) = (0u64, None);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u64::from(byte - b'0'),
            b'.' if decimals.is_none() => decimals = Some(text.len() - at - 1),
            _ => return None,
        }
    }
    Some(i128::from(digits) * [1000, 100, 10, 1].get(decimals.unwrap_or(0))?)
}

fn any_nanoseconds(text: &[u8]) -> Option<i128> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        _ => (1, text),
    };
    let (mut digits, mut exponent) = (0i128, 3i32);
    let (mut has_digits, mut in_fraction) = (false, false);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' if digits < ENOUGH => {
                digits = digits * 10 + i128::from(byte - b'0');
                exponent -= i32::from(in_fraction);
                has_digits = true;
            }
            b'0'..=b'9' if in_fraction => {}
            b'.' if !in_fraction => in_fraction = true,
            b'e' | b'E' => {
                let written: i16 = str::from_utf8(&text[at + 1..]).ok()?.parse().ok()?;
                exponent += i32::from(written);
                break;
            }
            _ => return None,
        }
    }
    let magnitude = match exponent {
        0.. => digits.checked_mul(10i128.checked_pow(exponent.unsigned_abs())?)?,
        _ => (10i128.checked_pow(exponent.unsigned_abs())).map_or(0, |by| (digits + by / 2) / by),
    };
    has_digits.then_some(sign * magnitude)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_number_keeps_its_digits() {
        for (text, expected) in [
            ("12", 12_000),
            ("-1.5", -1500),
            ("1798196364003706.501", 1_798_196_364_003_706_501),
            ("1.798196364003706e+15", 1_798_196_364_003_706_000),
            ("25E-4", 3),
            ("0.30000000000000004", 300),
            ("0.1111111111111111111111111111111111111111111111111", 111),
            ("1e-400", 0),
        ] {
            assert_eq!(nanoseconds(text.as_bytes()), Some(expected), "{text}");
        }
    }

    #[test]
    fn what_is_no_number_is_refused() {
        for text in ["", "-", ".", "1.2.3", "1e", "1e400", "null", "12 us"] {
            assert_eq!(nanoseconds(text.as_bytes()), None, "{text}");
        }
    }
}
