//! Holds the terminal, and does what the keys ask.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{mem, thread};

use anyhow::{Context, Result};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};

use super::outline::Outline;
use super::scene::{RowKey, Scene};
use super::screen;

/// How long a new scene or a signal can go unnoticed.
const KEY_WAIT: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Viewer {
    pub scene: Scene,
    pub outline: Outline,
    pub is_paused: bool,
    pub is_typing: bool,
    /// The cursor stays on its row when the order changes.
    selected: Option<RowKey>,
    /// The position of the first row on the screen, and how many fit.
    pub scroll: usize,
    pub page: usize,
    has_quit: bool,
}

pub fn run(scenes: &Receiver<Result<Scene>>) -> Result<()> {
    // These would end the process with the terminal still raw.
    let is_signalled = Arc::new(AtomicBool::new(false));
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, is_signalled.clone())?;
    }
    let mut terminal = ratatui::try_init().context("cannot take over the terminal")?;
    let shown = Viewer::default().show(&mut terminal, scenes, &is_signalled);
    if has_terminal() {
        ratatui::restore();
        return shown;
    }
    // It would complain, with nobody left to hear.
    mem::forget(terminal);
    Ok(())
}

/// False once the window has been closed, or the connection lost.
fn has_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Reads on a thread of its own, since crossterm never returns from a terminal that is gone.
fn events() -> Receiver<io::Result<Event>> {
    let (sender, events) = mpsc::sync_channel(0);
    thread::spawn(move || while sender.send(event::read()).is_ok() {});
    events
}

impl Viewer {
    fn show(
        mut self,
        terminal: &mut DefaultTerminal,
        scenes: &Receiver<Result<Scene>>,
        is_signalled: &AtomicBool,
    ) -> Result<()> {
        let (mut next, mut is_stale) = (None, false);
        let events = events();
        while !self.has_quit && !is_signalled.load(Ordering::Relaxed) && has_terminal() {
            next = scenes.try_iter().last().transpose()?.or(next);
            if let Some(scene) = next.take_if(|_| !self.is_paused) {
                (self.scene, is_stale) = (scene, true);
            }
            if mem::take(&mut is_stale) {
                terminal.draw(|frame| screen::draw(&mut self, frame))?;
            }
            if let Ok(event) = events.recv_timeout(KEY_WAIT) {
                is_stale = true;
                if let Event::Key(key) = event?
                    && !key.is_release()
                {
                    self.press(key);
                }
            }
        }
        Ok(())
    }

    /// The position of the cursor among `items`.
    pub fn cursor(&self, items: &[usize]) -> usize {
        let is_selected = |&at: &usize| Some(self.scene.rows[at].key) == self.selected;
        items.iter().position(is_selected).unwrap_or(0)
    }

    fn press(&mut self, key: KeyEvent) {
        let page = self.page.max(1) as isize;
        match key.code {
            KeyCode::Char(c) if key.modifiers == KeyModifiers::CONTROL => self.has_quit = c == 'c',
            KeyCode::Char(c) if self.is_typing => self.outline.search.push(c),
            KeyCode::Backspace if self.is_typing => drop(self.outline.search.pop()),
            KeyCode::Enter if self.is_typing => self.is_typing = false,
            KeyCode::Esc => (self.outline.search, self.is_typing) = Default::default(),
            KeyCode::Char('/') => self.is_typing = true,
            KeyCode::Char('q') => self.has_quit = true,
            KeyCode::Char('p' | ' ') => self.is_paused = !self.is_paused,
            KeyCode::Char('s') => self.outline.next_order(),
            KeyCode::Up | KeyCode::Char('k') => self.move_cursor(-1),
            KeyCode::Down | KeyCode::Char('j') => self.move_cursor(1),
            KeyCode::PageUp => self.move_cursor(-page),
            KeyCode::PageDown => self.move_cursor(page),
            KeyCode::Home => self.move_cursor(isize::MIN),
            KeyCode::End => self.move_cursor(isize::MAX),
            KeyCode::Left | KeyCode::Char('h') => self.fold(|_| true),
            KeyCode::Right | KeyCode::Char('l') => self.fold(|_| false),
            KeyCode::Enter => self.fold(|is_folded| !is_folded),
            _ => {}
        }
    }

    fn move_cursor(&mut self, by: isize) {
        let items = self.outline.table(&self.scene).items;
        let to = self.cursor(&items).saturating_add_signed(by);
        self.selected = (items.get(to).or(items.last())).map(|&at| self.scene.rows[at].key);
    }

    /// `becomes_folded` gets whether the row under the cursor is folded now.
    fn fold(&mut self, becomes_folded: fn(bool) -> bool) {
        self.move_cursor(0);
        if let Some(key) = self.selected
            && becomes_folded(self.outline.folded.remove(&key))
        {
            self.outline.folded.insert(key);
        }
    }
}
