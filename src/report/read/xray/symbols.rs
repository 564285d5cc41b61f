//! Reads function names from the map that `llvm-xray extract --symbolize` writes.

use std::io::Read;
use std::sync::Arc;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::Error;
use crate::read::fault::{Fault, ReadResult};
use crate::read::input::{TextInput, decoded};
use crate::read::lines::for_each_line;

/// The two keys that matter, whether an entry is on one line or several.
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?:^|[\s{,]) (?: id: \s* (?<id> -?[0-9]+ )
                       | function-name: \s* (?: ' (?<single> (?:[^']|'')* ) '
                                              | (?<double> " (?:[^"\\]|\\.)* " )
                                              | (?<plain> [^,}]* ) ) )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The names of the functions in an XRay log.
///
/// ```
/// let map = "- { id: 1, function-name: main }";
/// let mut request = sigprof_report::Request::default();
/// request.options.symbols = sigprof_report::Symbols::read("map.yaml", &mut map.as_bytes())?;
/// # Ok::<(), sigprof_report::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    names: Arc<HashMap<i32, String>>,
}

impl Symbols {
    /// Reads what `llvm-xray extract --symbolize` wrote, from bytes that messages call `name`.
    ///
    /// # Errors
    ///
    /// If they cannot be read, or name no function.
    pub fn read(name: &str, bytes: &mut dyn Read) -> Result<Self, Error> {
        Self::parse(&mut TextInput::new(&mut decoded(bytes))).map_err(|fault| fault.in_file(name))
    }

    fn parse(input: &mut TextInput<'_>) -> ReadResult<Self> {
        let mut names = HashMap::default();
        let mut id = None;
        for_each_line(
            input,
            |_| Ok(false),
            |line| {
                for field in FIELD.captures_iter(line.text) {
                    let group = |name| field.name(name).map(|found| found.as_str());
                    let name = if let Some(text) = group("id") {
                        let out_of_range = |_| Fault::unusable("the function id is out of range");
                        id = Some(text.parse().map_err(out_of_range)?);
                        continue;
                    } else if let Some(text) = group("single") {
                        text.replace("''", "'")
                    } else if let Some(text) = group("double") {
                        serde_json::from_str(text).unwrap_or_else(|_| text.trim_matches('"').into())
                    } else {
                        group("plain").unwrap_or_default().trim().into()
                    };
                    names.extend(id.take().zip((!name.is_empty()).then_some(name)));
                }
                Ok(())
            },
        )?;
        if names.is_empty() {
            return Err(Fault::unusable(
                "no function names here (make a map with `llvm-xray extract --symbolize PROGRAM`)",
            ));
        }
        number_namesakes(&mut names);
        Ok(Self {
            names: names.into(),
        })
    }

    pub(super) fn name(&self, function: i32) -> Option<&str> {
        self.names.get(&function).map(String::as_str)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

/// Static functions, and a class's destructors, share names. One that calls another is no recursion.
fn number_namesakes(names: &mut HashMap<i32, String>) {
    let mut uses = HashMap::<String, u32>::default();
    for name in names.values() {
        *uses.entry(name.clone()).or_default() += 1;
    }
    for (id, name) in names.iter_mut().filter(|(_, name)| uses[*name] > 1) {
        *name = format!("{name} #{id}");
    }
}
