//! Reads the rows of an accumulate file, in either dialect, into a profile.

use foldhash::HashSet;
use sigprof_core::Profile;
use sigprof_core::internal::examine::{Stretches, judge_by_sums};
use sigprof_core::internal::format::escape;
use sigprof_core::internal::format::raw::{Field, Sampled, SideRecord};
use sigprof_core::internal::{Samples, Totals, infer_side_by_side};
use sigprof_core::model::{Gauge, Header, Label, Metric, Overrun, ThreadTime};

use super::fields::{self, number, optional_number, split_numbers, unescape};
use super::head::Head;
use super::vsipl;
use crate::calls::{CallStream, Irregular, LabelId, ProfileBuilder, RowId};
use crate::read::fault::{Fault, ReadResult};

pub struct TotalsReader {
    dialect: Dialect,
    rows: ProfileBuilder<LabelId>,
    /// The latest row and its ancestors, outermost first.
    path: Vec<RowId>,
    /// Rows made as parents, whose own line has not come.
    missing: HashSet<RowId>,
    /// The latest row's latest overrun, whose parts may still come.
    overrun: Option<(RowId, Overrun)>,
    stretches: Stretches,
    samples_outside: Samples,
    gauges: Vec<Gauge>,
    threads: Vec<ThreadTime>,
}

enum Dialect {
    /// With each column after the tag; `None` for one that a later release has added.
    Sigprof(Vec<Option<Field>>),
    Vsipl,
    /// What fmt-profile.pl made of a file, which it overwrote.
    Formatted {
        in_seconds: bool,
    },
}

impl TotalsReader {
    pub fn new(head: &Head) -> Self {
        let has_column = |name: &str| head.columns.iter().any(|column| column == name);
        let dialect = if head.is_ours {
            let further = head.columns.iter().skip(1 + Field::FIXED.len());
            let fields = Field::FIXED.map(Some).into_iter();
            Dialect::Sigprof(fields.chain(further.map(|it| Field::named(it))).collect())
        } else if has_column("mop/s") {
            let in_seconds = has_column("secs");
            Dialect::Formatted { in_seconds }
        } else {
            Dialect::Vsipl
        };
        Self {
            dialect,
            rows: ProfileBuilder::default(),
            path: Vec::new(),
            missing: HashSet::default(),
            overrun: None,
            stretches: Stretches::default(),
            samples_outside: Samples::default(),
            gauges: Vec::new(),
            threads: Vec::new(),
        }
    }

    pub fn read_row(
        &mut self,
        line: &str,
        head: &Head,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        match self.dialect {
            Dialect::Sigprof(ref fields) => {
                let (tag, shape, totals) = our_row(line, fields)?;
                self.add_tagged(tag, &unescape(shape)?, &totals, stream)?;
            }
            Dialect::Vsipl => {
                let (tag, [ticks, calls, ops, _]) = split_numbers(line)?;
                let ticks = number(ticks, "total ticks")?;
                let totals = vsipl::totals(ticks, calls, ops, &mut stream.warnings)?;
                CallStream::check_depth(tag.split(r"\,").count())?;
                let mut names: Vec<_> = tag.trim_ascii().split(r"\,").collect();
                let own = names.pop().unwrap_or_default();
                // Rows are sorted by their bytes, so a parent need not be the row before.
                let parent = names.into_iter().fold(None, |parent, name| {
                    Some(self.parent_row(parent, stream.names.intern(name).into()))
                });
                self.add(parent, stream.names.intern(own).into(), &totals);
            }
            Dialect::Formatted { in_seconds } => {
                let (tag, [time, calls, ops, _]) = split_numbers(line)?;
                let name = tag.trim_ascii();
                if name.is_empty() || name == "*extra-time*" {
                    return Ok(());
                }
                let ticks = if in_seconds {
                    let rate = head.header.ticks_per_second as f64;
                    (number::<f64>(time, "secs")? * rate).round() as i128
                } else {
                    number(time, "ticks")?
                };
                let totals = vsipl::totals(ticks, calls, ops, &mut stream.warnings)?;
                let indent = tag.len() - tag.trim_ascii_start().len();
                self.path.truncate((indent / 2).saturating_sub(1));
                self.add_to_path(stream.names.intern(name).into(), &totals);
            }
        }
        Ok(())
    }

    pub fn add_record(&mut self, record: SideRecord) -> ReadResult<()> {
        let Stretches { threads, rows, .. } = &self.stretches;
        match record {
            SideRecord::Durations(durations) => {
                if let Some(&row) = self.path.last() {
                    self.rows[row].durations.add(&durations);
                }
            }
            SideRecord::Overrun(overrun) => {
                self.keep_overrun();
                self.overrun = self.path.last().map(|&row| (row, overrun));
            }
            SideRecord::Part(part) => {
                if let Some((_, overrun)) = &mut self.overrun {
                    overrun.parts.push(part);
                }
            }
            SideRecord::Meanwhile(other) => {
                if let Some((_, overrun)) = &mut self.overrun {
                    overrun.meanwhile.push(other);
                }
            }
            SideRecord::Cause(cause, late_calls) => {
                if let Some(&row) = self.path.last() {
                    self.rows[row].count_cause(&cause, late_calls);
                }
            }
            SideRecord::StretchThread(name) => self.stretches.threads.push(name),
            SideRecord::StretchRow(parent, label) => {
                parent.map_or(Ok(()), |parent| check_declared("row", parent, rows.len()))?;
                self.stretches.rows.push((parent, label));
            }
            SideRecord::StretchCall(call) => {
                check_declared("thread", call.span.thread, threads.len())?;
                check_declared("row", call.span.row, rows.len())?;
                self.stretches.calls.push(call);
            }
            SideRecord::StretchLeftOut(count) => self.stretches.left_out = count,
            SideRecord::Samples(whose, site, hits) => {
                let samples = match whose {
                    Sampled::Row => self.path.last().map(|&row| self.rows[row].samples_mut()),
                    Sampled::Incident => self.overrun.as_mut().map(|(_, it)| &mut it.samples),
                    Sampled::Outside => Some(&mut self.samples_outside),
                };
                if let Some(samples) = samples {
                    samples.count(site.into(), hits);
                }
            }
            SideRecord::Gauge(gauge) => self.gauges.push(gauge),
            SideRecord::Thread(thread) => self.threads.push(thread),
            _ => {}
        }
        Ok(())
    }

    fn keep_overrun(&mut self) {
        if let Some((row, overrun)) = self.overrun.take() {
            self.rows[row].keep_overrun(overrun);
        }
    }

    fn add_tagged(
        &mut self,
        tag: &str,
        shape: &str,
        totals: &Totals,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        CallStream::check_depth(escape::split_tag(tag).count())?;
        let names = &mut stream.names;
        let mut parts = escape::split_tag(tag).enumerate().peekable();
        while let Some((depth, name)) = parts.next() {
            let name = unescape(name)?;
            let is_named = |&row: &RowId| *names[self.rows.label(row).name] == *name;
            if parts.peek().is_none() {
                self.path.truncate(depth);
                let (name, shape) = (names.intern(&name), names.intern(shape));
                self.add_to_path(LabelId { name, shape }, totals);
            } else if !self.path.get(depth).is_some_and(is_named) {
                self.path.truncate(depth);
                let row = self.parent_row(self.path.last().copied(), names.intern(&name).into());
                self.path.push(row);
            }
        }
        Ok(())
    }

    fn parent_row(&mut self, parent: Option<RowId>, label: LabelId) -> RowId {
        let before = self.rows.len();
        let row = self.rows.child(parent, label);
        self.missing.extend(before..self.rows.len());
        row
    }

    fn add_to_path(&mut self, label: LabelId, totals: &Totals) {
        let row = self.add(self.path.last().copied(), label, totals);
        self.path.push(row);
    }

    fn add(&mut self, parent: Option<RowId>, label: LabelId, totals: &Totals) -> RowId {
        let row = self.rows.child(parent, label);
        self.missing.remove(&row);
        self.rows[row].add(totals);
        row
    }

    pub fn finish(mut self, mut header: Header, stream: &mut CallStream<'_>) -> Profile {
        self.keep_overrun();
        for _ in &self.missing {
            stream.warnings.count(Irregular::MissingParent);
        }
        let is_missing = |row, _: &Totals| self.missing.contains(&row);
        match &self.dialect {
            Dialect::Sigprof(fields) if has(fields, Metric::SelfTime) => {
                self.rows.derive_totals(is_missing);
            }
            Dialect::Sigprof(_) => self.rows.derive_self_times(is_missing),
            Dialect::Vsipl | Dialect::Formatted { .. } => {
                // VSIPL++ does not say whether it was built with nested names.
                header.nested = (0..self.rows.len()).any(|row| self.rows.parent(row).is_some());
                (self.rows).derive_self_times(|row, it| is_missing(row, it) || it.open_calls > 0);
            }
        }
        let label = |&id: &LabelId| -> Label { stream.names.label(id) };
        let mut profile = self.rows.finish(header, label);
        (profile.gauges, profile.threads) = (self.gauges, self.threads);
        (profile.stretches, profile.samples_outside) =
            (self.stretches.into(), self.samples_outside);
        judge_by_sums(&mut profile);
        if matches!(&self.dialect, Dialect::Sigprof(fields) if !has(fields, Metric::SideBySide)) {
            infer_side_by_side(&mut profile);
        }
        profile
    }
}

/// The tag and the shape, still escaped, and the totals.
fn our_row<'a>(line: &'a str, fields: &[Option<Field>]) -> ReadResult<(&'a str, &'a str, Totals)> {
    let found = fields::split(line).count();
    if found <= fields.len() {
        return Err(fields::too_few(fields.len() + 1, found));
    }
    let mut texts = fields::split(line);
    let (tag, mut shape) = (texts.next().unwrap_or_default(), "");
    let mut totals = Totals::default();
    for (text, field) in texts
        .zip(fields)
        .filter_map(|(text, &it)| Some((text, it?)))
    {
        match field {
            Field::Metric(metric) if Field::FIXED.contains(&field) => {
                totals.set(metric, number(text, field.name())?);
            }
            Field::Metric(metric) => {
                (optional_number(text, field.name())?).inspect(|&value| totals.set(metric, value));
            }
            // The exact sum, if the file has it, comes later.
            Field::OpsPerCall => {
                totals.ops = number::<u64>(text, field.name())?.saturating_mul(totals.calls)
            }
            Field::Shape => shape = text,
            _ => {}
        }
    }
    // What a file without these columns means.
    totals.lacks_calls |= !has(fields, Metric::LacksCalls) && totals.calls == 0 && totals.ticks > 0;
    if totals.is_wait && !has(fields, Metric::SelfWaiting) {
        let waiting = std::mem::take(&mut totals.self_ticks);
        totals.add_self_time(0, waiting);
    }
    Ok((tag, shape, totals))
}

fn has(fields: &[Option<Field>], metric: Metric) -> bool {
    fields.contains(&Some(Field::Metric(metric)))
}

fn check_declared(what: &str, at: u32, count: usize) -> ReadResult<()> {
    let undeclared =
        || Fault::unusable(format!("no `# stretch_{what}:` line declares {what} {at}"));
    ((at as usize) < count).then_some(()).ok_or_else(undeclared)
}
