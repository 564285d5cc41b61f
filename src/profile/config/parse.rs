//! Reads settings from the environment and from a command line.

use std::env;
use std::ffi::{OsStr, OsString};

use super::output_name::split_once;
use super::{Config, Mode};
use crate::clock::ClockChoice;
use crate::sample::USUAL_SAMPLE_RATE;
use crate::table::text::parse_duration;
use crate::{Category, Counter, Error};

struct Setting {
    variable: &'static str,
    flags: &'static [&'static str],
    expected: &'static str,
    /// `None` if the value is not as expected.
    apply: fn(Config, &OsStr) -> Option<Config>,
}

const SETTINGS: &[Setting] = &[
    Setting {
        variable: "SIGPROF_MODE",
        flags: &["--profile-mode", "--vsip-profile-mode"],
        expected: "accum, trace, log or off",
        apply: |mut config, value| {
            config.is_mode_given = true;
            Some(config.mode(mode(value.to_str()?)?))
        },
    },
    Setting {
        variable: "SIGPROF_OUTPUT",
        flags: &["--profile-output", "--vsip-profile-output"],
        expected: "a file name, or - for standard output",
        apply: |mut config, value| {
            if config.mode == Mode::Off && !config.is_mode_given {
                config.mode = Mode::Accumulate;
            }
            (!value.is_empty()).then(|| config.output(value))
        },
    },
    Setting {
        variable: "SIGPROF_RUN",
        flags: &[],
        expected: "a name of up to 200 bytes of UTF-8",
        apply: |config, value| Some(config.run(value.to_str().filter(|it| it.len() <= 200)?)),
    },
    Setting {
        variable: "SIGPROF_FLUSH",
        flags: &[],
        expected: "a positive number of seconds, such as 10 or 0.5",
        apply: |config, value| {
            let text = value.to_str()?;
            let interval = parse_duration(text).or_else(|| parse_duration(&format!("{text}s")))?;
            (!interval.is_zero()).then(|| config.flush_every(interval))
        },
    },
    Setting {
        variable: "SIGPROF_GRANULARITY",
        flags: &[],
        expected: "a time with its unit (ns, us, ms or s), such as 500us",
        apply: |config, value| Some(config.granularity(parse_duration(value.to_str()?)?)),
    },
    Setting {
        variable: "SIGPROF_CATEGORIES",
        flags: &[],
        expected: "some of signal, matvec, elementwise, user and wait, with commas between",
        apply: |config, value| Some(config.categories(some_of(&Category::NAMED, value)?)),
    },
    Setting {
        variable: "SIGPROF_COUNTERS",
        flags: &[],
        expected: "some of cpu, faults, switches, cycles, instructions, cache-misses and \
            branch-misses, with commas between",
        apply: |config, value| Some(config.counters(some_of(&Counter::NAMED, value)?)),
    },
    Setting {
        variable: "SIGPROF_SAMPLE",
        flags: &[],
        expected: "on, off or a whole number of samples a second, such as 100",
        apply: |config, value| {
            Some(config.sample(match value.to_str()? {
                "on" => USUAL_SAMPLE_RATE,
                "off" => 0,
                rate => rate.parse().ok()?,
            }))
        },
    },
    Setting {
        variable: "SIGPROF_CLOCK",
        flags: &[],
        expected: "auto, counter or monotonic",
        // It holds for the whole process, so the clock reads it, and it is only checked here.
        apply: |config, value| ClockChoice::named(value.to_str()?).map(|_| config),
    },
    Setting {
        variable: "SIGPROF_MAX_DEPTH",
        flags: &[],
        expected: "a positive whole number",
        apply: |config, value| Some(config.max_depth(positive(value)?)),
    },
    Setting {
        variable: "SIGPROF_MAX_ROWS",
        flags: &[],
        expected: "a positive whole number",
        apply: |config, value| Some(config.max_rows(positive(value)?)),
    },
    Setting {
        variable: "SIGPROF_TRACE_MEMORY",
        flags: &[],
        expected: "a positive whole number of MiB",
        apply: |config, value| Some(config.trace_memory(positive(value)?.checked_mul(1 << 20)?)),
    },
];

impl Config {
    /// The settings of the `SIGPROF_*` variables. Nothing is recorded unless `SIGPROF_MODE` or
    /// `SIGPROF_OUTPUT` is set. An output alone gets the totals.
    ///
    /// # Errors
    ///
    /// If a variable has a value that makes no sense.
    pub fn from_env() -> Result<Self, Error> {
        Self::new().mode(Mode::Off).with_env()
    }

    /// Overrides these settings with the `SIGPROF_*` variables that are set and not empty.
    ///
    /// # Errors
    ///
    /// If a variable has a value that makes no sense.
    pub fn with_env(self) -> Result<Self, Error> {
        SETTINGS.iter().try_fold(self, |config, setting| {
            match env::var_os(setting.variable) {
                Some(value) if !value.is_empty() => setting.read(config, setting.variable, &value),
                _ => Ok(config),
            }
        })
    }

    /// Overrides these settings with `--profile-mode MODE` and `--profile-output FILE`, and takes
    /// those out of `args` so that the program's own parser never sees them.
    ///
    /// VSIPL++'s `--vsip-profile-mode` and `--vsip-profile-output` are aliases. A value may follow
    /// an `=`. Nothing after `--` is touched.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let mut args = ["radar", "--vsip-profile-mode=accum", "scene.dat"].map(Into::into).to_vec();
    /// let config = sigprof::Config::from_env()?.with_args(&mut args)?;
    /// assert!(config.is_on());
    /// assert_eq!(args, ["radar", "scene.dat"]);
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a value is missing or makes no sense.
    pub fn with_args(mut self, args: &mut Vec<OsString>) -> Result<Self, Error> {
        let mut at = 0;
        while let Some(arg) = args.get(at).filter(|arg| *arg != "--") {
            let (flag, attached) = split_once(arg, b'=').unzip();
            let flag = flag.unwrap_or(arg).to_str().unwrap_or_default();
            let Some(setting) = SETTINGS
                .iter()
                .find(|setting| setting.flags.contains(&flag))
            else {
                at += 1;
                continue;
            };
            let following = args
                .get(at + 1)
                .filter(|next| !next.as_encoded_bytes().starts_with(b"--"));
            let value = attached.or(following.map(OsString::as_os_str));
            self = setting.read(self, flag, value.unwrap_or_default())?;
            let taken = if attached.is_some() { 1 } else { 2 };
            args.drain(at..at + taken);
        }
        Ok(self)
    }
}

impl Setting {
    fn read(&self, config: Config, source: &str, value: &OsStr) -> Result<Config, Error> {
        (self.apply)(config, value)
            .ok_or_else(|| Error::setting(source, &value.to_string_lossy(), self.expected))
    }
}

fn mode(name: &str) -> Option<Mode> {
    match name {
        "accum" | "accumulate" => Some(Mode::Accumulate),
        "trace" => Some(Mode::Trace),
        "log" => Some(Mode::Log),
        "off" => Some(Mode::Off),
        _ => None,
    }
}

fn some_of<T: Copy>(named: &[(&str, T)], list: &OsStr) -> Option<Vec<T>> {
    let find = |name: &str| Some(named.iter().find(|(known, _)| *known == name.trim())?.1);
    list.to_str()?.split(',').map(find).collect()
}

fn positive(value: &OsStr) -> Option<usize> {
    value.to_str()?.parse().ok().filter(|&number| number > 0)
}
