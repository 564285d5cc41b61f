//! Reads the values of flags.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use sigprof_core::internal::table::text;

/// Picks a value by its name, and lists the names in the help. `describe` gives an item's name,
/// help and value.
pub fn one_of<T: Sync, V: Clone + Send + Sync + 'static>(
    list: &'static [T],
    describe: fn(&T) -> (&'static str, &'static str, V),
) -> impl TypedValueParser<Value = V> {
    let described = move || list.iter().map(describe);
    let names = described().map(|(name, help, _)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(move |wanted| {
        (described().find_map(|(name, _, value)| (name == wanted).then_some(value)))
            .ok_or("unknown")
    })
}

/// Such as `9.9ms`.
pub fn time(text: &str) -> Result<Duration, &'static str> {
    text::parse_duration(text)
        .ok_or("expected a time with its unit (ns, us, ms or s), such as 9.9ms")
}

/// A time that is not zero.
pub fn period(text: &str) -> Result<Duration, &'static str> {
    (Some(time(text)?).filter(|period| !period.is_zero())).ok_or("expected at least 1ns")
}

/// With or without its `%`.
pub fn percentage(text: &str) -> Result<f64, &'static str> {
    (growth(text).ok().filter(|&value| value <= 100.0)).ok_or("expected a number from 0 to 100")
}

/// A percentage that may be over 100.
pub fn growth(text: &str) -> Result<f64, &'static str> {
    let value = text.strip_suffix('%').unwrap_or(text).parse().ok();
    (value.filter(|value| (0.0..f64::INFINITY).contains(value)))
        .ok_or("expected a percentage of 0 or more, such as 10%")
}
