//! Starts a command so that it is recorded.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::Result;

use crate::run::parts::{Kind, Parts};

const SHELL: [&str; 2] = if cfg!(windows) {
    ["cmd", "/C"]
} else {
    ["sh", "-c"]
};

/// One run of a command. All that it prints goes to `log`.
pub struct Launch<'a> {
    pub command: &'a str,
    pub is_traced: bool,
    /// It is empty, and gets the profiles.
    pub folder: &'a Path,
    pub log: &'a File,
}

impl Launch<'_> {
    /// Leaves a profile for each rank or child that starts a session.
    pub fn with_own_sessions(&self) -> Result<ExitStatus> {
        // In the name of an output, `%` begins a placeholder.
        let output = self.output().to_string_lossy().replace('%', "%%");
        let mode = if self.is_traced { "trace" } else { "accum" };
        let variables = [("SIGPROF_MODE", mode), ("SIGPROF_OUTPUT", &output)];
        Ok(self.shell()?.envs(variables).status()?)
    }

    /// Leaves what `sigprof run` would, unless that has no rows.
    pub fn with_wrappers(&self) -> Result<ExitStatus> {
        let kind = if self.is_traced {
            Kind::Trace
        } else {
            Kind::Totals
        };
        let (mut parts, mut shell) = (Parts::new(self.folder, kind)?, self.shell()?);
        parts.prepare(&mut shell)?;
        let status = shell.status()?;
        match parts.profile()?.filter(|it| it.rows().len() > 0) {
            None => {}
            Some(profile) if !self.is_traced => profile.save(self.output())?,
            Some(_) => parts.join_traces(&self.output())?,
        }
        Ok(status)
    }

    fn output(&self) -> PathBuf {
        self.folder.join("raw.txt")
    }

    fn shell(&self) -> io::Result<Command> {
        let mut shell = Command::new(SHELL[0]);
        shell
            .args([SHELL[1], self.command])
            .stdin(Stdio::null())
            .stdout(self.log.try_clone()?)
            .stderr(self.log.try_clone()?);
        Ok(shell)
    }
}
