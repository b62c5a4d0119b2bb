//! The mass of each of a robot's bodies. A model's link may have none, but a body that moves must.

use physics_core::nalgebra::Matrix3;

use super::RobotState;
use super::rig::Mount;
use crate::MassProperties;

/// A body with no mass of its own gets this share of that of the next one that has.
const TOKEN: f64 = 1e-3;
/// No moment of inertia is less than this share of the body's greatest.
const LEAST_MOMENT: f64 = 1e-5;
/// Nor than this share of its mass times the square of its longest lever to a joint. Files give such links a token inertia,
/// which `f32` would lose beside the lever's.
const LEAST_BESIDE_LEVER: f64 = 2.5e-5;
/// A body whose radius of gyration is under the first of these many m is meant as a point mass, and gets the second.
const SPECK: f64 = 1e-5;
const POINT: f64 = 0.005;

/// By segment. `solid` gives the mass of a geom that is filled with water, for the bodies whose links have none.
pub(super) fn of_segments(robot: &RobotState, solid: impl Fn(usize) -> Option<MassProperties>) -> Vec<MassProperties> {
    let RobotState { model, rig, masses, .. } = robot;
    let mut own = vec![MassProperties::default(); rig.segments.len()];
    for ((link, &mass), (segment, frame)) in model.links.iter().zip(masses).zip(&rig.hosts) {
        own[*segment] = [own[*segment], link.mass_properties(frame).with_mass(mass)].into_iter().sum();
    }
    for (segment, own) in own.iter_mut().enumerate().filter(|&(segment, _)| rig.moves(segment)) {
        if own.mass() == 0.0 {
            let geoms = (0..model.geoms.len()).filter(|&geom| rig.hosts[model.geoms[geom].link].0 == segment);
            *own = geoms.filter_map(&solid).sum();
        }
        let moments = own.principal().0.cast::<f64>();
        let is_point = moments.max() < own.mass() * SPECK * SPECK;
        let least = if is_point { own.mass() * POINT * POINT } else { LEAST_MOMENT * moments.max() };
        let below = rig
            .segments
            .iter()
            .skip(1)
            .filter(|it| it.parent == segment && it.mount != Mount::Free)
            .map(|it| it.frames[0]);
        let above = Some(&rig.segments[segment]).filter(|it| it.mount != Mount::Free).map(|it| it.frames[1]);
        let levers = below.chain(above).map(|frame| (frame.translation.vector - own.centre()).norm_squared());
        let least = levers.fold(least, |least, lever| least.max(LEAST_BESIDE_LEVER * own.mass() * lever));
        if moments.min() < least {
            *own = MassProperties::new(own.mass(), own.centre(), own.inertia() + Matrix3::identity() * least);
        }
    }

    // The nearest body below that has a mass, or else the nearest above.
    let mut nearest = Vec::from_iter(
        own.iter().enumerate().map(|(index, own)| Some(*own).filter(|own| rig.moves(index) && own.mass() > 0.0)),
    );
    for (index, segment) in rig.segments.iter().enumerate().rev() {
        nearest[segment.parent] = nearest[segment.parent].or(nearest[index]);
    }
    for (index, segment) in rig.segments.iter().enumerate() {
        nearest[index] = nearest[index].or(nearest[segment.parent]);
        if own[index].mass() == 0.0 {
            let (mass, moment) = nearest[index].map_or((1.0, 1e-3), |near| (near.mass(), near.inertia().trace() / 3.0));
            own[index] = MassProperties::new(
                TOKEN * mass,
                segment.frames[1].translation.vector,
                Matrix3::identity() * (TOKEN * moment),
            );
        }
    }
    own
}
