//! Where the action of a scene is, so that a replay's camera can start there.

use physics_world::nalgebra::Vector3;
use physics_world::prelude::*;

use crate::record::Recording;
use crate::record::cast::{Cast, Part};

pub struct Framing {
    pub centre: Point,
    /// Half the size of the box that holds the action, in m.
    pub extent: Vector3<f64>,
    /// The radius of a typical moving body, in m.
    pub grain: f64,
}

impl Framing {
    /// Frames the run that strays least, so that one that flies apart does not shrink the others to dots.
    pub fn of(cast: &Cast, recordings: &[&Recording]) -> Self {
        let moving: Vec<&Part> =
            cast.parts.iter().filter(|part| part.kind == BodyKind::Dynamic && part.radius.is_finite()).collect();
        let longest = recordings.iter().map(|recording| recording.frames.len()).max().unwrap_or(0);
        let whole = recordings.iter().filter(|recording| recording.frames.len() == longest);
        let boxes = whole.filter_map(|recording| bounds(&moving, recording));
        let smallest = boxes.min_by(|a, b| (a.1 - a.0).norm().total_cmp(&(b.1 - b.0).norm()));
        let (mut low, mut high) = smallest.unwrap_or((Point::from([-1.0; 3]), Point::from([1.0; 3])));
        // Scenery that is near and no larger than the action belongs to it.
        let (middle, size) = (low + (high - low) / 2.0, (high - low).norm());
        for Part { bounds, .. } in cast.parts.iter().filter(|part| part.kind != BodyKind::Dynamic) {
            if (bounds.0 - middle).norm().max((bounds.1 - middle).norm()) < size {
                (low, high) = (low.inf(&bounds.0), high.sup(&bounds.1));
            }
        }
        let mut radii: Vec<f32> = moving.iter().map(|part| part.radius).collect();
        radii.sort_by(f32::total_cmp);
        let extent = ((high - low) / 2.0).add_scalar(1e-4 + 0.03 * size);
        let grain = radii.get(radii.len() / 2).map_or(extent.norm() / 10.0, |&radius| radius.into());
        Self { centre: low + (high - low) / 2.0, extent, grain }
    }
}

/// Holds the start, and all but the few strays of the rest.
fn bounds(moving: &[&Part], recording: &Recording) -> Option<(Point, Point)> {
    let (mut corners, mut at_start) = (Vec::new(), None);
    for frame in recording.sample(recording.frames.len() / 40) {
        for part in moving {
            let Some(state) = frame.bodies[part.body] else { continue };
            let (centre, reach) = (state.pose().then(&part.pose).position, Vector3::repeat(f64::from(part.radius)));
            corners.extend([centre - reach, centre + reach]);
        }
        corners.extend(frame.soft.iter().flat_map(|soft| &soft.positions));
        at_start.get_or_insert(corners.len());
    }
    let at_start = corners[..at_start?].iter().map(|&corner| (corner, corner));
    let (mut low, mut high) = at_start.reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1)))?;
    let strays = corners.len() / 100;
    for axis in 0..3 {
        corners.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        low[axis] = low[axis].min(corners[strays][axis]);
        high[axis] = high[axis].max(corners[corners.len() - 1 - strays][axis]);
    }
    Some((low, high))
}
