//! Runs the readers, with every view and format behind them. No input may cause a panic.

use std::io;

use sigprof_report::{By, Format, Recursive, Request, Symbols, View};

/// Reads `start` and then `rest` as one file. The start steers the fuzzer to one reader.
pub fn read_profile(start: &[u8], rest: &[u8]) {
    let file = [start, rest].concat();
    let Some(raw) = written(Request::new(Format::RAW), &file) else {
        return;
    };
    let again = written(Request::new(Format::RAW), &raw).expect("what is written can be read");
    assert_eq!(String::from_utf8(again), String::from_utf8(raw));

    for &format in Format::ALL {
        written(Request::new(format), &file);
    }
    for &view in View::ALL {
        written(of_view(view), &file);
    }
    let (mut flat, mut account) = (of_view(View::FLAT), of_view(View::ACCOUNT));
    (flat.options.by, account.options.by) = (Some(By::Detail), Some(By::Shape));
    account.options.recursive_calls_only = Some(Recursive::All);
    written(flat, &file);
    written(account, &file);
    compare_with_itself(&file);
}

pub fn read_symbols(mut map: &[u8]) {
    drop(Symbols::read("map", &mut map));
}

fn of_view(view: View) -> Request {
    let mut request = Request::default();
    request.view = Some(view);
    request
}

fn written(request: Request, mut file: &[u8]) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    let report = request.read_from("input", &mut file).ok()?;
    report.write(&mut out).expect("a report can be written");
    Some(out)
}

fn compare_with_itself(mut file: &[u8]) -> Option<()> {
    let report = Request::new(Format::RAW)
        .read_from("input", &mut file)
        .ok()?;
    let profile = report.into_profile();
    let mut request = Request::default();
    (request.options.fail_above, request.options.noise) = (Some(10.0), Some(2.0));
    let comparison = request.compare([profile.clone()], [profile]).ok()?;
    (comparison.write(&mut io::sink())).expect("a report can be written");
    Some(())
}
