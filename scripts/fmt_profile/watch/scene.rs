//! Adds up the files that are followed into all that one refresh shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;
use sigprof_core::Profile;
use sigprof_report::{Inputs, Request, sum};

use super::followed::{Followed, State, seconds};
use super::sentences;

/// How many refreshes a row's history covers.
pub const HISTORY_LENGTH: usize = 12;

/// Stands for a row's path, and so stays the same while rows come and go around it.
pub type RowKey = u64;

#[derive(Default)]
pub struct Scene {
    /// What the program is doing.
    pub title: String,
    /// The last few seconds of all ranks.
    pub profile: Profile,
    /// How long those lasted for one rank.
    pub seconds: f64,
    /// For each row of `profile`.
    pub rows: Vec<SceneRow>,
    pub notes: Vec<String>,
}

pub struct SceneRow {
    pub key: RowKey,
    /// Whether the command line lets it be shown.
    pub is_chosen: bool,
    /// Its share of the time at each refresh, oldest first.
    pub history: Vec<f32>,
}

pub struct Watcher {
    /// Files and folders.
    paths: Vec<PathBuf>,
    /// Chooses the rows.
    request: Request,
    files: BTreeMap<PathBuf, Followed>,
    histories: HashMap<RowKey, Vec<f32>>,
    has_looked: bool,
}

impl Watcher {
    pub fn new(paths: &[PathBuf], request: Request) -> Self {
        Self {
            paths: paths.into(),
            request,
            files: BTreeMap::new(),
            histories: HashMap::new(),
            has_looked: false,
        }
    }

    /// The first scene, and then one whenever something has changed.
    pub fn look(&mut self) -> Result<Option<Scene>> {
        let mut has_changed = !std::mem::replace(&mut self.has_looked, true);
        let mut has_advanced = false;
        let mut before = std::mem::take(&mut self.files);
        for path in self.paths.iter().flat_map(|path| files_of(path)) {
            let file = (self.files.entry(path.clone()))
                .or_insert_with(|| before.remove(&path).unwrap_or_else(Followed::new));
            let is_new = file.look_at(&path);
            has_changed |= is_new && (file.latest().is_some() || self.paths.contains(&path));
            has_advanced |= is_new && matches!(file.state, State::Running | State::Finished);
        }
        has_changed |= before.values().any(|gone| gone.latest().is_some());
        has_changed.then(|| self.scene(has_advanced)).transpose()
    }

    fn scene(&mut self, has_advanced: bool) -> Result<Scene> {
        // A folder may hold other things too.
        let counts = |(path, file): &(&PathBuf, &Followed)| {
            file.latest().is_some() || self.paths.contains(path)
        };
        let files = Vec::from_iter(self.files.iter().filter(counts));
        let mut live = Vec::from_iter(files.iter().map(|(_, file)| *file));
        live.retain(|file| file.latest().is_some());
        // The last seconds of a rank that has stopped are not those of the others.
        if live.iter().any(|file| file.state == State::Running) {
            live.retain(|file| file.state == State::Running);
        }
        let mut notes = sentences::of_files(&files);
        if live.is_empty() {
            let title = sentences::waiting_for(&self.paths);
            return Ok(Scene {
                title,
                notes,
                ..Scene::default()
            });
        }

        let whole = sum(files.iter().filter_map(|(_, file)| file.latest().cloned()));
        let recent = sum(live.iter().filter_map(|file| file.recent()));
        let window = seconds(&recent) / live.len() as f64;
        let title = sentences::title(&live, window);
        notes.extend(sentences::of_threads(&recent));
        notes.extend(sentences::of_gauges(&recent));
        let mut overruns = whole.diagnoses();
        overruns.sort_by_key(|it| Reverse(it.overrun.start));
        notes.extend(sentences::of_overruns(&overruns));
        notes.extend(sentences::of_omissions(&whole));

        if has_advanced {
            let steps = live
                .iter()
                .filter_map(|file| file.step.as_ref().or(file.latest()));
            let (step, _) = self.choose_rows(sum(steps.cloned()))?;
            self.extend_histories(&step);
        }
        let (profile, chosen) = self.choose_rows(recent)?;
        let rows = keys(&profile).into_iter().map(|key| SceneRow {
            key,
            is_chosen: false,
            history: self.histories.get(&key).cloned().unwrap_or_default(),
        });
        let mut rows = Vec::from_iter(rows);
        chosen.into_iter().for_each(|at| rows[at].is_chosen = true);
        Ok(Scene {
            title,
            profile,
            seconds: window,
            rows,
            notes,
        })
    }

    /// What hiding and focus leave of `profile`, and the rows of that which a tree would show.
    fn choose_rows(&self, profile: Profile) -> Result<(Profile, Vec<usize>)> {
        let run_ticks = profile.header.run_ticks;
        let report = self.request.clone().report(profile)?;
        let chosen = report.table()?.items;
        let mut profile = report.into_profile();
        profile.header.run_ticks = run_ticks;
        Ok((profile, chosen))
    }

    fn extend_histories(&mut self, step: &Profile) {
        let mut before = std::mem::take(&mut self.histories);
        let whole = step.whole_ticks().max(1) as f32;
        for (row, key) in step.rows().zip(keys(step)) {
            let mut history = before.remove(&key).unwrap_or_default();
            history.push(row.busy_ticks() as f32 / whole);
            history.drain(..history.len().saturating_sub(HISTORY_LENGTH));
            self.histories.insert(key, history);
        }
    }
}

/// `path` itself, or the files in it if it is a folder, less drafts and what earlier runs left.
fn files_of(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else {
        return vec![path.into()];
    };
    let is_draft = |path: &PathBuf| path.extension().is_some_and(|it| it == "tmp");
    let paths = entries.flatten().map(|entry| entry.path());
    let mut files = Vec::from_iter(paths.filter(|path| !is_draft(path)));
    Inputs::retain_current(&mut files);
    files
}

fn keys(profile: &Profile) -> Vec<RowKey> {
    let mut keys: Vec<RowKey> = Vec::new();
    for row in profile.rows() {
        let mut hasher = DefaultHasher::new();
        (row.parent().map(|parent| keys[parent.index()]), row.label()).hash(&mut hasher);
        keys.push(hasher.finish());
    }
    keys
}
