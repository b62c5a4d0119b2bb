//! Describing a soft body, and turning the description into particles and elements.

mod beam;
mod elements;
mod fill;
mod lattice;
mod validate;

pub use beam::Beam;
pub(crate) use elements::{lower, spread_mass};
pub use lattice::MOST_VERTICES;
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, IntoPoint, IntoVector, Point, Vector};
pub(crate) use validate::places;

/// What a soft body is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Keep)]
#[non_exhaustive]
pub enum SoftKind {
    /// A chain of vertices.
    #[default]
    Rope,
    /// Triangles.
    Cloth,
    /// Tetrahedra.
    Solid,
    /// Nodes, and beams between them.
    Beams,
}

/// The description of a soft body. Its values are checked when it is added, and one that does not apply to its
/// kind is refused.
#[derive(Clone, Debug)]
#[must_use]
pub struct SoftBody(#[doc(hidden)] pub Recipe);

/// All that a [`SoftBody`] says, under the names of its methods.
#[derive(CloneInPlace, Debug, Default, PartialEq, Keep)]
#[allow(missing_docs, reason = "the builder's methods describe the fields")]
pub struct Recipe {
    pub kind: SoftKind,
    pub vertices: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
    pub tetrahedra: Vec<[u32; 4]>,
    pub beams: Vec<Beam>,
    pub skin: Option<(Vec<Point>, Vec<[u32; 3]>)>,

    #[keep(derived)]
    pub start: Option<Vec<Point>>,
    #[keep(derived)]
    pub velocity: Vector,
    #[keep(derived)]
    pub velocities: Option<Vec<Vector>>,
    pub pins: Vec<u32>,
    #[keep(derived)]
    pub attachments: Vec<(u32, BodyId)>,

    pub mass: Option<f32>,
    pub masses: Option<Vec<f32>>,
    pub density: Option<f32>,
    pub stiffness: Option<f32>,
    pub young: Option<f32>,
    pub poisson: Option<f32>,
    pub bending: Option<f32>,
    pub tear_strain: Option<f32>,
    pub pressure: Option<f32>,
    pub yield_force: Option<f32>,
    pub break_force: Option<f32>,

    pub settings: Settings,
}

/// What a soft body of any kind has, and can change while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[allow(missing_docs, reason = "the builder's methods describe the fields")]
pub struct Settings {
    pub damping: f32,
    pub friction: f32,
    pub thickness: f32,
    pub self_collision: bool,
    pub layers: u64,
    pub mask: u64,
    pub wind: Option<Vector>,
    pub drag: Option<f32>,
    pub gravity_scale: f32,
    pub stretch_tolerance: f32,
    pub user_data: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            damping: 0.0,
            friction: 0.5,
            thickness: 0.01,
            self_collision: false,
            layers: u64::MAX,
            mask: u64::MAX,
            wind: None,
            drag: None,
            gravity_scale: 1.0,
            stretch_tolerance: 0.025,
            user_data: 0,
        }
    }
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($($value:ident: $kind:ty),*) => |$recipe:ident| $store:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $($value: $kind),*) -> Self {
            let $recipe = &mut self.0;
            $store;
            self
        }
    )*};
}

pub(crate) fn points(list: impl IntoIterator<Item = impl IntoPoint>) -> Vec<Point> {
    list.into_iter().map(IntoPoint::into_point).collect()
}

impl SoftBody {
    /// A rope through `vertices`, which are its rest shape in the world, in m.
    pub fn rope(vertices: impl IntoIterator<Item = impl IntoPoint>) -> Self {
        Self(Recipe { vertices: points(vertices), ..Recipe::default() })
    }

    /// Cloth of any triangle mesh, wound either way. A vertex that no triangle uses takes no part.
    pub fn cloth(
        vertices: impl IntoIterator<Item = impl IntoPoint>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let recipe = Recipe { kind: SoftKind::Cloth, triangles: Vec::from_iter(triangles), ..Self::rope(vertices).0 };
        Self(recipe).self_collision(true)
    }

    /// An elastic solid of tetrahedra, whose corners may come in any order.
    pub fn solid(
        vertices: impl IntoIterator<Item = impl IntoPoint>,
        tetrahedra: impl IntoIterator<Item = [u32; 4]>,
    ) -> Self {
        Self(Recipe { kind: SoftKind::Solid, tetrahedra: Vec::from_iter(tetrahedra), ..Self::rope(vertices).0 })
    }

    /// Nodes that are joined by beams: pairs of indices, or [`Beam`]s with values of their own.
    pub fn beams(
        nodes: impl IntoIterator<Item = impl IntoPoint>,
        beams: impl IntoIterator<Item = impl Into<Beam>>,
    ) -> Self {
        Self(Recipe {
            kind: SoftKind::Beams,
            beams: beams.into_iter().map(Into::into).collect(),
            ..Self::rope(nodes).0
        })
    }

    /// Its vertices at rest, in m.
    pub fn vertices(&self) -> &[Point] {
        &self.0.vertices
    }

    /// The same body with each point and each velocity mapped, as from a model's own space into the world.
    /// The points are its vertices, its `start` and its skin.
    pub fn mapped(mut self, point: impl Fn(Point) -> Point, velocity: impl Fn(Vector) -> Vector) -> Self {
        let Recipe { vertices, start, skin, velocity: common, velocities, .. } = &mut self.0;
        let skin = skin.iter_mut().flat_map(|(vertices, _)| vertices);
        vertices.iter_mut().chain(start.iter_mut().flatten()).chain(skin).for_each(|it| *it = point(*it));
        velocities.iter_mut().flatten().chain([common]).for_each(|it| *it = velocity(*it));
        self
    }

    setters! {
        /// Where each vertex starts, in m. The default is the rest shape.
        start(positions: impl IntoIterator<Item = impl IntoPoint>) => |it| it.start = Some(points(positions));
        /// The velocity of every vertex that is not pinned, in m/s.
        velocity(velocity: impl IntoVector) => |it| it.velocity = velocity.into_vector();
        /// A velocity for each vertex, in m/s, which is added to that.
        velocities(list: impl IntoIterator<Item = impl IntoVector>) =>
            |it| it.velocities = Some(list.into_iter().map(IntoVector::into_vector).collect());
        /// Holds these vertices where they start, as well as those pinned so far.
        pins(vertices: impl IntoIterator<Item = u32>) => |it| it.pins.extend(vertices);
        /// Holds a vertex at the point of `body` where it starts. The body turns freely about it.
        attach(vertex: u32, body: BodyId) => |it| it.attachments.push((vertex, body));

        /// The total, in kg: spread by length, area or volume, and equally over nodes. The default is 1 kg, or for
        /// a solid what its density gives.
        mass(mass: f32) => |it| it.mass = Some(mass);
        /// A mass for each vertex, in kg, in place of the total.
        masses(masses: impl IntoIterator<Item = f32>) => |it| it.masses = Some(Vec::from_iter(masses));
        /// Of a solid, in kg/m³. The default is 1000.
        density(density: f32) => |it| it.density = Some(density);
        /// Against stretching: for a rope in N per unit strain, for cloth Young's modulus times the thickness in N/m,
        /// and for each beam in N/m. Without it they keep their lengths.
        stiffness(stiffness: f32) => |it| it.stiffness = Some(stiffness);
        /// Young's modulus of a solid, in Pa. The default is 1e5, a firm jelly.
        young(modulus: f32) => |it| it.young = Some(modulus);
        /// Poisson's ratio, from 0 to under 0.5. The default is 0 for cloth and 0.3 for a solid.
        poisson(ratio: f32) => |it| it.poisson = Some(ratio);
        /// Against bending: for cloth in N m, and for a rope in N m², which is `E I`. The default is none.
        bending(stiffness: f32) => |it| it.bending = Some(stiffness);
        /// Cloth tears where an edge has grown by this share of its length.
        tear_strain(strain: f32) => |it| it.tear_strain = Some(strain);
        /// Fills closed cloth with a gas: the inside exceeds the outside by this many Pa at the rest volume, and
        /// by more in proportion as it is squeezed. A tear lets it out.
        pressure(pascals: f32) => |it| it.pressure = Some(pascals);
        /// The force in N at which a beam takes a new length.
        yield_force(force: f32) => |it| it.yield_force = Some(force);
        /// The force in N at which a beam breaks.
        break_force(force: f32) => |it| it.break_force = Some(force);
        /// A mesh to draw, in the rest shape's place, which a solid carries along.
        skin(vertices: impl IntoIterator<Item = impl IntoPoint>, triangles: impl IntoIterator<Item = [u32; 3]>) =>
            |it| it.skin = Some((points(vertices), Vec::from_iter(triangles)));

        /// Speed decays as `exp(-rate · t)`, with the rate in 1/s.
        damping(rate: f32) => |it| it.settings.damping = rate;
        /// Coulomb's coefficient, which pairs as a collider's does. The default is 0.5.
        friction(coefficient: f32) => |it| it.settings.friction = coefficient;
        /// In m. A vertex rests half of it from a surface. The default is 0.01.
        thickness(thickness: f32) => |it| it.settings.thickness = thickness;
        /// Whether it is kept from passing through itself. By default cloth is, and the other kinds are not.
        self_collision(collides: bool) => |it| it.settings.self_collision = collides;
        /// The layers that it is on. The default is all.
        layers(layers: u64) => |it| it.settings.layers = layers;
        /// The layers that it meets. The default is all.
        mask(mask: u64) => |it| it.settings.mask = mask;
        /// The velocity of the air, in m/s. Giving one, zero too, switches drag on.
        wind(velocity: impl IntoVector) => |it| it.settings.wind = Some(velocity.into_vector());
        /// The drag coefficient in air of 1.2 kg/m³. The default is 1.2 with a wind, and none without.
        drag(coefficient: f32) => |it| it.settings.drag = Some(coefficient);
        /// Multiplies gravity for this body.
        gravity_scale(scale: f32) => |it| it.settings.gravity_scale = scale;
        /// The strain of an inextensible edge beyond which the body takes shorter steps. The default is 0.025.
        stretch_tolerance(strain: f32) => |it| it.settings.stretch_tolerance = strain;
        /// Stores a number of your own.
        user_data(data: u64) => |it| it.settings.user_data = data;
    }
}
