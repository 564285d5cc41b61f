//! Keeps every call's duration, for exact percentiles by the rules of `llvm-xray account`.

use foldhash::HashMap;

use super::{Account, FRACTIONS};
use crate::calls::{ActiveCalls, By, Call, CallKind, Ending, LabelId, Listener, Mark, Names};

/// Which calls of a recursion count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recursive {
    /// The outermost call too, as `llvm-xray` 19 counts.
    All,
    /// Only the calls inside it.
    Inner,
}

#[derive(Debug, Default)]
pub struct DurationLists {
    pub(super) by: By,
    /// For each run that has ended.
    pub(super) run_has_calls: Vec<bool>,
    has_calls: bool,
    recursive: Option<Recursive>,
    ticks_per_second: f64,
    ids: HashMap<LabelId, Mark>,
    /// By name, the label last seen and its function, so that the usual call costs no hashing.
    latest: Vec<Option<(LabelId, Mark)>>,
    functions: Vec<Function>,
    active: ActiveCalls,
}

#[derive(Debug, Default)]
struct Function {
    label: LabelId,
    seconds: Vec<f64>,
    /// Summed exactly while the clock rate stays the same.
    ticks: u128,
    earlier_seconds: f64,
    has_work: bool,
}

impl DurationLists {
    pub fn new(by: By, recursive: Option<Recursive>) -> Self {
        Self {
            by,
            recursive,
            ticks_per_second: 1.0,
            ..Self::default()
        }
    }

    /// Each with the seconds of its calls.
    pub(super) fn into_accounts(
        mut self,
        names: &Names,
    ) -> impl Iterator<Item = (Account, Vec<f64>)> {
        self.settle_sums();
        self.functions.into_iter().map(|mut function| {
            let account = Account {
                label: names.label(function.label),
                ..function.account().unwrap_or_default()
            };
            (account, function.seconds)
        })
    }

    #[inline]
    fn function(&mut self, call: &Call) -> Mark {
        let label = self.by.label(call);
        match self.latest.get(label.name.index()) {
            Some(&Some((latest, function))) if latest == label => function,
            _ => self.look_up(label),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, label: LabelId) -> Mark {
        let function = *self.ids.entry(label).or_insert_with(|| {
            self.functions.push(Function {
                label,
                ..Function::default()
            });
            self.functions.len() - 1
        });
        let name = label.name.index();
        self.latest.resize(self.latest.len().max(name + 1), None);
        self.latest[name] = Some((label, function));
        function
    }

    fn settle_sums(&mut self) {
        for function in &mut self.functions {
            let ticks = std::mem::take(&mut function.ticks);
            function.earlier_seconds += ticks as f64 / self.ticks_per_second;
        }
    }
}

impl Function {
    fn account(&mut self) -> Option<Account> {
        let count = self.seconds.len();
        let mut rest = self.seconds.as_mut_slice();
        let last = count.checked_sub(1)?;
        let min = rest.iter().copied().fold(f64::INFINITY, f64::min);
        // Each selection leaves the greater durations after it, so the next looks only at those.
        let mut skipped = 0;
        let mut select = |rank: usize| {
            rest.select_nth_unstable_by_key(rank - skipped, |seconds| seconds.to_bits());
            rest = &mut std::mem::take(&mut rest)[rank - skipped..];
            skipped = rank;
            rest[0]
        };
        let [median, p90, p99, p999] = FRACTIONS.map(|it| select((count as f64 * it) as usize));
        Some(Account {
            count: count as u64,
            min,
            median,
            p90,
            p99,
            p999,
            max: select(last),
            sum: self.earlier_seconds,
            is_wait: !self.has_work,
            ..Account::default()
        })
    }
}

impl Listener for DurationLists {
    fn begin_run(&mut self, ticks_per_second: u64) {
        if self.ticks_per_second != ticks_per_second as f64 {
            self.settle_sums();
            self.ticks_per_second = ticks_per_second as f64;
        }
    }

    fn end_run(&mut self) {
        self.run_has_calls.push(std::mem::take(&mut self.has_calls));
    }

    fn enter(&mut self, call: &Call, _at: u64) -> Mark {
        self.has_calls = true;
        // A detail may come only with the exit, so recursion is then that of the name.
        let function = match self.by {
            By::Detail => call.label.name.index(),
            _ => self.function(call),
        };
        if self.recursive.is_some() {
            self.active.enter(call.thread, function);
        }
        function
    }

    fn call(&mut self, call: &Call, mark: Mark) {
        if matches!(call.ending, Ending::Instant | Ending::Abandoned) {
            return;
        }
        let function = if self.by == By::Detail {
            self.function(call)
        } else {
            mark
        };
        if call.ending == Ending::Open {
            return;
        }
        if let Some(recursive) = self.recursive {
            let activity = self.active.peek(call.thread, mark);
            let counts = match recursive {
                Recursive::All => activity.reentered,
                Recursive::Inner => activity.open > 1,
            };
            if !counts {
                return;
            }
        }
        let function = &mut self.functions[function];
        function.has_work |= call.kind != CallKind::Wait;
        function.ticks += u128::from(call.ticks());
        (function.seconds).push(call.ticks() as f64 / self.ticks_per_second);
    }

    fn leave(&mut self, call: &Call, _at: u64, function: Mark) {
        if self.recursive.is_some() {
            self.active.leave(call.thread, function);
        }
    }
}
