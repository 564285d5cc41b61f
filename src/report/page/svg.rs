//! Writes the flame graph as a picture with no script, which any page or slide can hold.

use std::io::{self, Write};
use std::ops::Range;

use html_escape::encode_text;
use sigprof_core::internal::table::{Caption, Table, Tone, caveats, text};

use super::flame::{Flame, FlameFrame};
use super::table::classes;
use crate::Options;
use crate::analyze::Findings;
use crate::view::tree;

const STYLE: &str = include_str!("assets/flame.css");

// In pixels.
const WIDTH: f64 = 1200.0;
const LINE_HEIGHT: usize = 20;
const MIN_FRAME_WIDTH: f64 = 2.0;
const MIN_LABEL_WIDTH: f64 = 20.0;

/// How many letters of a caption fit in the width.
const LINE_LENGTH: usize = 170;

pub fn write(findings: &Findings, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let tree = tree::table(findings, options, |_| ());
    let flame = Flame::new(&tree, &findings.profile);

    let (title, busy) = (super::title(findings), text::duration(flame.seconds));
    let mut sentences = vec![format!(
        "{title}: {busy} of busy time. Hatched time is unexplained."
    )];
    sentences.extend(
        flame
            .notes
            .iter()
            .cloned()
            .chain(caveats(&findings.profile)),
    );
    sentences.extend(findings.warnings.iter().map(|it| format!("Warning: {it}")));
    let picture = Picture {
        captions: sentences.iter().flat_map(|it| wrap(it)).collect(),
        frames: lay_out(&tree, &flame),
        flame: &flame,
    };
    picture.write(out)
}

struct Picture<'a> {
    flame: &'a Flame,
    captions: Vec<String>,
    frames: Vec<PlacedFrame>,
}

struct PlacedFrame {
    caption: Caption,
    hue: u32,
    /// In seconds.
    extent: Range<f64>,
}

/// The room inside a frame, and its children that are too small to draw.
#[derive(Default)]
struct Room {
    free: Range<f64>,
    small_rows: u64,
    small_seconds: f64,
}

impl Room {
    fn take(&mut self, seconds: f64) -> Range<f64> {
        let start = self.free.start;
        self.free.start = (start + seconds).min(self.free.end);
        start..self.free.start
    }

    /// One frame for all the small children.
    fn close(mut self, depth: usize) -> PlacedFrame {
        let mut caption = Caption::named(format!("({} small)", text::count(self.small_rows)));
        (caption.depth, caption.tone) = (depth, Tone::Remainder);
        let extent = self.take(self.small_seconds);
        PlacedFrame {
            caption,
            hue: 0,
            extent,
        }
    }
}

fn lay_out(tree: &Table<'_>, flame: &Flame) -> Vec<PlacedFrame> {
    let least = flame.seconds * MIN_FRAME_WIDTH / WIDTH;
    let room = |free| Room {
        free,
        ..Room::default()
    };
    let (mut frames, mut rooms) = (Vec::new(), vec![room(0.0..flame.seconds)]);
    let close = |rooms: &mut Vec<Room>, frames: &mut Vec<_>, first: usize| {
        let closed = rooms.drain(first.min(rooms.len())..).zip(first..);
        let small = closed.filter(|(room, _)| room.small_seconds > least / 4.0);
        frames.extend(small.map(|(room, depth)| room.close(depth)));
    };
    for (
        line,
        &FlameFrame {
            depth,
            seconds,
            hue,
        },
    ) in tree.lines().zip(&flame.frames)
    {
        close(&mut rooms, &mut frames, depth + 1);
        // A row inside a small one has no room.
        let Some(parent) = rooms.get_mut(depth) else {
            continue;
        };
        if seconds > least {
            let (caption, extent) = (tree.caption(line), parent.take(seconds));
            rooms.push(room(extent.clone()));
            frames.push(PlacedFrame {
                caption,
                hue,
                extent,
            });
        } else if seconds > 0.0 {
            parent.small_rows += 1;
            parent.small_seconds += seconds;
        }
    }
    close(&mut rooms, &mut frames, 0);
    frames
}

/// SVG does not wrap text.
fn wrap(sentence: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() <= LINE_LENGTH => line.push_str(word),
            _ => lines.push(word.into()),
        }
    }
    lines
}

impl Picture<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lowest = self.frames.iter().map(|it| self.top(&it.caption)).max();
        let height = lowest.unwrap_or(self.captions.len() * LINE_HEIGHT) + LINE_HEIGHT;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">
<style>{STYLE}</style>
<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="3" height="6"/></pattern>
<rect class="paper" width="100%" height="100%"/>"#
        )?;
        for (line, caption) in self.captions.iter().enumerate() {
            let (top, caption) = (line * LINE_HEIGHT, xml(caption));
            writeln!(out, r#"<text x="4" y="{top}" dy="14">{caption}</text>"#)?;
        }
        for frame in &self.frames {
            self.write_frame(frame, out)?;
        }
        writeln!(out, "</svg>")
    }

    fn top(&self, line: &Caption) -> usize {
        (self.captions.len() + line.depth) * LINE_HEIGHT
    }

    /// Each frame is an `svg` of its own, which clips its label.
    fn write_frame(&self, frame: &PlacedFrame, out: &mut dyn Write) -> io::Result<()> {
        let PlacedFrame {
            caption: line,
            extent,
            ..
        } = frame;
        let label = xml(format!("{} {}", line.name, line.remark).trim_end());
        let (seconds, whole) = (extent.end - extent.start, self.flame.seconds);
        let (x, y, width) = (
            extent.start / whole * WIDTH,
            self.top(line),
            seconds / whole * WIDTH,
        );
        let (time, share) = (text::duration(seconds), text::percent(seconds / whole));
        let size = if self.flame.is_busy_time {
            format!("{time} busy, {share} of busy time")
        } else {
            format!("{time}, {share}")
        };
        let (tone, hue) = (classes(line), frame.hue);
        write!(
            out,
            r#"<svg class="frame {tone}" x="{x:.2}" y="{y}" width="{width:.2}" height="{LINE_HEIGHT}"><title>{label}: {size}</title><rect width="100%" height="100%" fill="hsl({hue},60%,74%)"/>"#
        )?;
        if width >= MIN_LABEL_WIDTH {
            write!(out, r#"<text x="4" y="14">{label}</text>"#)?;
        }
        writeln!(out, "</svg>")
    }
}

/// XML cannot hold control characters or U+FFFE and U+FFFF, even as references.
fn xml(text: &str) -> String {
    encode_text(&text::printable(text)).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
