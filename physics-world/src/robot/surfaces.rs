//! A robot's colliders, and which of them touch one another with what friction. The rules are MuJoCo's.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::f64::consts::FRAC_PI_2;

use physics_scene::Model;
use physics_scene::model::{Form, Frame, Geom, Surface, Vector, turn_about};

use super::RobotState;
use super::rig::Rig;
use crate::{Collider, Error, Material, PairRule, Result, Shape, World};

/// What a flat mesh is thickened by on each side, in m.
const SHEET: f32 = 2.5e-4;

/// By geom: its shape, and that shape's frame in its link's.
pub fn geom_shapes(model: &Model) -> Result<Vec<(Shape, Frame)>> {
    let (filter, mut hulls) = (ContactFilter::new(model), HashMap::new());
    let shapes = model.geoms.iter().map(|geom| {
        let shape = match &geom.form {
            Form::Plane if filter.owners[geom.link] > 0 => {
                Err(Error::invalid("shape", "kind", "a plane", "another on a link that moves"))
            }
            Form::Hull(points) => hulls.entry(points.as_ptr()).or_insert_with(|| shape_of(&geom.form)).clone(),
            form => shape_of(form),
        };
        shape.map(|shape| (shape, geom.frame * upright(&geom.form))).map_err(|error| of_geom(model, geom, error))
    });
    shapes.collect()
}

/// By geom, each placed on its body.
pub(super) fn colliders(model: &Model, rig: &Rig) -> Result<Vec<Collider>> {
    let colliders = model.geoms.iter().zip(geom_shapes(model)?).map(|(geom, (shape, _))| {
        let frame = (rig.hosts[geom.link].1 * geom.frame * upright(&geom.form)).cast::<f32>();
        let collider = Collider::new(shape)
            .at(frame.translation.vector)
            .rotated(frame.rotation)
            .material(own_material(geom.surface));
        collider.validate().map(|()| collider).map_err(|error| of_geom(model, geom, error))
    });
    colliders.collect()
}

fn of_geom(model: &Model, geom: &Geom, error: Error) -> Error {
    match error {
        Error::Invalid { key, value, expected, .. } => Error::invalid(
            format_args!("a geom of link \"{}\"", model.links[geom.link].name),
            &key,
            format_args!("{value}"),
            &expected,
        ),
        other => other,
    }
}

/// Which of a model's geoms touch one another.
pub struct ContactFilter<'a> {
    model: &'a Model,
    /// By link: the nearest at or above it that has a joint, or else 0.
    owners: Vec<usize>,
    listed: BTreeMap<[usize; 2], Surface>,
    excluded: BTreeSet<[usize; 2]>,
}

fn sorted([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

impl<'a> ContactFilter<'a> {
    /// The model is a valid one.
    pub fn new(model: &'a Model) -> Self {
        let mut owners = vec![0; model.links.len()];
        model.joints.iter().for_each(|joint| owners[joint.link] = joint.link);
        for (index, link) in model.links.iter().enumerate() {
            owners[index] = owners[index].max(owners[link.parent]);
        }
        let listed = model.pairs.iter().map(|pair| (sorted(pair.geoms), pair.surface)).collect();
        Self { model, owners, listed, excluded: model.exclusions.iter().copied().map(sorted).collect() }
    }

    /// The surface that the model lists for two geoms, which then touch whatever the filters say.
    pub fn listed(&self, geoms: [usize; 2]) -> Option<Surface> {
        self.listed.get(&sorted(geoms)).copied()
    }

    /// Whether the filters let two geoms touch.
    pub fn allows(&self, geoms: [usize; 2]) -> bool {
        let [own, other] = geoms.map(|geom| &self.model.geoms[geom]);
        let [first, second] = sorted([own.link, other.link].map(|link| self.owners[link]));
        let is_kin = first > 0 && self.owners[self.model.links[second].parent] == first;
        (own.kind & other.affinity) | (other.kind & own.affinity) != 0
            && (self.model.parent_collision || !is_kin)
            && !self.excluded.contains(&sorted([own.link, other.link]))
    }
}

fn shape_of(form: &Form) -> Result<Shape> {
    match *form {
        Form::Plane => Ok(Shape::plane()),
        Form::Sphere(radius) => Shape::sphere(radius as f32),
        Form::Capsule([radius, half]) => Shape::capsule(radius as f32, 2.0 * half as f32),
        Form::Cylinder([radius, half]) => Shape::cylinder(radius as f32, 2.0 * half as f32),
        Form::Box(half) => Shape::cuboid(half * 2.0),
        Form::Ellipsoid(radii) => Shape::sphere(1.0)?.scaled(radii),
        Form::Hull(ref points) => Shape::hull(points.iter().copied()).or_else(|_| {
            let corners =
                [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(crate::Vector::from);
            Shape::hull(points.iter().flat_map(|point| corners.map(|corner| point + corner * SHEET)))
        }),
        _ => Err(Error::invalid("geom", "form", form, "one that the engine has")),
    }
}

/// The engine's round shapes and its plane stand along y, and a model's along z.
fn upright(form: &Form) -> Frame {
    match form {
        Form::Plane | Form::Capsule(_) | Form::Cylinder(_) => {
            Frame::from_parts(Default::default(), turn_about(Vector::x(), FRAC_PI_2))
        }
        _ => Frame::identity(),
    }
}

fn material(Surface { friction, dimensions, .. }: Surface) -> Material {
    let [sliding, spinning, rolling] =
        [(0, 3), (1, 4), (2, 6)].map(|(which, from)| if dimensions >= from { friction[which] as f32 } else { 0.0 });
    Material::default().friction(sliding).spinning_friction(spinning).rolling_friction(rolling)
}

/// For what is not of the model. That counts as having friction, which a geom with one dimension then shares in.
fn own_material(mut surface: Surface) -> Material {
    surface.dimensions = surface.dimensions.max(3);
    material(surface)
}

impl RobotState {
    /// Gives its colliders their friction, and gives a rule to each pair for which that is not enough.
    pub(super) fn filter_pairs(&self, world: &mut World) -> Result<()> {
        let (model, rig) = (&*self.model, &*self.rig);
        let surface = |geom: usize| {
            let mut surface = model.geoms[geom].surface;
            surface.friction[0] = self.frictions[geom];
            surface
        };
        let filter = ContactFilter::new(model);
        let contact = |pair @ [a, b]: [usize; 2]| {
            filter.listed(pair).or(filter.allows(pair).then(|| surface(a).against(surface(b))))
        };

        let mut geoms = BTreeMap::<usize, Vec<usize>>::new();
        for (geom, &collider) in self.colliders.iter().enumerate() {
            if world.collider(collider).is_ok() {
                world.modify_collider(collider, |collider| collider.friction(self.frictions[geom] as f32))?;
                geoms.entry(rig.hosts[model.geoms[geom].link].0).or_default().push(geom);
            }
        }
        for (&second, others) in &geoms {
            for (&first, own) in geoms.range(..second).filter(|&(&first, _)| rig.moves(first) || rig.moves(second)) {
                let pairs = own.iter().flat_map(|&a| others.iter().map(move |&b| [a, b]));
                if pairs.clone().all(|pair| contact(pair).is_none()) {
                    world.set_pair_ignored(self.bodies[first], self.bodies[second], true)?;
                    continue;
                }
                for pair in pairs {
                    let [a, b] = pair.map(|geom| own_material(surface(geom)));
                    let usual = a
                        .friction(a.friction_with(&b).0)
                        .spinning_friction(a.spinning_friction.max(b.spinning_friction));
                    let usual = usual.rolling_friction(a.rolling_friction.max(b.rolling_friction));
                    let rule = contact(pair).map_or(PairRule::Ignore, |surface| PairRule::Material(material(surface)));
                    let rule = Some(rule).filter(|&rule| rule != PairRule::Material(usual));
                    world.set_pair_rule(pair.map(|geom| self.colliders[geom]), rule)?;
                }
            }
        }
        Ok(())
    }
}
