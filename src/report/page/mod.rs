//! The reports to look at: an HTML page, and its flame graph alone as SVG.
//!
//! The page embeds its [`PageData`] as JSON, which the script in `assets` draws.

mod document;
mod flame;
mod lazy;
mod plot;
mod side;
mod spread;
mod svg;
mod table;
mod timeline;

use std::io::{self, Write};

use serde::Serialize;
use sigprof_core::internal::table::{Cell, text};
use sigprof_core::model::Metric;

use self::flame::Flame;
use self::lazy::Lazy;
use self::plot::Plot;
use self::side::{PageIncident, SideTables};
use self::table::{PageTable, Positions};
use self::timeline::PageTimeline;
use crate::Options;
use crate::analyze::Findings;
use crate::calls::By;
use crate::choice::Choice;
use crate::view::{changes, tree};

pub use self::svg::write as write_svg;
pub use self::timeline::prepare;

/// `assets/report.d.ts` declares the same for the script.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageData<'a, S> {
    title: String,
    facts: Vec<(&'static str, String)>,
    warnings: Vec<String>,
    tree: PageTable<'a>,
    flame: Flame,
    spreads: S,
    comparison: Option<PageTable<'a>>,
    overruns: Option<PageTable<'a>>,
    incidents: Vec<PageIncident>,
    causes: Option<PageTable<'a>>,
    functions: Option<PageTable<'a>>,
    threads: Option<PageTable<'a>>,
    gauges: Option<PageTable<'a>>,
    timeline: Option<PageTimeline<'a>>,
    by_detail: bool,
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
        // The percentiles end with the longest call.
        if !options.percentiles {
            table.figure("longest", longest);
        }
    });
    // The facts say the same.
    tree.title = None;
    let positions = Positions::new(&tree, profile);
    let changes = (findings.comparison.as_ref()).map(|it| changes::table(it, options));
    let side = SideTables::new(findings, options).map_err(io::Error::other)?;
    let timeline = PageTimeline::new(findings, &positions, options);

    let mut warnings = findings.warnings.clone();
    let by_detail = options.by == Some(By::Detail);
    if by_detail && timeline.is_none() {
        let by = options.name(Choice::By);
        warnings.push(format!(
            "{by} has no effect, since only the calls of a trace have details"
        ));
    }
    let data = PageData {
        title: title(findings),
        facts: facts(findings, options),
        warnings: Vec::from_iter(
            warnings
                .iter()
                .map(|it| printable(&format!("Warning: {it}"))),
        ),
        tree: PageTable(&tree),
        flame: Flame::new(&tree, profile),
        spreads: Lazy(|| spread::all(profile, &positions)),
        comparison: changes.as_ref().map(PageTable),
        overruns: side.overruns.as_ref().map(PageTable),
        incidents: side.incidents(profile, &positions),
        causes: side.causes.as_ref().map(PageTable),
        functions: side.functions.as_ref().map(PageTable),
        threads: side.threads.as_ref().map(PageTable),
        gauges: side.gauges.as_ref().map(PageTable),
        timeline,
        by_detail,
        roofline: (options.machine.as_ref()).map(|machine| Plot::new(machine, profile, options)),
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
        (
            if options.picking().is_given() {
                "Covers"
            } else {
                "Ran for"
            },
            &*run.unwrap_or_default(),
        ),
        ("CPU", &header.cpu),
        ("Host", &header.host),
        ("Recorder", &header.build),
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
