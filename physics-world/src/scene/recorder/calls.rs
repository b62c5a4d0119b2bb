//! The calls on bodies and characters since the last step, in their order.

use std::collections::BTreeSet;

use physics_scene::{self as described, BodyChange, CharacterChange, Deed, Inertia};

use super::items::Items;
use crate::journal::{Edit, Key};
use crate::scene::export::{self, Materials, Written, body_name};
use crate::{BodyId, BodyRef, CharacterId, Explosion, Point, Vector, World};

#[derive(Clone, Default)]
pub struct Calls {
    list: Vec<Call>,
    /// The bodies whose colliders have changed.
    refitted: BTreeSet<BodyId>,
}

#[derive(Clone)]
enum Call {
    /// Its effect shows in the body's description.
    Lasting(BodyId, Deed),
    /// It holds for the next step alone.
    Fleeting(BodyId, Deed),
    Colliders(BodyId),
    Pair([BodyId; 2], bool),
    Explosion(Explosion),
}

impl Calls {
    pub fn note(&mut self, world: &World, edit: Edit) {
        let given = |vector: Vector| Some(vector).filter(|vector| *vector != Vector::zeros());
        let character = |id: CharacterId, change: &dyn Fn(CharacterChange, Point) -> CharacterChange| {
            let own = world.character(id).ok()?;
            Some(Call::Lasting(own.body(), change(CharacterChange::new(body_name(own.body())), own.position()).into()))
        };
        let call = match edit {
            Edit::Body(id, key) => world.body(id).ok().map(|body| Call::Lasting(id, change(&body, key).into())),
            Edit::Impulses(id, [linear, angular]) => {
                self.list.extend(given(linear).map(|impulse| Call::Lasting(id, Deed::impulse(body_name(id), impulse))));
                given(angular).map(|impulse| Call::Lasting(id, Deed::AngularImpulse { body: body_name(id), impulse }))
            }
            Edit::Load(id, load) => {
                let [force, torque] = load.map(given);
                force.or(torque).map(|_| Call::Fleeting(id, Deed::Push { body: body_name(id), force, torque }))
            }
            Edit::Target(id, pose) => Some(Call::Fleeting(id, BodyChange::new(body_name(id)).target(pose).into())),
            Edit::Colliders(id) => self.refitted.insert(id).then_some(Call::Colliders(id)),
            Edit::Pair(pair, is_ignored) => Some(Call::Pair(pair, is_ignored)),
            Edit::Explosion(explosion) => Some(Call::Explosion(explosion)),
            Edit::Jump(id, speed) => character(id, &|change, _| change.jump(speed)),
            Edit::Knock(id, impulse) => character(id, &|change, _| change.impulse(impulse)),
            Edit::Teleport(id) => character(id, &|change, position| change.position(position)),
            Edit::Shift(id, gear) => world.vehicle(id).ok().map(|vehicle| {
                let mut change = described::VehicleChange::new(id.to_string(), described::Controls::new());
                change.gear = Some(gear);
                Call::Lasting(vehicle.chassis(), change.into())
            }),
            Edit::Joint(_) | Edit::Soft(_) => None,
        };
        self.list.extend(call);
    }

    /// Appends the calls on what was there `before`. Returns those that must wait until what is new is there too.
    pub fn write(
        self,
        world: &World,
        before: &Items,
        materials: &mut Materials,
        deeds: &mut Vec<Deed>,
    ) -> Written<Vec<Deed>> {
        let (exists, mut last) = (|id: BodyId| world.body(id).is_ok(), Vec::new());
        let has_stayed = |id: BodyId| exists(id) && before.bodies.contains(&id);
        for call in self.list {
            match call {
                Call::Lasting(id, deed) | Call::Fleeting(id, deed) if has_stayed(id) => deeds.push(deed),
                Call::Fleeting(id, deed) if exists(id) => last.push(deed),
                Call::Colliders(id) if has_stayed(id) => deeds.extend(colliders(world, id, materials)?),
                Call::Pair([first, second], is_ignored) if exists(first) && exists(second) => {
                    let (change, other) = (BodyChange::new(body_name(first)), [body_name(second)]);
                    last.push(if is_ignored { change.ignore(other) } else { change.collide(other) }.into());
                }
                Call::Explosion(Explosion { centre, radius, impulse, shielding, mask }) => {
                    deeds.push(
                        described::Explosion::new(centre, radius, impulse).shielding(shielding).mask(mask).into(),
                    );
                }
                _ => {}
            }
        }
        Ok(last)
    }
}

/// A character's capsule follows its settings, and needs no action of its own.
fn colliders(world: &World, id: BodyId, materials: &mut Materials) -> Written<Option<Deed>> {
    if let Some(character) = world.characters().find(|character| character.body() == id) {
        return export::parts::character(world, character).map(|_| None);
    }
    let own = world.body(id).into_iter().flat_map(|body| body.colliders());
    let own = own.map(|collider| export::body::collider(&collider, materials)).collect::<Written<Vec<_>>>()?;
    Ok(Some(BodyChange::new(body_name(id)).colliders(own).into()))
}

fn change(body: &BodyRef<'_>, key: Key) -> BodyChange {
    let change = BodyChange::new(body_name(body.id()));
    match key {
        Key::Kind => change.kind(body.kind()),
        Key::Enabled => change.enabled(body.is_enabled()),
        Key::Pose => change.position(body.position()).rotation(body.rotation()),
        Key::Position => change.position(body.position()),
        Key::Rotation => change.rotation(body.rotation()),
        Key::Velocity => change.velocity(body.velocity()),
        Key::AngularVelocity => change.angular_velocity(body.angular_velocity()),
        Key::Force => change.force(body.constant_force()),
        Key::Torque => change.torque(body.constant_torque()),
        Key::LinearDamping => change.linear_damping(body.linear_damping()),
        Key::AngularDamping => change.angular_damping(body.angular_damping()),
        Key::LinearFactor => change.linear_factor(body.linear_factor()),
        Key::AngularFactor => change.angular_factor(body.angular_factor()),
        Key::GravityScale => change.gravity_scale(body.gravity_scale()),
        Key::Bullet => change.bullet(body.is_bullet()),
        Key::CanSleep => change.can_sleep(body.can_sleep()),
        Key::Asleep => change.asleep(true),
        Key::Awake => change.asleep(false),
        Key::ResetMass => change.reset_mass(true),
        Key::Mass | Key::MassProperties => {
            let source = body.mass_source();
            let mut change = change.mass(source.mass.map(|kilograms| kilograms as f32));
            if let Key::MassProperties = key {
                change.inertia = source.inertia.map(|tensor| Inertia::Tensor(tensor.into()));
                change.centre_of_mass = source.centre.map(Point::from);
            }
            change
        }
    }
}
