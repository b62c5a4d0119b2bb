//! From materials in physical units to the stiffness of each element, so that the mesh does not change the material.

use physics_constraints::particles::{Element, Elements, Gas, Group};
use physics_core::Vector;
use physics_core::nalgebra::{Matrix3, Vector2, Vector3};

use super::{Recipe, SoftKind};
use crate::topology::{self, area, volume};

const DENSITY: f32 = 1000.0;
const YOUNG: f32 = 1e5;
const SOLID_POISSON: f32 = 0.3;
/// Hinges make a plate with a Poisson's ratio of −1/3 (Seung and Nelson 1988), so a strip with free edges keeps 8/9 of
/// their stiffness. This gives the rest back.
const FREE_EDGES: f64 = 9.0 / 8.0;
const NEVER: f32 = f32::INFINITY;

type V = Vector3<f64>;

/// Each vertex's mass in kg. One that no element uses gets none.
pub fn spread_mass(recipe: &Recipe) -> Vec<f32> {
    let (vertices, mut shares) = (&recipe.vertices[..], vec![0.0; recipe.vertices.len()]);
    let mut share =
        |corners: &[u32], size: f64| corners.iter().for_each(|&at| shares[at as usize] += size / corners.len() as f64);
    match recipe.kind {
        SoftKind::Rope => {
            (1..).zip(vertices.windows(2)).for_each(|(end, ends)| share(&[end - 1, end], (ends[1] - ends[0]).norm()))
        }
        SoftKind::Cloth => recipe.triangles.iter().for_each(|corners| share(corners, area(vertices, *corners))),
        SoftKind::Solid => {
            recipe.tetrahedra.iter().for_each(|corners| share(corners, volume(vertices, *corners).abs()))
        }
        SoftKind::Beams => shares.fill(1.0),
    }
    if let Some(masses) = &recipe.masses {
        return masses.iter().zip(shares).map(|(&mass, share)| if share > 0.0 { mass } else { 0.0 }).collect();
    }
    let density = match (recipe.mass, recipe.kind) {
        (None, SoftKind::Solid) => f64::from(recipe.density.unwrap_or(DENSITY)),
        (mass, _) => f64::from(mass.unwrap_or(1.0)) / shares.iter().sum::<f64>(),
    };
    shares.into_iter().map(|share| (share * density) as f32).collect()
}

/// Gives a group the elements of a recipe, in place of those that it had.
pub fn lower(recipe: &Recipe, group: &mut Group) {
    let mut maker = Maker { recipe, elements: Elements::default(), held: vec![0.0; recipe.vertices.len()] };
    match recipe.kind {
        SoftKind::Rope => maker.rope(),
        SoftKind::Cloth => maker.cloth(),
        SoftKind::Solid => recipe.tetrahedra.iter().for_each(|&corners| maker.tetrahedron(corners)),
        SoftKind::Beams => maker.beams(),
    }
    (group.elements, group.stiffnesses) = (maker.elements, maker.held);
    group.is_chain = recipe.kind == SoftKind::Rope;
    let [low, high] = topology::extent(&recipe.vertices);
    let along = group.elements.edges.iter().map(|edge| edge.shape[0]);
    group.extent = if group.is_chain { along.sum() } else { (high - low).norm() as f32 };
    group.gas = recipe.pressure.map(|pressure| {
        let rest_volume = topology::enclosed(&recipe.vertices, &recipe.triangles) as f32;
        Gas { triangles: recipe.triangles.clone(), pressure, rest_volume }
    });
}

struct Maker<'a> {
    recipe: &'a Recipe,
    elements: Elements,
    /// How stiffly each vertex is held, in N/m.
    held: Vec<f32>,
}

impl Maker<'_> {
    fn span(&self, from: u32, to: u32) -> V {
        self.recipe.vertices[to as usize] - self.recipe.vertices[from as usize]
    }

    /// Notes a row of this stiffness, whose gradients at the corners have these lengths.
    fn hold<const N: usize>(&mut self, corners: [u32; N], stiffness: f64, gradients: [f64; N]) {
        for (corner, gradient) in corners.into_iter().zip(gradients) {
            self.held[corner as usize] += (stiffness * gradient * gradient) as f32;
        }
    }

    fn edge(&mut self, ends: [u32; 2], shape: [f32; 3], stiffness: Option<f32>) {
        self.hold(ends, stiffness.unwrap_or(0.0).into(), [1.0; 2]);
        self.elements.edges.push(Element::new(ends, shape, [stiffness.unwrap_or(NEVER)]));
    }

    fn rope(&mut self) {
        let count = self.recipe.vertices.len() as u32;
        for end in 1..count {
            let length = self.span(end - 1, end).norm() as f32;
            // A rope's edges are solved at once, so no small step has to resolve their ringing.
            let stiffness = self.recipe.stiffness.map_or(NEVER, |stiffness| stiffness / length);
            self.elements.edges.push(Element::new([end - 1, end], [length, NEVER, NEVER], [stiffness]));
        }
        let Some(bending) = self.recipe.bending.filter(|&bending| bending > 0.0) else { return };
        for middle in 1..count - 1 {
            let (corners, spans) =
                ([middle - 1, middle, middle + 1], [self.span(middle - 1, middle), self.span(middle, middle + 1)]);
            let [before, after] = spans.map(|span| span.norm());
            let (bend, stiffness) =
                ((spans[1] / after - spans[0] / before).norm(), 2.0 * f64::from(bending) / (before + after));
            self.hold(corners, stiffness, [before.recip(), before.recip() + after.recip(), after.recip()]);
            self.elements.kinks.push(Element::new(corners, [bend as f32], [stiffness as f32]));
        }
    }

    fn beams(&mut self) {
        let recipe = self.recipe;
        for beam in &recipe.beams {
            let length = beam.length.unwrap_or(self.span(beam.ends[0], beam.ends[1]).norm() as f32);
            let [yields, breaks] = [beam.yield_force.or(recipe.yield_force), beam.break_force.or(recipe.break_force)];
            self.edge(
                beam.ends,
                [length, yields.unwrap_or(NEVER), breaks.unwrap_or(NEVER)],
                beam.stiffness.or(recipe.stiffness),
            );
        }
    }

    fn cloth(&mut self) {
        let recipe = self.recipe;
        for sides in topology::sides(&recipe.triangles).chunk_by(|a, b| a.ends == b.ends) {
            let [from, to] = sides[0].ends;
            if recipe.stiffness.is_none() {
                self.edge([from, to], [self.span(from, to).norm() as f32, NEVER, NEVER], None);
            }
            if let Some(bending) = recipe.bending.filter(|&bending| bending > 0.0) {
                for pair in sides.windows(2).filter(|pair| pair[0].opposite != pair[1].opposite) {
                    self.hinge([from, to, pair[0].opposite, pair[1].opposite], bending.into());
                }
            }
        }
        if let Some(stiffness) = recipe.stiffness {
            recipe.triangles.iter().for_each(|&corners| self.membrane(corners, stiffness.into()));
        }
    }

    /// A plate that is bent to curvature `κ` turns by `κ` times the wings' mean height here, and stores `B κ² / 2`
    /// for each unit of area.
    fn hinge(&mut self, corners: [u32; 4], bending: f64) {
        let [edge, left, right] = [1, 2, 3].map(|corner| self.span(corners[0], corners[corner]));
        let (axis, length) = (edge.normalize(), edge.norm());
        let (left, right) = (axis.cross(&left), right.cross(&axis));
        let (heights, [left, right]) = ([left.norm(), right.norm()], [left.normalize(), right.normalize()]);
        let stiffness = FREE_EDGES * 2.0 * bending * length / (heights[0] + heights[1]);
        let [first, second] = heights.map(f64::recip);
        self.hold(corners, stiffness, [first + second, first + second, first, second]);
        let shape = [left.dot(&right) as f32, right.cross(&left).dot(&axis) as f32];
        self.elements.hinges.push(Element::new(corners, shape, [stiffness as f32]));
    }

    /// Plane stress: a change of area meets `E / 2 (1 − ν)`, and each shear `E / 2 (1 + ν)`.
    fn membrane(&mut self, corners: [u32; 3], modulus: f64) {
        let (first, second) = (self.span(corners[0], corners[1]), self.span(corners[0], corners[2]));
        let (base, along) = (first.norm(), second.dot(&first.normalize()));
        let (height, poisson) = (first.cross(&second).norm() / base, f64::from(self.recipe.poisson.unwrap_or(0.0)));
        let (u, v, w) = (base.recip(), -along / (base * height), height.recip());
        let [swelling, shear] = [1.0 - poisson, 1.0 + poisson].map(|part| base * height * modulus / (4.0 * part));
        self.hold(corners, swelling + shear, [Vector2::new(u, v + w).norm(), Vector2::new(u, v).norm(), w]);
        let stiffness = [swelling, shear, shear].map(|stiffness| stiffness as f32);
        self.elements.membranes.push(Element::new(corners, [u as f32, v as f32, w as f32], stiffness));
    }

    fn tetrahedron(&mut self, corners: [u32; 4]) {
        let spans = Matrix3::from_columns(&[1, 2, 3].map(|corner| self.span(corners[0], corners[corner])));
        let (size, inverse) = (spans.determinant().abs() / 6.0, spans.try_inverse().unwrap_or_default());
        let [a, b, c] = [0, 1, 2].map(|row| inverse.row(row).transpose());
        let young = f64::from(self.recipe.young.unwrap_or(YOUNG));
        let poisson = f64::from(self.recipe.poisson.unwrap_or(SOLID_POISSON));
        let (shear, bulk) = (young / (2.0 + 2.0 * poisson), young / (3.0 - 6.0 * poisson));
        self.hold(corners, size * (bulk + shear * 4.0 / 3.0), [a + b + c, a, b, c].map(|slope| slope.norm()));
        let slopes: [Vector; 3] = [a, b, c].map(|slope| slope.cast());
        let shape = std::array::from_fn(|index| slopes[index / 3][index % 3]);
        self.elements.tetrahedra.push(Element::new(
            corners,
            shape,
            [2.0 * shear * size, bulk * size].map(|k| k as f32),
        ));
    }
}
