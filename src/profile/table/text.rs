//! Turns figures and users' text into what a person reads in a terminal.

use std::borrow::Cow;
use std::time::Duration;

/// Three significant digits and a unit, such as `41.2 µs`.
#[must_use]
pub fn duration(seconds: f64) -> String {
    if seconds == 0.0 {
        return "0".into();
    }
    // Just under 1, so that 999.7 ms becomes 1.00 s and not 1,000 ms.
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds.abs() * scale >= 0.9995)
        .unwrap_or((1e9, "ns"));
    format!("{} {unit}", figure(seconds * scale))
}

/// Reads a time with its unit, such as `9.9ms`, `500us` or `41.2 µs`.
#[must_use]
pub fn parse_duration(text: &str) -> Option<Duration> {
    if text == "0" {
        return Some(Duration::ZERO);
    }
    let units = [
        ("ns", 1e-9),
        ("us", 1e-6),
        ("µs", 1e-6),
        ("ms", 1e-3),
        ("s", 1.0),
    ];
    let (number, seconds) = units
        .iter()
        .find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)))?;
    Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * seconds).ok()
}

/// Three significant digits, or all the whole ones, such as `0.25`, `12.6` or `6,861`.
#[must_use]
pub fn figure(value: f64) -> String {
    match value {
        ..0.0 => format!("-{}", figure(-value)),
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => count(value.round() as u64),
    }
}

/// A whole number as it is, and any other with three significant digits, however small.
pub(super) fn reading(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1.0..100.0 if value.fract() == 0.0 => value.to_string(),
        0.001..1.0 => format!("{value:.*}", (2.0 - value.abs().log10().floor()) as usize),
        1.0..1e15 => figure(value),
        _ => format!("{value:.2e}"),
    }
}

/// Such as `1,072`.
#[must_use]
pub fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A fraction as a percentage, such as `12.5%`.
#[must_use]
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

/// Spells out the characters that would move a terminal's cursor, restyle it or reorder a line.
#[must_use]
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_active) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_active(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}
