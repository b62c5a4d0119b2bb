//! Explosions.

use physics_core::internal::{Check, Id};

use crate::journal::Edit;
use crate::math::offset;
use crate::surfaces::Surface;
use crate::{
    BodyId, BodyKind, ColliderRef, Geometry, Hit, IntoPoint, Point, QueryFilter, Ray, Result, SoftBodyRef, SoftKind,
    Vector, World,
};

/// A blast's wind takes cloth along at no more than this many m/s.
const WIND: f32 = 50.0;

/// A blast, which pushes each collider in proportion to the area that it shows.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default())?;
/// let cube = world.add_body(Body::dynamic().at([2.5, 0.0, 0.0]).mass(100.0).collider(Collider::cuboid([1.0; 3])))?;
/// world.explode(Explosion::new([0.0; 3], 4.0, 1000.0))?;
/// // Its face of 1 m² is halfway out, so it gets 500 N s.
/// assert!((world.body(cube)?.velocity().x - 5.0).abs() < 1e-4);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Explosion {
    pub(crate) centre: Point,
    pub(crate) radius: f32,
    pub(crate) impulse: f32,
    pub(crate) shielding: bool,
    pub(crate) mask: u64,
}

impl Explosion {
    /// `impulse` is in N s/m² at the `centre`, and falls evenly to nothing at `radius` m. A negative one pulls.
    pub fn new(centre: impl IntoPoint, radius: f32, impulse: f32) -> Self {
        Self { centre: centre.into_point(), radius, impulse, shielding: true, mask: u64::MAX }
    }

    /// Whether fixed colliders shelter what lies behind them. By default they do.
    pub fn shielding(self, shielding: bool) -> Self {
        Self { shielding, ..self }
    }

    /// The layers that it pushes, and that give shelter. The default is all.
    pub fn mask(self, mask: u64) -> Self {
        Self { mask, ..self }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check("explosion");
        check.point("position", self.centre)?;
        check.positive("radius", self.radius)?;
        check.finite("impulse", self.impulse).map(drop)
    }

    /// In N s/m², at `distance` m.
    fn strength(&self, distance: f32) -> f32 {
        self.impulse * (1.0 - distance / self.radius).clamp(0.0, 1.0)
    }
}

impl World {
    /// Sets off an explosion now. It throws dynamic bodies, characters and soft bodies, and returns each rigid body with the
    /// impulse that it got, in N s, the nearest first.
    pub fn explode(&mut self, explosion: Explosion) -> Result<Vec<(BodyId, Vector)>> {
        explosion.validate()?;
        self.note(Edit::Explosion(explosion));
        self.unrecorded(|world| world.blast(explosion))
    }

    fn blast(&mut self, explosion: Explosion) -> Result<Vec<(BodyId, Vector)>> {
        let filter = QueryFilter::new().mask(explosion.mask).fixed(false);
        let mut struck: Vec<(BodyId, Vector)> = Vec::new();
        let mut places = std::collections::BTreeMap::new();
        for hit in self.colliders().nearest_all(explosion.centre, explosion.radius, &filter)? {
            let Some((body, impulse)) = hit.body.zip(self.blast_on(&explosion, &hit)) else { continue };
            // Only an impulse past all range is refused. It is left out, so that the others still get theirs.
            if self.throw(body, impulse, if hit.distance > 0.0 { hit.point } else { explosion.centre }) == Ok(true) {
                let place = *places.entry(body).or_insert_with(|| {
                    struck.push((body, Vector::zeros()));
                    struck.len() - 1
                });
                struck[place].1 += impulse;
            }
        }
        self.blast_soft_bodies(&explosion);
        Ok(struck)
    }

    fn blast_soft_bodies(&mut self, explosion: &Explosion) {
        let is_near = |(low, high): (Point, Point)| {
            offset(explosion.centre.sup(&low).inf(&high), explosion.centre).norm() < explosion.radius
        };
        let struck = self
            .soft_bodies()
            .filter(|it| it.is_enabled() && it.layers() & explosion.mask != 0 && is_near(it.bounds()));
        let impulses: Vec<_> = struck.map(|soft| (soft.id(), self.blast_on_soft(explosion, soft))).collect();
        for (id, impulses) in impulses {
            let Ok(mut soft) = self.soft.get_mut(id, &mut self.bodies) else { continue };
            // A pin refuses its impulse.
            (0..)
                .zip(impulses)
                .filter(|(_, it)| *it != Vector::zeros())
                .for_each(|(vertex, it)| _ = soft.apply_impulse(vertex, it));
        }
    }

    /// The impulse on each vertex, in N s.
    fn blast_on_soft(&self, explosion: &Explosion, soft: SoftBodyRef<'_>) -> Vec<Vector> {
        let places: Vec<_> = soft.positions().map(|vertex| offset(explosion.centre, vertex)).collect();
        let mut areas = vec![0.0; places.len()];
        for corners in soft.triangles().iter().map(|triangle| triangle.map(|corner| corner as usize)) {
            let [a, b, c] = corners.map(|corner| places[corner]);
            let shown = (c - a).cross(&(b - a)).dot(&(a + b + c).normalize()) / 2.0;
            // A sheet has two fronts.
            let shown = if soft.kind() == SoftKind::Solid { shown.max(0.0) } else { shown.abs() };
            corners.into_iter().for_each(|corner| areas[corner] += shown / 3.0);
        }
        for ends in soft.lines().filter(|_| soft.triangles().is_empty()).map(|line| line.map(|end| end as usize)) {
            let [a, b] = ends.map(|end| places[end]);
            ends.into_iter()
                .for_each(|end| areas[end] += (b - a).cross(&(a + b).normalize()).norm() * soft.thickness() / 2.0);
        }
        let impulse = |((&place, area), mass): ((&Vector, f32), &f32)| {
            let size = (explosion.strength(place.norm()) * area).clamp(-WIND * mass, WIND * mass);
            let is_felt = size.abs() > 0.0 && self.is_exposed(explosion, explosion.centre + place.cast());
            place.try_normalize(1e-9).filter(|_| is_felt).map_or_else(Vector::zeros, |direction| direction * size)
        };
        places.iter().zip(areas).zip(soft.masses()).map(impulse).collect()
    }

    fn blast_on(&self, explosion: &Explosion, hit: &Hit) -> Option<Vector> {
        let collider = self.colliders().get(hit.collider).ok()?;
        let centre =
            collider.shape().mass_properties(1.0).map_or(hit.point, |mass| collider.pose().to_world(mass.centre()));
        let direction = offset(explosion.centre, centre).try_normalize(1e-9)?;
        let is_seen = hit.distance <= 0.0 || [hit.point, centre].iter().any(|&point| self.is_exposed(explosion, point));
        is_seen.then(|| direction * explosion.strength(hit.distance) * silhouette(collider, direction))
    }

    fn is_exposed(&self, explosion: &Explosion, point: Point) -> bool {
        // It stops just short, so that the floor does not shelter what lies on it.
        let ray =
            Ray::between(explosion.centre, explosion.centre + (point - explosion.centre) * 0.999).skip_start(true);
        let walls = QueryFilter::new().mask(explosion.mask).moving(false);
        !explosion.shielding || self.colliders().cast_ray(&ray, &walls).is_ok_and(|wall| wall.is_none())
    }

    /// Says whether the body can be thrown.
    fn throw(&mut self, body: BodyId, impulse: Vector, point: Point) -> Result<bool> {
        let character = self.characters().find(|character| character.body() == body).map(|character| character.id());
        match character {
            Some(id) => self.character_mut(id)?.apply_impulse(impulse).map(|()| true),
            None if self.bodies[body.index()].kind() != BodyKind::Dynamic => Ok(false),
            None => self.body_mut(body)?.apply_impulse_at(impulse, point).map(|()| true),
        }
    }
}

/// The area of the collider's faces that look against `direction`, as seen along it, in m².
fn silhouette(collider: ColliderRef<'_>, direction: Vector) -> f32 {
    if let Geometry::Sphere { radius } = collider.shape().geometry() {
        return std::f32::consts::PI * radius * radius;
    }
    let direction = collider.pose().rotation.inverse_transform_vector(&direction);
    Surface::of(collider.shape())
        .corners()
        .map(|[a, b, c]| (c - a).cross(&(b - a)).dot(&direction).max(0.0) / 2.0)
        .sum()
}
