//! `[[ragdoll]]`, and the action that poses one.

use physics_core::{Point, Rotation, Vector};

use super::error::{Result, brief, hint};
use super::material::Materials;
use super::repeat::Repeat;
use super::table::Table;
use super::value::Bits;
use super::{Simulation, limits};
use crate::{Bone, Muscles, Ragdoll, Skeleton, World};

/// Each bone's body and joint are named as in `guard.head`.
pub(super) fn add(table: &Table, materials: &Materials, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.parts.ragdoll_names.read(table)?;
    let (skeleton, position) = (read(table, materials)?, table.get::<Point>("position")?.unwrap_or_default());
    let room = limits::BODIES.saturating_sub(simulation.world.body_count()) / skeleton.bone_count();
    let (repeat, effort) = (Repeat::read(table, room)?, Effort::read(table)?);
    table.finish()?;
    for (name, offset) in repeat.copies(&name) {
        let ragdoll = table.accept(simulation.world.add_ragdoll(&skeleton.clone().at(position + offset)))?;
        simulation.parts.ragdoll_names.insert(table, name.clone(), simulation.parts.ragdolls.len())?;
        for ((bone, body), joint) in ragdoll.names().zip(ragdoll.bodies()).zip(ragdoll.joints()) {
            simulation.bodies.insert(table, format!("{name}.{bone}"), body)?;
            joint.map(|joint| simulation.joints.insert(table, format!("{name}.{bone}"), joint)).transpose()?;
        }
        table.accept(effort.of(table, &ragdoll)?.carry_out(&mut simulation.world))?;
        simulation.parts.ragdolls.push(ragdoll);
    }
    Ok(())
}

fn read(table: &Table, materials: &Materials) -> Result<Skeleton> {
    let bones = table.tables("bone")?.iter().map(read_bone).collect::<Result<Vec<_>>>()?;
    let mut skeleton = if bones.is_empty() {
        let positive = |key, default| match table.get::<f32>(key)? {
            Some(..=0.0) => Err(table.invalid(key, "above zero")),
            value => Ok(value.unwrap_or(default)),
        };
        Skeleton::humanoid(positive("height", 1.8)?, positive("mass", 70.0)?)
    } else {
        Skeleton::new(bones)
    };
    if let Some(name) = table.get("material")? {
        skeleton = skeleton.material(materials.find(table, "material", name)?.surface);
    }
    skeleton = skeleton.rotated(table.rotation("rotation")?.unwrap_or_default());
    skeleton = table.apply::<_, Vector>(skeleton, "velocity", Skeleton::velocity)?;
    skeleton = table.apply(skeleton, "layers", |skeleton, Bits(layers)| skeleton.layers(layers))?;
    table.apply(skeleton, "mask", |skeleton, Bits(mask)| skeleton.mask(mask))
}

fn read_bone(table: &Table) -> Result<Bone> {
    let [from, to] = [table.need::<Vector>("from")?, table.need("to")?];
    let mut bone = Bone::new(table.need("name")?, from, to, table.need("radius")?);
    bone = table.apply(bone, "parent", Bone::parent)?;
    bone = table.apply::<_, Vector>(bone, "anchor", Bone::anchor)?;
    bone = table.apply(bone, "mass", Bone::mass)?;
    bone = table.apply(bone, "friction", Bone::friction)?;
    if let Some(axis) = table.get::<Vector>("hinge")? {
        let [low, high] = table.need::<[f32; 2]>("limits")?;
        bone = bone.hinge(axis, low..=high);
    } else {
        let [low, high] = table.get("twist_limits")?.unwrap_or(Bone::TWIST);
        bone = bone.ball(table.get("swing_limit")?.unwrap_or(Bone::SWING), low..=high);
        bone = table.apply::<_, Vector>(bone, "cone_axis", Bone::cone_axis)?;
    }
    table.finish().map(|()| bone)
}

/// The keys `muscles` and `pose`.
struct Effort<'a> {
    muscles: Option<Muscles>,
    pose: Vec<(Table<'a>, &'a str, Rotation)>,
}

impl<'a> Effort<'a> {
    fn read(table: &Table<'a>) -> Result<Self> {
        let muscles = |table: Table| {
            let spring = table.softness()?.ok_or_else(|| table.missing("stiffness", "a number"))?;
            let muscles = table.apply(Muscles::from(spring), "max_torque", Muscles::max_torque)?;
            table.finish().map(|()| muscles)
        };
        let turn = |table: Table<'a>| {
            let (bone, rotation) = (table.need("bone")?, table.rotation("rotation")?.unwrap_or_default());
            table.finish().map(|()| (table, bone, rotation))
        };
        let effort = Self {
            muscles: table.table("muscles")?.map(muscles).transpose()?,
            pose: table.tables("pose")?.into_iter().map(turn).collect::<Result<_>>()?,
        };
        if table.has("pose") && effort.muscles.is_none() {
            return Err(table.missing("muscles", "a table with stiffness and damping, to pull toward the pose"));
        }
        Ok(effort)
    }

    fn of(&self, table: &Table, ragdoll: &Ragdoll) -> Result<Change> {
        let mut pose = vec![Rotation::identity(); ragdoll.names().len()];
        for (entry, bone, rotation) in &self.pose {
            let unknown = || format!("the ragdoll has no bone \"{}\"{}", brief(bone), hint(bone, ragdoll.names()));
            pose[ragdoll.bone(bone).ok_or_else(|| entry.error("bone", unknown()))?] = *rotation;
        }
        Ok(Change { ragdoll: ragdoll.clone(), muscles: self.muscles, pose: table.has("pose").then_some(pose) })
    }
}

/// What a `set` does to a ragdoll.
#[derive(Clone, Debug)]
pub(super) struct Change {
    ragdoll: Ragdoll,
    muscles: Option<Muscles>,
    pose: Option<Vec<Rotation>>,
}

impl Change {
    pub fn read(table: &Table, simulation: &Simulation) -> Result<Self> {
        let place = simulation.parts.ragdoll_names.need(table, "ragdoll")?;
        Effort::read(table)?.of(table, &simulation.parts.ragdolls[place])
    }

    pub fn carry_out(&self, world: &mut World) -> physics_core::Result<()> {
        match (self.muscles, &self.pose) {
            (Some(muscles), Some(pose)) => self.ragdoll.follow(world, pose, muscles),
            (Some(muscles), None) => self.ragdoll.hold(world, muscles),
            (None, _) => self.ragdoll.relax(world),
        }
    }
}
