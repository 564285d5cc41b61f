//! The reports to look at: an HTML page, and its flame graph alone as SVG.
//!
//! The page embeds its [`PageData`] as JSON, which the script in `assets` draws.

mod document;
mod flame;
mod plot;
mod svg;
mod table;
mod timeline;

use std::io::{self, Write};

use serde::Serialize;
use sigprof_core::model::Metric;
use sigprof_core::table::{Cell, text};

use self::flame::Flame;
use self::plot::Plot;
use self::table::PageTable;
use self::timeline::PageTimeline;
use crate::Options;
use crate::analyze::Findings;
use crate::machine::Roofline;
use crate::view::{changes, tree};

pub use self::svg::write as write_svg;
pub use self::timeline::prepare;

/// `assets/report.d.ts` declares the same for the script.
#[derive(Serialize)]
struct PageData<'a> {
    title: String,
    facts: Vec<(&'static str, String)>,
    tree: PageTable,
    flame: Flame,
    comparison: Option<PageTable>,
    timeline: Option<PageTimeline<'a>>,
    roofline: Option<Plot<'a>>,
}

pub fn write(findings: &Findings, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let profile = &findings.profile;
    let longest = |at| {
        Cell::of_metric(
            Metric::Longest,
            profile.row_at(at).totals(),
            &profile.header,
        )
    };
    let mut tree = tree::table(findings, options, |table| {
        _ = table.figure("longest", longest)
    });
    tree.warnings.clone_from(&findings.warnings);
    let changes = (findings.comparison.as_ref()).map(|it| changes::table(it, options));
    let roofline = (options.machine.as_ref()).map(|machine| Roofline::new(machine, profile));
    let data = PageData {
        title: title(findings),
        facts: facts(findings, options),
        tree: PageTable::new(&tree),
        flame: Flame::new(&tree, profile),
        comparison: changes.as_ref().map(PageTable::new),
        timeline: PageTimeline::new(findings, options),
        roofline: roofline.map(|roofline| Plot::new(&roofline, &tree.items)),
    };
    document::write(&data, out)
}

fn title(findings: &Findings) -> String {
    let files = match &*findings.runs {
        [run] => run.file.clone(),
        runs => format!("{} runs", runs.len()),
    };
    match &*findings.profile.header.program {
        "" => printable(&files),
        program => printable(&format!("{program}: {files}")),
    }
}

fn facts(findings: &Findings, options: &Options) -> Vec<(&'static str, String)> {
    let header = &findings.profile.header;
    let run = (header.run_ticks).map(|ticks| text::duration(header.seconds(ticks)));
    let facts = [
        ("Ran for", &*run.unwrap_or_default()),
        ("CPU", &header.cpu),
        ("Host", &header.host),
        ("Build", &header.build),
        (
            "Limits of",
            options.machine.as_ref().map_or("", |it| &it.cpu),
        ),
    ];
    (facts.into_iter().filter(|(_, fact)| !fact.is_empty()))
        .map(|(term, fact)| (term, printable(fact)))
        .collect()
}

fn printable(text: &str) -> String {
    text::printable(text).into_owned()
}

/// A name has the same colour in every picture and every run.
fn hue(name: &str) -> u32 {
    let hash = (name.bytes()).fold(0_u32, |hash, byte| hash.wrapping_mul(31) ^ u32::from(byte));
    hash.wrapping_mul(137) % 360
}
