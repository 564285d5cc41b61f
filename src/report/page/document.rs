//! Puts the markup, style, script and data together as one file.

use std::io::{self, Write};

use regex::Regex;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

const MARKUP: &str = include_str!("assets/page.html");
const STYLE: &str = concat!(
    include_str!("assets/page.css"),
    include_str!("assets/tables.css"),
    include_str!("assets/pictures.css")
);

/// Each module comes after those that it imports. Joined, they need no bundler and no imports.
const MODULES: &[&str] = &[
    include_str!("assets/dom.js"),
    include_str!("assets/text.js"),
    include_str!("assets/address.js"),
    include_str!("assets/outline.js"),
    include_str!("assets/tracks.js"),
    include_str!("assets/search.js"),
    include_str!("assets/folding.js"),
    include_str!("assets/found.js"),
    include_str!("assets/searchbox.js"),
    include_str!("assets/fitting.js"),
    include_str!("assets/sorting.js"),
    include_str!("assets/table.js"),
    include_str!("assets/frames.js"),
    include_str!("assets/flame.js"),
    include_str!("assets/scene.js"),
    include_str!("assets/naming.js"),
    include_str!("assets/neighbours.js"),
    include_str!("assets/links.js"),
    include_str!("assets/paint.js"),
    include_str!("assets/gestures.js"),
    include_str!("assets/timeline.js"),
    include_str!("assets/details.js"),
    include_str!("assets/charts.js"),
    include_str!("assets/picked.js"),
    include_str!("assets/room.js"),
    include_str!("assets/roofs.js"),
    include_str!("assets/roofline.js"),
    include_str!("assets/main.js"),
];

pub(super) fn write(report: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let markup = MARKUP.replace("<!-- style -->", &format!("<style>\n{STYLE}</style>"));
    let (before, after) = (markup.split_once("<!-- data and script -->")).expect("it is marked");
    let import = Regex::new(r"(?m)^import [^;]*;").expect("the pattern is valid");

    write!(
        out,
        r#"{before}<script id="report" type="application/json">"#
    )?;
    report.serialize(&mut Serializer::with_formatter(&mut *out, InsideScript))?;
    let script = MODULES.join("\n");
    let script = import.replace_all(&script, "");
    write!(
        out,
        "</script>\n<script type=\"module\">\n{script}</script>{after}"
    )
}

/// JSON with no `<`, so that no name can close the element around it or open a comment.
struct InsideScript;

impl Formatter for InsideScript {
    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: ?Sized + Write,
    {
        out.write_all(fragment.replace('<', r"\u003c").as_bytes())
    }
}
