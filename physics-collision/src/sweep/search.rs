//! The earliest meeting among all the pieces of two shapes.

use super::{Approach, Path, TOUCHING};
use crate::Shape;
use crate::geometry::{SearchVolume, Separation, Solid, V, local_bounds, visit_parts, whole};

/// In the frame of `b`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    pub time: f64,
    pub separation: Separation,
    pub parts: [u32; 2],
}

/// Which pieces count as met. Each that does is met where it first comes within the gap.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// All that come within the gap.
    Touch,
    /// Those that get this much closer than the gap, and than they start.
    Graze(f64),
    /// Those whose signed distance gets down to this. One that starts within the gap is met only then.
    Sink(f64),
}

#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub gap: f64,
    pub tolerance: f64,
    pub rule: Rule,
    /// The time at which the path ends.
    pub end: f64,
}

impl Search {
    /// The first meeting up to the time `until`.
    pub fn first(&self, a: &Shape, b: &Shape, path: &Path, mut until: f64) -> Option<Meeting> {
        let mut first = None;
        let margin = self.gap.max(0.0) + self.tolerance;
        visit_pairs(a, b, path, margin, self.tolerance, &mut until, &mut |approach, parts, until| {
            let Some((time, separation)) = self.meet(approach, *until) else { return };
            let is_better = |first: Meeting| (time, separation.distance) < (first.time, first.separation.distance);
            if first.is_none_or(is_better) {
                (first, *until) = (Some(Meeting { time, separation, parts }), time);
            }
        });
        first
    }

    fn meet(&self, approach: &Approach, until: f64) -> Option<(f64, Separation)> {
        match self.rule {
            Rule::Touch => approach.first_within(self.gap, 0.0, until),
            Rule::Graze(depth) => {
                let (time, touch) = approach.first_within(self.gap, 0.0, until)?;
                approach.first_within(touch.distance.min(self.gap) - depth, time, self.end).map(|_| (time, touch))
            }
            Rule::Sink(level) => {
                let sunk = approach.first_within(level, 0.0, self.end)?;
                let starts_touching = approach.start_within(self.gap + TOUCHING * self.tolerance).is_some();
                let touch = if starts_touching { None } else { approach.first_within(self.gap, 0.0, sunk.0) };
                Some(touch.unwrap_or(sunk)).filter(|&(time, _)| time <= until)
            }
        }
    }
}

/// Visits the pairs of pieces that may come within `margin` by the time `until`, which a visit can lower.
pub(crate) fn visit_pairs(
    a: &Shape,
    b: &Shape,
    path: &Path,
    margin: f64,
    tolerance: f64,
    until: &mut f64,
    visit: &mut impl FnMut(&Approach, [u32; 2], &mut f64),
) {
    let whole_b = whole(b);
    let mut against_b = |part_a: u32, a: &Solid, until: &mut f64| {
        let (arm, start) = (a.core_radius_about(path.centre_a), &a.within(&path.at(0.0)));
        let mut pair = |part_b: u32, b: &Solid, until: &mut f64| {
            visit(&Approach { path, a, start, b, arm, tolerance }, [part_a, part_b], until);
        };
        match &whole_b {
            Some(b) => pair(0, b, until),
            None => visit_parts(b, &path.corridor(start.bounds(), arm, a.convex_radius, margin), until, &mut pair),
        }
    };
    if let Some(a) = whole(a) {
        return against_b(0, &a, until);
    }
    let region = if b.is_plane() {
        SearchVolume::cast(V::zeros(), V::repeat(1e30), V::zeros())
    } else {
        let (back, around_b) = (path.reversed(), local_bounds(b));
        back.corridor(around_b.within(&back.at(0.0)).bounds(), around_b.core_radius_about(back.centre_a), 0.0, margin)
    };
    visit_parts(a, &region, until, &mut against_b);
}
