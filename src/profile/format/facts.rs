//! The `# key: value` lines of a raw file, written and read from one list.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use super::escape;
use super::raw::FORMAT;
use crate::model::Header;

/// A field of the header, by the way that it is written.
enum Fact<'a> {
    Text(&'a mut String),
    /// Left out when it is zero.
    Count(&'a mut u64),
    Ticks(&'a mut Option<u64>),
    Id(&'a mut Option<u32>),
    Fraction(&'a mut Option<f64>),
    Date(&'a mut Option<SystemTime>),
    OnOrOff(&'a mut bool),
    /// Left out when it is false.
    Yes(&'a mut bool),
    /// A line for each.
    Texts(&'a mut Vec<String>),
}

fn facts(header: &mut Header) -> impl Iterator<Item = (&'static str, Fact<'_>)> {
    let dropped = (header.dropped.counts_mut()).map(|(key, count)| (key, Fact::Count(count)));
    [
        ("nesting", Fact::OnOrOff(&mut header.nested)),
        ("timer", Fact::Text(&mut header.timer)),
        ("clocks_per_sec", Fact::Count(&mut header.ticks_per_second)),
        ("run_ticks", Fact::Ticks(&mut header.run_ticks)),
        ("reset_ticks", Fact::Ticks(&mut header.reset_ticks)),
        (
            "scope_cost_ticks",
            Fact::Fraction(&mut header.scope_cost_ticks),
        ),
        ("running", Fact::Yes(&mut header.running)),
        ("flush_ticks", Fact::Ticks(&mut header.flush_ticks)),
        ("started", Fact::Date(&mut header.started)),
        ("run", Fact::Text(&mut header.run)),
        ("output", Fact::Text(&mut header.output)),
        ("file", Fact::Text(&mut header.file)),
        ("program", Fact::Text(&mut header.program)),
        ("pid", Fact::Id(&mut header.pid)),
        ("host", Fact::Text(&mut header.host)),
        ("rank", Fact::Id(&mut header.rank)),
        ("ranks", Fact::Id(&mut header.ranks)),
        ("job", Fact::Text(&mut header.job)),
        ("cpu", Fact::Text(&mut header.cpu)),
        ("build", Fact::Text(&mut header.build)),
        ("note", Fact::Texts(&mut header.notes)),
    ]
    .into_iter()
    .chain(dropped)
}

/// The lines of what is known.
pub(crate) fn header_lines(header: &Header, mode: &str) -> impl Iterator<Item = String> + use<> {
    let mut header = header.clone();
    // Every file must state a rate, even that of a session which was off.
    header.ticks_per_second = header.ticks_per_second.max(1);
    let mut lines = vec![format!("# format: {FORMAT}"), format!("# mode: {mode}")];
    for (key, fact) in facts(&mut header) {
        lines.extend(
            fact.values()
                .iter()
                .map(|value| format!("# {key}: {value}")),
        );
    }
    lines.into_iter()
}

/// Puts the value of a header line into `header`, and passes over a key that it does not know.
///
/// # Errors
///
/// If the value is malformed. The error says what was expected.
pub fn read_fact(header: &mut Header, key: &str, value: &str) -> Result<(), &'static str> {
    fn number<T: std::str::FromStr>(value: &str) -> Result<T, &'static str> {
        value.parse().or(Err("a number in range"))
    }
    let text = || escape::unescape(value).ok_or("text with no malformed escape");
    match facts(header).find_map(|(known, fact)| (known == key).then_some(fact)) {
        Some(Fact::Text(field)) => *field = text()?,
        Some(Fact::Count(field)) => *field = number(value)?,
        Some(Fact::Ticks(field)) => *field = Some(number(value)?),
        Some(Fact::Id(field)) => *field = Some(number(value)?),
        Some(Fact::Fraction(field)) => *field = Some(number(value)?),
        Some(Fact::Date(field)) => {
            let date = humantime::parse_rfc3339(value);
            *field = Some(date.or(Err("a date such as 2026-03-01T12:00:00Z"))?);
        }
        Some(Fact::OnOrOff(field)) => *field = value != "off",
        Some(Fact::Yes(field)) => *field = value == "yes",
        Some(Fact::Texts(field)) => field.push(text()?),
        None => {}
    }
    Ok(())
}

#[doc(hidden)]
impl Header {
    /// The facts at the start of a regular file that the recorder wrote, in lines or in JSON.
    #[must_use]
    pub fn of_file(path: &Path) -> Option<Self> {
        const LONGEST: u64 = 4096;
        let (file, mut start) = (path.is_file().then(|| File::open(path))?.ok()?, Vec::new());
        file.take(LONGEST).read_to_end(&mut start).ok()?;
        let mut header = Self::default();
        for line in String::from_utf8_lossy(&start).lines() {
            let quoted = (line.trim_end_matches(',').strip_prefix('"'))
                .and_then(|line| line.strip_suffix('"'))
                .map(|line| line.replace("\\\"", "\"").replace("\\\\", "\\"));
            let fact = quoted.as_deref().unwrap_or(line).strip_prefix("# ");
            match fact.and_then(|fact| fact.split_once(": ")) {
                Some(("tag " | "index ", _)) => break,
                Some((key, value)) => _ = read_fact(&mut header, key, value),
                None => {}
            }
        }
        (!header.run.is_empty()).then_some(header)
    }
}

impl Fact<'_> {
    fn values(&self) -> Vec<String> {
        let text = |text: &String| (!text.is_empty()).then(|| escape::escaped(text));
        Vec::from_iter(match self {
            Self::Text(value) => text(value),
            Self::Count(count) => (**count > 0).then(|| count.to_string()),
            Self::Ticks(ticks) => ticks.map(|ticks| ticks.to_string()),
            Self::Id(id) => id.map(|id| id.to_string()),
            Self::Fraction(value) => value.map(|value| format!("{value:.1}")),
            Self::Date(date) => date.map(|it| humantime::format_rfc3339_micros(it).to_string()),
            Self::OnOrOff(is_on) => Some(if **is_on { "on" } else { "off" }.into()),
            Self::Yes(is_so) => is_so.then(|| "yes".into()),
            Self::Texts(texts) => return texts.iter().filter_map(text).collect(),
        })
    }
}
