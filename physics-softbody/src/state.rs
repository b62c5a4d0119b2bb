//! What is kept of a soft body besides its particles.

use physics_constraints::particles::{Element, Group, StepRate};
use physics_core::internal::Id;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::math::offset;
use physics_core::{BodyId, Point, Pose, Vector};

use crate::build::{self, Recipe};
use crate::contact::{Motion, Surface};
use crate::event::Partner;
use crate::skin::{self, Binding};
use crate::tethers::{self, Tether};
use crate::{SoftKind, topology};

/// Elements times small steps that a body may take in a second, for the sake of its rigid constraints.
const BUDGET: f32 = 4e7;
/// The range in which that sets the most small steps in a second.
const RATES: [f32; 2] = [1920.0, 30720.0];

#[derive(CloneInPlace, Debug, Keep)]
pub struct State {
    /// The rest shape as it is now, the material, the settings and the pins. What only tells the start is taken out.
    pub recipe: Recipe,
    /// The rest shape in single precision, about its first vertex.
    #[keep(derived)]
    pub rest: Vec<Vector>,
    /// In kg.
    pub masses: Vec<f32>,
    /// For each vertex that a tear has made, the one that it came from.
    pub sources: Vec<u32>,
    /// A solid's surface.
    #[keep(derived)]
    pub boundary: Vec<[u32; 3]>,
    #[keep(derived)]
    pub bindings: Vec<Binding>,
    #[keep(derived)]
    pub surface: Surface,
    #[keep(cache)]
    pub motion: Motion,

    pub attachments: Vec<Attachment>,
    /// The bodies that those name, each with its pose after the last step.
    #[keep(default)]
    pub holders: Vec<(BodyId, Pose)>,
    /// `None` after the pins have changed.
    #[keep(derived)]
    pub tethers: Option<Vec<Tether>>,
    /// In the order of their vertices.
    pub targets: Vec<Target>,
    /// Pins, and where the next step takes them.
    pub moves: Vec<(u32, Point)>,
    /// On vertices in the next step, in N.
    pub forces: Vec<(u32, Vector)>,

    /// The colliders that this step has links to, and the sensors that it enters, each with its index.
    #[keep(cache)]
    pub nearby: Vec<(u32, Partner)>,
    /// What it touches or is inside, in order.
    pub touches: Vec<Partner>,
    /// The mean force of its contacts on each of its group's ties, in N.
    #[keep(cache)]
    pub pushes: Vec<Vector>,
    #[keep(derived)]
    pub broken_beams: usize,
    /// As last reported.
    pub asleep: bool,
    #[keep(default)]
    pub softened: bool,
}

#[derive(Clone, Copy, Debug, Keep)]
pub struct Attachment {
    pub vertex: u32,
    pub body: BodyId,
    /// In the body's frame.
    pub anchor: Vector,
}

/// A ball that a vertex stays in, whose centre goes from one point to another in the next step.
#[derive(Clone, Copy, Debug, Keep)]
pub struct Target {
    pub vertex: u32,
    pub from: Point,
    pub to: Point,
    pub radius: f32,
}

impl State {
    /// The most small steps in a second that rigid constraints get.
    pub const MOST_RATE: f32 = RATES[1];

    /// `recipe` must have been settled. Its attachments are left to the caller.
    pub fn new(mut recipe: Recipe, proxy: u32) -> (Self, Group) {
        let start = recipe.start.take().unwrap_or_else(|| recipe.vertices.clone());
        let (origin, count) = (start[0].map(f64::round), start.len());
        let mut velocities = recipe.velocities.take().unwrap_or_else(|| vec![Vector::zeros(); count]);
        let shared = std::mem::take(&mut recipe.velocity);
        velocities.iter_mut().for_each(|velocity| *velocity += shared);
        let positions = start.iter().map(|&point| offset(origin, point)).collect();
        let mut group = Group { proxy, origin, positions, velocities, ..Group::default() };
        let Recipe { vertices, tetrahedra, .. } = &recipe;
        let mut state = Self {
            rest: vertices.iter().map(|&vertex| offset(vertices[0], vertex)).collect(),
            masses: build::spread_mass(&recipe),
            sources: Vec::new(),
            boundary: topology::boundary(vertices, tetrahedra),
            bindings: recipe.skin.as_ref().map_or_else(Vec::new, |skin| skin::bind(&skin.0, vertices, tetrahedra)),
            surface: Surface::default(),
            motion: Motion::new(count),
            attachments: Vec::new(),
            holders: Vec::new(),
            tethers: None,
            targets: Vec::new(),
            moves: Vec::new(),
            forces: Vec::new(),
            nearby: Vec::new(),
            touches: Vec::new(),
            pushes: Vec::new(),
            broken_beams: 0,
            asleep: false,
            softened: false,
            recipe,
        };
        state.rebuild(&mut group);
        group.slacken();
        (state, group)
    }

    /// Makes all that follows from the mesh.
    pub fn rebuild(&mut self, group: &mut Group) {
        let before = std::mem::take(&mut group.elements);
        group.slack.clear();
        build::lower(&self.recipe, group);
        group.elements.membranes.iter_mut().zip(&before.membranes).for_each(|(new, old)| new.force = old.force);
        let most = (BUDGET / (group.constraints() - group.links.len()).max(1) as f32).clamp(RATES[0], RATES[1]);
        group.step_rate = StepRate { most, ..group.step_rate };
        self.update_inverse_masses(group);
        self.resurface(group);
    }

    /// Follows a change of the masses or the pins.
    pub fn update_inverse_masses(&mut self, group: &mut Group) {
        group.inverse_masses.clear();
        group.inverse_masses.extend(self.masses.iter().map(|&mass| if mass > 0.0 { mass.recip() } else { 0.0 }));
        self.recipe.pins.iter().for_each(|&pin| group.inverse_masses[pin as usize] = 0.0);
        let held = group.velocities.iter_mut().zip(&group.inverse_masses).filter(|&(_, &inverse)| inverse == 0.0);
        held.for_each(|(velocity, _)| *velocity = Vector::zeros());
        self.tethers = None;
    }

    /// Makes what collides: the triangles, or else the edges that hold, and the nodes that have none left.
    pub fn resurface(&mut self, group: &Group) {
        let mut faces: Vec<_> = (0..).zip(self.triangles().iter().copied()).collect();
        if faces.is_empty() {
            let (edges, mut lone) = (&group.elements.edges, vec![true; self.rest.len()]);
            for (id, edge) in (0..).zip(edges).filter(|(_, edge)| edge.stiffness[0] > 0.0) {
                let [a, b] = edge.particles;
                (lone[a as usize], lone[b as usize]) = (false, false);
                faces.push((id, [a, b, b]));
            }
            faces.extend(
                (0..).zip(lone).filter(|&(_, lone)| lone).map(|(node, _)| (edges.len() as u32 + node, [node; 3])),
            );
        }
        self.surface = Surface::new(faces, &self.rest);
        self.come_to_rest(group);
    }

    /// Fits the surface's boxes to the particles as they lie.
    pub fn come_to_rest(&mut self, group: &Group) {
        self.motion.hold_still(group, self.radius());
        self.surface.fit(&self.motion.boxes);
    }

    /// The triangles that can be seen.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.recipe.kind == SoftKind::Solid { &self.boundary } else { &self.recipe.triangles }
    }

    /// How far a vertex rests from a surface, in m.
    pub fn radius(&self) -> f32 {
        self.recipe.settings.thickness / 2.0
    }

    /// Whether the layers let it meet another.
    pub fn meets(&self, other: &Self) -> bool {
        let (own, far) = (&self.recipe.settings, &other.recipe.settings);
        own.layers & far.mask != 0 && own.mask & far.layers != 0
    }

    /// Whether a vertex is attached to the body with this index.
    #[inline]
    pub fn is_held(&self, vertex: u32, body: u32) -> bool {
        let own = self.attachments[self.attachments.partition_point(|held| held.vertex < vertex)..].iter();
        own.take_while(|held| held.vertex == vertex).any(|held| held.body.index() == body)
    }

    /// Sets the pins' velocities and the leashes for a step of `step` s.
    pub fn lead(&mut self, group: &mut Group, step: f32) {
        for &(pin, to) in &self.moves {
            group.velocities[pin as usize] = offset(group.point(pin as usize), to) / step;
        }
        let Self { recipe, surface, tethers, targets, .. } = self;
        let tethers = tethers.get_or_insert_with(|| {
            let inextensible = recipe.kind == SoftKind::Cloth && recipe.stiffness.is_none();
            if !inextensible || recipe.tear_strain.is_some() || recipe.pins.is_empty() {
                return Vec::new();
            }
            tethers::find(
                &recipe.vertices,
                &Vec::from_iter(surface.faces.iter().map(|face| face.corners)),
                &recipe.pins,
            )
        });
        let Group { origin, positions, velocities, elements, step_rate, .. } = group;
        let balls =
            tethers.iter().map(|it| (it.vertex, positions[it.pin as usize], velocities[it.pin as usize], it.length));
        let balls = balls.chain(
            targets.iter().map(|it| (it.vertex, offset(*origin, it.from), offset(it.from, it.to) / step, it.radius)),
        );
        elements.leashes.resize(tethers.len() + targets.len(), Element::new([u32::MAX], [0.0; 7], [f32::INFINITY]));
        for (place, (leash, (vertex, centre, velocity, mut radius))) in
            elements.leashes.iter_mut().zip(balls).enumerate()
        {
            if leash.particles != [vertex] {
                (leash.particles, leash.force, leash.shape[6]) = ([vertex], [0.0], f32::MAX);
            }
            // A tether that has slack only follows the edges, which take that out gently.
            if place < tethers.len() && step_rate.holds_slack && leash.shape[6] < f32::MAX {
                radius = leash.shape[6];
            } else if place < tethers.len() && leash.shape[6] > radius {
                radius = radius.max((positions[vertex as usize] - centre).norm().min(leash.shape[6]));
            }
            leash.shape = [centre.x, centre.y, centre.z, velocity.x, velocity.y, velocity.z, radius];
        }
    }
}
