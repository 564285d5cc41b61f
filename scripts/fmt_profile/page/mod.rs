//! The reports to look at: an HTML page, and its flame graph alone as SVG.
//!
//! The page embeds a [`Report`] as JSON, which the script in `assets` draws.

mod document;
mod flame;
mod plot;
mod svg;
mod table;
mod timeline;

use anyhow::Result;
use serde::Serialize;
use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::{Header, lines, text};

use self::flame::Flame;
use self::plot::Plot;
use self::table::Table;
use self::timeline::Threads;
use crate::analyze::{EachRunSink, Profile, WithTimeline, levels};
use crate::format::{Format, Writer};
use crate::job::Job;
use crate::machine::Roofline;
use crate::view::{changes, tree};

pub use self::svg::FORMAT as SVG;

pub const HTML: Format = Format {
    name: "html",
    help: "A page with the tree, a flame graph, a timeline, the roofline and the comparison",
    extension: Some("html"),
    writer: Writer::Page(write),
};

/// `assets/report.d.ts` declares the same for the script.
#[derive(Serialize)]
struct Report<'a> {
    title: String,
    facts: Vec<(&'static str, String)>,
    tree: Table,
    flame: Flame,
    comparison: Option<Table>,
    timeline: Option<Threads<'a>>,
    roofline: Option<Plot<'a>>,
}

fn write(job: &Job<'_>) -> Result<()> {
    let mut sink = WithTimeline::<EachRunSink>::if_traced();
    let names = job.stream(&mut sink)?;
    let profile = sink.totals.sum(&names);
    let is_compared = job.options.comparing.is_given();
    let comparison = is_compared.then(|| job.compare(sink.totals.into_profiles(&names)));
    let comparison = comparison.transpose()?;

    let outline = Outline::new(&profile.tree);
    let limits = job.limits(levels(&profile.tree));
    let shown = limits.shown(&outline);
    let lines = lines::arrange(&outline, Some(&shown));
    let roofline = job.roofline(&outline, &profile.runs);
    let sheet = tree::sheet(&profile, &outline, &shown, roofline.as_ref());
    sink.timeline.apply(&limits);

    let report = Report {
        title: title(&profile),
        facts: facts(&profile.tree.header, roofline.as_ref()),
        tree: Table::of_tree(&sheet, &outline, &lines),
        flame: Flame::new(&outline, &lines),
        comparison: comparison.as_ref().map(|comparison| {
            let outline = Outline::new(&comparison.tree);
            let sheet = changes::sheet(comparison, &outline, &limits.shown(&outline));
            Table::of_changes(&sheet, comparison)
        }),
        timeline: Threads::new(sink.timeline, &names),
        roofline: (roofline.as_ref()).map(|roofline| Plot::new(roofline, &outline, &shown)),
    };
    job.output.write(|out| document::write(&report, out))?;
    Ok(comparison.as_ref().map_or(Ok(()), changes::gate)?)
}

fn title(profile: &Profile) -> String {
    let files = match &*profile.runs {
        [run] => run.file.clone(),
        runs => format!("{} runs", runs.len()),
    };
    match &*profile.tree.header.program {
        "" => printable(&files),
        program => printable(&format!("{program}: {files}")),
    }
}

fn facts(header: &Header, roofline: Option<&Roofline<'_>>) -> Vec<(&'static str, String)> {
    let run = (header.run_ticks).map(|ticks| text::duration(header.seconds(ticks)));
    let facts = [
        ("Ran for", &*run.unwrap_or_default()),
        ("CPU", &header.cpu),
        ("Host", &header.host),
        ("Build", &header.build),
        ("Limits of", roofline.map_or("", |it| &it.machine.cpu)),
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
