//! Writes the flame graph as a picture with no script, which any page or slide can hold.

use std::io::{self, Write};

use anyhow::Result;
use html_escape::encode_text;
use sigprof_core::__private::lines::{self, Line};
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{FLAT_NOTE, name_and_remark, omissions, text};

use super::flame::{Flame, Frame};
use super::table::tone;
use crate::analyze::levels;
use crate::format::{Format, Writer};
use crate::job::Job;

pub const FORMAT: Format = Format {
    name: "svg",
    help: "A flame graph",
    extension: Some("svg"),
    writer: Writer::Profile(write),
};

const STYLE: &str = include_str!("assets/flame.css");

// In pixels.
const WIDTH: f64 = 1200.0;
const LINE_HEIGHT: usize = 20;
const MIN_FRAME_WIDTH: f64 = 0.25;
const MIN_LABEL_WIDTH: f64 = 20.0;

fn write(job: &Job<'_>) -> Result<()> {
    let profile = job.tree()?;
    let header = &profile.tree.header;
    let outline = Outline::new(&profile.tree);
    let shown = job.limits(levels(&profile.tree)).shown(&outline);
    let lines = lines::arrange(&outline, Some(&shown));
    let flame = Flame::new(&outline, &lines);

    let (title, busy) = (super::title(&profile), text::duration(flame.seconds));
    let mut captions = vec![format!(
        "{title}: {busy} of busy time. Hatched time is unexplained."
    )];
    captions.extend((!header.nested).then(|| FLAT_NOTE.into()));
    captions.extend(omissions(header));
    let picture = Picture {
        outline: &outline,
        seconds: flame.seconds,
        captions,
        frames: (lines.iter().zip(&flame.frames))
            .filter(|(_, frame)| frame.width * WIDTH >= MIN_FRAME_WIDTH)
            .collect(),
    };
    job.output.write(|out| picture.write(out))
}

struct Picture<'a> {
    outline: &'a Outline<'a>,
    seconds: f64,
    captions: Vec<String>,
    frames: Vec<(&'a Line, &'a Frame)>,
}

impl Picture<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lowest = self.frames.iter().map(|(line, _)| self.top(line)).max();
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
        for (line, frame) in &self.frames {
            self.write_frame(line, frame, out)?;
        }
        writeln!(out, "</svg>")
    }

    fn top(&self, line: &Line) -> usize {
        (self.captions.len() + line.branch.depth()) * LINE_HEIGHT
    }

    /// Each frame is an `svg` of its own, which clips its label.
    fn write_frame(&self, line: &Line, frame: &Frame, out: &mut dyn Write) -> io::Result<()> {
        let (name, remark) = name_and_remark(self.outline, line.subject);
        let label = xml(&text::with_shape(&name, &remark));
        let (x, y, width) = (frame.start * WIDTH, self.top(line), frame.width * WIDTH);
        let (time, share) = (
            text::duration(frame.width * self.seconds),
            text::percent(frame.width),
        );
        let (tone, hue) = (tone(line.subject), frame.hue);
        write!(
            out,
            r#"<svg class="frame {tone}" x="{x:.2}" y="{y}" width="{width:.2}" height="{LINE_HEIGHT}"><title>{label}: {time}, {share}</title><rect width="100%" height="100%" fill="hsl({hue},60%,74%)"/>"#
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
