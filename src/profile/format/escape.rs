//! How any text becomes one field of a raw file, and comes back.

use std::fmt::Write;

/// Stands in a column that has no value.
pub const ABSENT: &str = "-";

/// Appends `name` so that it holds no field or tag separator and survives trimming.
pub fn push_name(out: &mut String, name: &str) {
    if name.is_empty() {
        return out.push_str(r"\e");
    }
    for (at, c) in name.char_indices() {
        let on_edge = at == 0 || at + c.len_utf8() == name.len();
        match c {
            ':' if is_in_path_separator(name.as_bytes(), at) => out.push(c),
            ':' | '\\' => out.extend(['\\', c]),
            '#' if at == 0 => out.push_str(r"\#"),
            '-' if name == ABSENT => out.push_str(r"\-"),
            _ if c.is_control() || c == '\u{feff}' || (on_edge && c.is_whitespace()) => {
                let _ = write!(out, "{}", c.escape_unicode());
            }
            _ => out.push(c),
        }
    }
}

/// `name` as [`push_name`] writes it.
pub(crate) fn escaped(name: &str) -> String {
    let mut field = String::new();
    push_name(&mut field, name);
    field
}

/// Appends a shape or detail, for which empty means absent.
pub fn push_optional(out: &mut String, text: &str) {
    if text.is_empty() {
        out.push_str(ABSENT);
    } else {
        push_name(out, text);
    }
}

/// Appends a row to a path, which is a tag that has each row's shape after its name.
pub fn push_level(path: &mut String, name: &str, shape: &str) {
    if !path.is_empty() {
        path.push(':');
    }
    push_name(path, name);
    path.push(':');
    push_optional(path, shape);
}

/// The name and the shape of each level of a path. It ends early at a malformed escape.
pub fn split_path(path: &str) -> impl Iterator<Item = (String, String)> {
    let mut fields = split_tag(path).map_while(unescape);
    std::iter::from_fn(move || fields.next().zip(fields.next()))
}

/// Whether the colon at `at` is one of exactly two, with other text on both sides.
fn is_in_path_separator(name: &[u8], at: usize) -> bool {
    let pair_at = |first: usize| {
        let around = first
            .checked_sub(1)
            .and_then(|from| name.get(from..from + 4));
        matches!(around, Some(&[before, b':', b':', after]) if before != b':' && after != b':')
    };
    pair_at(at) || pair_at(at.saturating_sub(1))
}

/// Splits a tag at its separators. The names are still escaped.
pub fn split_tag(tag: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(tag);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let mut at = 0;
        while at < text.len() {
            match text.as_bytes()[at..] {
                [b'\\', ..] | [b':', b':', ..] => at += 2,
                [b':', ..] => {
                    rest = Some(&text[at + 1..]);
                    return Some(&text[..at]);
                }
                _ => at += 1,
            }
        }
        Some(text)
    })
}

/// Undoes [`push_name`] and [`push_optional`]. `None` if an escape is malformed.
pub fn unescape(field: &str) -> Option<String> {
    let mut text = String::with_capacity(field.len());
    let mut rest = if field == ABSENT { "" } else { field };
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let (kind, after) = escape.split_at_checked(1)?;
        rest = after;
        match kind {
            "e" => {}
            "\\" | ":" | "#" | "-" => text.push_str(kind),
            "u" => {
                let (hex, after) = after.strip_prefix('{')?.split_once('}')?;
                text.push(char::from_u32(u32::from_str_radix(hex, 16).ok()?)?);
                rest = after;
            }
            _ => return None,
        }
    }
    text.push_str(rest);
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rust_paths_stay_readable() {
        assert_eq!(escaped("radar::range::compress"), "radar::range::compress");
    }

    #[test]
    fn what_would_confuse_a_reader_is_escaped() {
        assert_eq!(escaped("#a : b\\\n "), r"\#a \: b\\\u{a}\u{20}");
        assert_eq!(escaped("::a:::b::"), r"\:\:a\:\:\:b\:\:");
        assert_eq!(escaped(""), r"\e");
        assert_eq!(escaped("-"), r"\-");
    }

    #[test]
    fn every_pair_of_short_awkward_names_survives_as_a_tag() {
        let mut names = vec![String::new()];
        for _ in 0..4 {
            let longer = |name: &String| [':', '\\', ' ', 'é'].map(|c| format!("{name}{c}"));
            names = names
                .iter()
                .flat_map(longer)
                .chain([String::new()])
                .collect();
        }
        for outer in &names {
            for inner in &names {
                let tag = format!("{}:{}", escaped(outer), escaped(inner));
                let read: Option<Vec<_>> = split_tag(&tag).map(unescape).collect();
                assert_eq!(read.unwrap(), [outer.as_str(), inner.as_str()], "{tag}");
                assert!(!format!(" {tag} ").contains(" : "), "{tag}");
            }
        }
    }

    #[test]
    fn a_malformed_escape_is_refused() {
        for field in [r"a\", r"\q", r"\u{d800}", r"\u{41", r"\é"] {
            assert_eq!(unescape(field), None, "{field}");
        }
    }
}
