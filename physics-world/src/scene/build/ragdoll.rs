//! `[[ragdoll]]`, and the action that poses one.

use physics_scene::internal::{Place, brief, hint};
use physics_scene::{self as described, BoneJoint, BonePose, RagdollChange, Repeat, limits};

use super::action::{Deed, Subject};
use super::body::count_copies;
use super::shape::Shapes;
use super::{Given, Materials};
use crate::scene::{Result, Simulation};
use crate::{Bone, Muscles, Ragdoll, Rotation, Skeleton, World};

/// Each bone's body and joint are named as in `guard.head`.
pub fn add(
    own: &described::Ragdoll,
    at: &Place,
    materials: &Materials,
    shapes: &mut Shapes,
    simulation: &mut Simulation,
) -> Result<()> {
    let name = simulation.parts.ragdoll_names.choose(&own.name, at)?;
    let material = own.material.as_ref().map(|name| materials.find(at, "material", name)).transpose()?;
    let skeleton = skeleton(&own.skeleton, at, shapes)?
        .given(material.map(described::Material::surface), Skeleton::material)
        .rotated(own.rotation)
        .velocity(own.velocity)
        .layers(own.layers.0)
        .mask(own.mask.0);
    count_copies(
        &own.repeats,
        at,
        limits::BODIES.saturating_sub(simulation.world.body_count()) / skeleton.bone_count(),
    )?;
    for (name, offset) in Repeat::copies(&own.repeats, &name) {
        let ragdoll = at.accept(simulation.world.add_ragdoll(&skeleton.clone().at(own.position + offset)))?;
        simulation.parts.ragdoll_names.insert(at, name.clone(), simulation.parts.ragdolls.len())?;
        for ((bone, body), joint) in ragdoll.names().zip(ragdoll.bodies()).zip(ragdoll.joints()) {
            simulation.bodies.insert(at, format!("{name}.{bone}"), body)?;
            joint.map(|joint| simulation.joints.insert(at, format!("{name}.{bone}"), joint)).transpose()?;
        }
        at.accept(pose(&ragdoll, own.muscles, own.pose.as_deref(), own.at_once, at)?.carry_out(&mut simulation.world))?;
        simulation.parts.ragdolls.push(ragdoll);
    }
    Ok(())
}

fn skeleton(own: &described::Skeleton, at: &Place, shapes: &mut Shapes) -> Result<Skeleton> {
    match own {
        described::Skeleton::Bones { bones } => Ok(Skeleton::new(
            at.each("bone", bones).map(|(own, at)| bone(own, &at, shapes)).collect::<Result<Vec<_>>>()?,
        )),
        described::Skeleton::Humanoid { height: ..=0.0, .. } => Err(at.invalid("height", "above zero")),
        described::Skeleton::Humanoid { mass: ..=0.0, .. } => Err(at.invalid("mass", "above zero")),
        &described::Skeleton::Humanoid { height, mass } => Ok(Skeleton::humanoid(height, mass)),
        _ => Err(at.unsupported()),
    }
}

fn bone(own: &described::Bone, at: &Place, shapes: &mut Shapes) -> Result<Bone> {
    let bone = Bone::new(&own.name, own.from, own.to, own.radius)
        .given(own.parent.as_deref(), Bone::parent)
        .given(own.shape.as_ref().map(|shape| shapes.build(shape, at)).transpose()?, Bone::shape)
        .given(own.anchor, Bone::anchor)
        .given(own.mass, Bone::mass)
        .given(own.friction, Bone::friction);
    match own.joint {
        BoneJoint::Hinge { axis, limits: [low, high] } => Ok(bone.hinge(axis, low..=high)),
        BoneJoint::Ball { swing_limit, twist_limits, cone_axis } => {
            let [low, high] = twist_limits.unwrap_or(Bone::TWIST);
            Ok(bone.ball(swing_limit.unwrap_or(Bone::SWING), low..=high).given(cone_axis, Bone::cone_axis))
        }
        _ => Err(at.unsupported()),
    }
}

/// What the keys `muscles`, `pose` and `at_once` do to a ragdoll.
fn pose(
    ragdoll: &Ragdoll,
    muscles: Option<described::Muscles>,
    pose: Option<&[BonePose]>,
    at_once: bool,
    at: &Place,
) -> Result<Deed> {
    let build = |own: described::Muscles| Muscles::from(own.spring).given(own.max_torque, Muscles::max_torque);
    let (muscles, count, ragdoll) = (muscles.map(build), ragdoll.names().len(), ragdoll.clone());
    let Some(pose) = pose else {
        let hold = move |world: &mut World| match muscles {
            Some(muscles) => ragdoll.hold(world, muscles),
            None => ragdoll.relax(world),
        };
        return Ok(Deed::new(Subject::Part, hold));
    };
    let (mut rotations, mut each) = (vec![Rotation::identity(); count], vec![muscles; count]);
    for (own, at) in at.each("pose", pose) {
        let unknown =
            || format!("the ragdoll has no bone \"{}\"{}", brief(&own.bone), hint(&own.bone, ragdoll.names()));
        let place = ragdoll.bone(&own.bone).ok_or_else(|| at.error("bone", unknown()))?;
        (rotations[place], each[place]) = (own.rotation, own.muscles.map(build).or(muscles));
    }
    if !at_once && each.iter().all(Option::is_none) {
        return Err(at.missing("muscles", "a table with stiffness and damping, to pull toward the pose"));
    }
    Ok(Deed::new(Subject::Part, move |world| {
        ragdoll.follow_each(world, &rotations, |name| each[ragdoll.bone(name)?])?;
        if at_once { ragdoll.set_pose(world, &rotations) } else { Ok(()) }
    }))
}

pub fn change(change: &RagdollChange, at: &Place, simulation: &Simulation) -> Result<Deed> {
    let place = simulation.parts.ragdoll_names.find(at, "ragdoll", &change.ragdoll)?;
    pose(&simulation.parts.ragdolls[place], change.muscles, change.pose.as_deref(), change.at_once, at)
}
