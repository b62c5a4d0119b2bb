//! A model's geoms, and the pairs of them that may touch.

use physics_collision::{Collider, ColliderSet, Geometry, Placement, Pose, Shape};
use physics_core::{LocalPose, Result, Rotation, Vector};
use physics_world::model::{Form, Frame};
use physics_world::{ContactFilter, geom_shapes};

use super::Plan;

/// A hull's capsule is this much wider than its points, in m, since a flat one is thickened.
const HULL_SKIN: f32 = 5e-4;
/// A hull with more vertices is quicker to collide by its distance than by its separating axes.
const MANY_VERTICES: usize = 32;

pub(crate) struct Geom {
    pub node: usize,
    pub shape: Shape,
    /// The shape's frame, in its link's and in its node's.
    pub in_link: Frame,
    pub frame: LocalPose,
    /// A capsule about it, in its node's frame. That is exact for spheres and capsules. A plane's axis is its normal.
    pub centre: Vector,
    pub axis: Vector,
    pub half_length: f32,
    pub radius: f32,
    /// A box about it, which has the same centre and the shape's axes, in its node's frame.
    pub box_axes: [Vector; 3],
    pub half_edges: Vector,
    /// That centre in the shape's frame.
    pub middle: Vector,
    /// The shape alone at the origin, to measure distances from, if it is the first of a detailed pair.
    pub alone: Option<Box<ColliderSet>>,
}

pub(crate) struct Pair {
    /// A plane is the first.
    pub geoms: [usize; 2],
    pub test: Test,
    pub grip: Grip,
    /// Against spinning and rolling, in m.
    pub twist: Option<[f32; 2]>,
}

/// How a pair's points are found. *Round* geoms are spheres and capsules.
#[derive(Clone, Copy)]
pub(crate) enum Test {
    PlaneRound,
    PlaneBox,
    Rounds,
    /// By the engine's manifolds, a lane at a time, once the bounding capsules and boxes are near.
    PlaneSolid,
    Solids,
    /// By a [`Proximity`](crate::proximity::Proximity). The larger geom is the first.
    Detailed {
        is_polyhedral: bool,
    },
}

/// A pair's coefficient of sliding friction.
#[derive(Clone, Copy)]
pub(crate) enum Grip {
    None,
    Listed(f32),
    /// The larger of two geoms', which may differ between worlds.
    Larger([usize; 2]),
}

impl Geom {
    fn new(form: &Form, shape: Shape, in_link: Frame, (node, host): (usize, Frame)) -> Self {
        let frame = (host * in_link).cast::<f32>();
        let (centre, axis, half_length, radius) = match *form {
            Form::Plane => (Vector::zeros(), Vector::y(), 0.0, 0.0),
            Form::Sphere(radius) => (Vector::zeros(), Vector::y(), 0.0, radius as f32),
            Form::Capsule([radius, half]) => (Vector::zeros(), Vector::y(), half as f32, radius as f32),
            _ => capsule_about(form, &shape),
        };
        let (place, middle) = (host * in_link, centre);
        let (centre, axis) = (place.translation.vector + place * centre.cast::<f64>(), place * axis.cast::<f64>());
        let (low, high) = shape.bounds(&Rotation::identity());
        let (box_axes, half_edges) =
            ([0, 1, 2].map(|side| (place * Vector::ith(side, 1.0).cast::<f64>()).cast()), (high - low) / 2.0);
        Self {
            node,
            shape,
            in_link,
            frame,
            box_axes,
            half_edges,
            centre: centre.cast(),
            axis: axis.cast(),
            half_length,
            radius,
            middle,
            alone: None,
        }
    }

    /// The radius of a ball about it, in m.
    #[inline(always)]
    pub fn size(&self) -> f32 {
        self.half_length + self.radius
    }

    fn is_detailed(&self) -> bool {
        matches!(self.shape.geometry(), Geometry::Hull { vertices } if vertices.len() > MANY_VERTICES)
    }

    fn is_polyhedron(&self) -> bool {
        matches!(self.shape.geometry(), Geometry::Hull { .. } | Geometry::Cuboid { .. })
    }
}

/// The centre, axis, half length and radius of a capsule along the longest side of a shape's bounds.
fn capsule_about(form: &Form, shape: &Shape) -> (Vector, Vector, f32, f32) {
    let (low, high) = shape.bounds(&Rotation::identity());
    let (centre, axis) = ((low + high) / 2.0, Vector::ith((high - low).imax(), 1.0));
    let points = match form {
        Form::Hull(points) => points,
        _ => &[low, high][..],
    };
    let spans = points.iter().map(|point| ((point - centre).dot(&axis).abs(), (point - centre).cross(&axis).norm()));
    let radius = spans.clone().fold(0.0, |most: f32, (_, across)| most.max(across));
    let overhang = |(along, across): (f32, f32)| along - (radius * radius - across * across).sqrt();
    (centre, axis, spans.map(overhang).fold(0.0, f32::max), radius + HULL_SKIN)
}

impl Plan {
    pub(super) fn add_geoms(&mut self) -> Result<()> {
        let (model, mut reaches) = (&*self.model, vec![0.0_f32; self.dofs.len() + 1]);
        for (geom, (shape, in_link)) in model.geoms.iter().zip(geom_shapes(model)?) {
            let own = Geom::new(&geom.form, shape, in_link, self.hosts[geom.link]);
            reaches[own.node] = reaches[own.node].max(own.centre.norm() + own.size());
            self.geoms.push(own);
        }
        self.reaches = reaches.into_iter().enumerate().skip(1).filter(|&(_, reach)| reach > 0.0).collect();

        let filter = ContactFilter::new(model);
        for both @ [a, b] in (0..model.geoms.len()).flat_map(|b| (0..b).map(move |a| [a, b])) {
            let listed = filter.listed(both);
            if self.geoms[a].node == self.geoms[b].node || (listed.is_none() && !filter.allows(both)) {
                continue;
            }
            let breadth =
                |geom: usize| if self.geoms[geom].shape.is_plane() { f32::MAX } else { self.geoms[geom].size() };
            let geoms @ [a, b] = if breadth(b) > breadth(a) { [b, a] } else { both };
            let [first, second] = geoms.map(|geom| &model.geoms[geom]);
            let is_round = |form: &Form| matches!(form, Form::Sphere(_) | Form::Capsule(_));
            let test = match (&first.form, &second.form) {
                (Form::Plane, form) if is_round(form) => Test::PlaneRound,
                (Form::Plane, Form::Box(_)) => Test::PlaneBox,
                (Form::Plane, _) => Test::PlaneSolid,
                (own, other) if is_round(own) && is_round(other) => Test::Rounds,
                _ if geoms.iter().any(|&geom| self.geoms[geom].is_detailed()) => {
                    if self.geoms[a].alone.is_none() {
                        let (mut alone, shape) = (ColliderSet::new(), self.geoms[a].shape.clone());
                        alone.insert(Collider::new(shape), Placement::fixed(Pose::default()))?;
                        self.geoms[a].alone = Some(alone.into());
                    }
                    Test::Detailed { is_polyhedral: geoms.iter().all(|&geom| self.geoms[geom].is_polyhedron()) }
                }
                _ => Test::Solids,
            };
            let surface = listed.unwrap_or(first.surface.against(second.surface));
            let [sliding, spinning, rolling] = surface.friction.map(|part| part as f32);
            let grip = match first.surface.priority.cmp(&second.surface.priority) {
                _ if surface.dimensions < 3 => Grip::None,
                _ if listed.is_some() => Grip::Listed(sliding),
                std::cmp::Ordering::Greater => Grip::Larger([a, a]),
                std::cmp::Ordering::Less => Grip::Larger([b, b]),
                std::cmp::Ordering::Equal => Grip::Larger(geoms),
            };
            let twist =
                (surface.dimensions >= 4).then_some([spinning, if surface.dimensions >= 6 { rolling } else { 0.0 }]);
            self.pairs.push(Pair { geoms, test, grip, twist });
        }
        Ok(())
    }
}
