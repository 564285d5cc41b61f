//! Runs fmt-profile's readers, with every analysis behind them. No input may cause a panic.
//!
//! The readers are private to the binary, so their source is compiled in here.

#![allow(dead_code, unused_imports, reason = "the views are left out")]

#[path = "../../scripts/fmt_profile/analyze/mod.rs"]
mod analyze;
#[path = "../../scripts/fmt_profile/calls/mod.rs"]
mod calls;
#[path = "../../scripts/fmt_profile/read/mod.rs"]
mod read;

use sigprof_core::__private::{TableOptions, Tree, raw, write_table};

use self::analyze::{
    AccountSink, By, Comparison, EachRunSink, FlatSink, GapSink, Recursive, Rules, TreeSink,
    WithTimeline,
};
use self::calls::{Feed, Names, Selection, Sink};
use self::read::Symbols;

/// Reads `start` and then `rest` as one file. The start steers the fuzzer to one reader.
pub fn read_profile(start: &[u8], rest: &[u8]) {
    let file = [start, rest].concat();
    if let Some(tree) = read_tree(&file) {
        write_table(&mut String::new(), &tree, &TableOptions::default()).unwrap();
        let mut written = Vec::new();
        raw::write(&tree, &mut written).unwrap();
        let again = read_tree(&written).expect("what is written can be read");
        assert_eq!(again.nodes, tree.nodes);
    }
    compare_runs(&file);
    stream(&file, &mut FlatSink::new(By::Detail));
    stream(&file, &mut GapSink::new(3, false));
    stream(&file, &mut WithTimeline::<TreeSink>::if_traced());
    let mut account = AccountSink::new(By::Shape, Some(Recursive::All));
    stream(&file, &mut account);
    for row in account.accounts() {
        assert!([row.min, row.median, row.p90, row.p99, row.max].is_sorted());
    }
}

pub fn read_symbols(mut map: &[u8]) {
    drop(Symbols::read(&mut map));
}

/// The first run is the baseline of the rest.
fn compare_runs(file: &[u8]) -> Option<Comparison> {
    let mut sink = EachRunSink::default();
    let names = stream(file, &mut sink)?;
    let mut old = sink.into_profiles(&names);
    let new = (old.len() > 1).then(|| old.split_off(1))?;
    let rules = Rules {
        limit: Some(0.1),
        min_share: 0.0,
    };
    Some(Comparison::new(old, new, rules))
}

fn read_tree(file: &[u8]) -> Option<Tree> {
    let mut sink = TreeSink::default();
    let names = stream(file, &mut sink)?;
    Some(sink.into_profile(&names).tree)
}

fn stream(mut file: &[u8], sink: &mut dyn Sink) -> Option<Names> {
    let selection = Selection::default();
    let mut feed = Feed::new(sink, &selection);
    read::read(&mut file, &Symbols::default(), &mut feed).ok()?;
    Some(feed.names)
}
