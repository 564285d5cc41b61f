//! The lines of an accumulate file that hold samples.

use super::records::{Fields, Parsed, SideRecord, line, number, optional, text};
use crate::model::samples::{Hits, Samples, Site};

/// Whose samples a line has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampled {
    /// The row before it.
    Row,
    /// The culprit of the incident before it.
    Incident,
    /// The code outside any scope.
    Outside,
}

impl Sampled {
    const ALL: [Self; 3] = [Self::Row, Self::Incident, Self::Outside];

    fn key(self) -> &'static str {
        match self {
            Self::Row => "samples",
            Self::Incident => "samples_late",
            Self::Outside => "samples_outside",
        }
    }

    /// A line for each site.
    pub fn lines(self, samples: &Samples) -> impl Iterator<Item = String> {
        samples.sites().map(move |(site, Hits { time, count })| {
            let offset = optional(site.offset.map(|offset| format!("{offset:x}")));
            let (library, build) = (text(&site.library), text(&site.build));
            let start = line(
                self.key(),
                &[&count, &time.as_nanos(), &library, &build, &offset],
            );
            if site.function.is_empty() {
                return start;
            }
            let [function, outer, file] =
                [&site.function, &site.inlined_into, &site.file].map(|it| text(it));
            let line = optional(site.line);
            format!("{start} : {function} : {outer} : {file} : {line}")
        })
    }
}

pub(super) fn read(key: &str, fields: &mut Fields<'_>) -> Parsed<Option<SideRecord>> {
    let Some(whose) = Sampled::ALL.into_iter().find(|it| it.key() == key) else {
        return Ok(None);
    };
    let hits = Hits {
        count: fields.number()?,
        time: fields.time()?,
    };
    let hexadecimal = |field: &str| u64::from_str_radix(field, 16).or(Err("a hexadecimal offset"));
    let mut site = Site {
        library: fields.text()?.into(),
        build: fields.text()?.into(),
        offset: fields.optional(hexadecimal)?,
        ..Site::default()
    };
    fields.if_more(|fields| {
        (site.function, site.inlined_into) = (fields.text()?.into(), fields.text()?.into());
        (site.file, site.line) = (fields.text()?.into(), fields.optional(number)?);
        Ok(())
    })?;
    Ok(Some(SideRecord::Samples(whose, site, hits)))
}
