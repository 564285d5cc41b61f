//! Tells a change from the scatter of repeated runs.

/// One figure from each run of one side, in ascending order.
pub struct Sample(Vec<f64>);

impl Sample {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    /// 0 if there are no values.
    pub fn median(&self) -> f64 {
        match self.0.len() {
            0 => 0.0,
            len => self.0[(len - 1) / 2].midpoint(self.0[len / 2]),
        }
    }

    /// How far the values reach below and above their median.
    fn reach(&self) -> Option<(f64, f64)> {
        let [least, .., most] = self.0[..] else {
            return None;
        };
        Some((self.median() - least, most - self.median()))
    }
}

/// How far apart the medians must be to count. It is unknown with one run on each side.
pub fn margin(old: &Sample, new: &Sample) -> Option<f64> {
    let (lower, upper) = if old.median() <= new.median() {
        (old, new)
    } else {
        (new, old)
    };
    let (_, up) = lower.reach().or(upper.reach())?;
    let (down, _) = upper.reach().or(lower.reach())?;
    Some(up + down)
}
