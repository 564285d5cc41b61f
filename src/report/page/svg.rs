//! Writes the flame graph as a picture with no script, which any page or slide can hold.

use std::io::{self, Write};

use html_escape::encode_text;
use sigprof_core::table::{Caption, caveats, text};

use super::flame::{Flame, FlameFrame};
use super::table::classes;
use crate::Options;
use crate::analyze::Findings;
use crate::view::tree;

const STYLE: &str = include_str!("assets/flame.css");

// In pixels.
const WIDTH: f64 = 1200.0;
const LINE_HEIGHT: usize = 20;
const MIN_FRAME_WIDTH: f64 = 0.25;
const MIN_LABEL_WIDTH: f64 = 20.0;

pub fn write(findings: &Findings, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let tree = tree::table(findings, options, |_| ());
    let flame = Flame::new(&tree, &findings.profile);

    let (title, busy) = (super::title(findings), text::duration(flame.seconds));
    let mut captions = vec![format!(
        "{title}: {busy} of busy time. Hatched time is unexplained."
    )];
    captions.extend(caveats(&findings.profile));
    captions.extend(findings.warnings.iter().map(|it| format!("Warning: {it}")));
    let picture = Picture {
        seconds: flame.seconds,
        captions,
        frames: (tree.lines().zip(&flame.frames))
            .filter(|(_, frame)| frame.width * WIDTH >= MIN_FRAME_WIDTH)
            .map(|(line, frame)| (tree.caption(line), frame))
            .collect(),
    };
    picture.write(out)
}

struct Picture<'a> {
    seconds: f64,
    captions: Vec<String>,
    frames: Vec<(Caption, &'a FlameFrame)>,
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

    fn top(&self, line: &Caption) -> usize {
        (self.captions.len() + line.depth) * LINE_HEIGHT
    }

    /// Each frame is an `svg` of its own, which clips its label.
    fn write_frame(
        &self,
        line: &Caption,
        frame: &FlameFrame,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let label = xml(format!("{} {}", line.name, line.remark).trim_end());
        let (x, y, width) = (frame.start * WIDTH, self.top(line), frame.width * WIDTH);
        let (time, share) = (
            text::duration(frame.width * self.seconds),
            text::percent(frame.width),
        );
        let (tone, hue) = (classes(line), frame.hue);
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
