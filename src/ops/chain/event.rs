//! What each step of a chain records for a block.

/// Runs some work inside a scope with these operations and bytes.
type Record = dyn Fn(usize, usize, &mut dyn FnMut()) + Send + Sync;

pub struct StepEvent {
    record: Box<Record>,
    /// The counts for one line.
    pub ops: usize,
    pub bytes: usize,
}

impl StepEvent {
    /// `open` is given the operations and the bytes of a block, and gives a scope's guard.
    pub fn new<G>(
        ops: usize,
        bytes: usize,
        open: impl Fn(usize, usize) -> G + Send + Sync + 'static,
    ) -> Self {
        let record = Box::new(move |ops, bytes, work: &mut dyn FnMut()| {
            let _scope = open(ops, bytes);
            work();
        });
        Self { record, ops, bytes }
    }

    /// Records `work` on so many lines.
    pub fn record(&self, lines: usize, work: &mut dyn FnMut()) {
        (self.record)(lines.saturating_mul(self.ops), lines * self.bytes, work);
    }
}

/// The event of an array of one type, such as [`pad`](crate::event::pad).
pub type ArrayEvent<G> = fn(char, &[usize], usize, usize) -> G;
