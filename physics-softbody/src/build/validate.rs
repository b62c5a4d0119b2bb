//! Refusing descriptions that make no sense.

use std::fmt::Display;

use physics_core::internal::Check;
use physics_core::{Error, Point, Result};

use super::{MOST_VERTICES, Recipe, Settings, SoftKind};
use crate::topology::{self, volume};

/// An element is degenerate if it is thinner than this share of its longest edge.
const THINNEST: f64 = 1e-5;
/// The shortest edge, in m.
const SHORTEST: f64 = 1e-6;
/// The widest that a soft body may be, in m, since its vertices are `f32` about one origin.
const WIDEST: f64 = 1e5;

impl SoftKind {
    pub(crate) fn noun(self) -> &'static str {
        ["rope", "cloth", "solid", "beams"][self as usize]
    }
}

impl Settings {
    pub(crate) fn validate(&self, check: &Check<impl Display>) -> Result<()> {
        check.not_negative("damping", self.damping)?;
        check.not_negative("friction", self.friction)?;
        check.that(
            self.thickness > 0.0 && self.thickness <= 1e3,
            "thickness",
            self.thickness,
            "above 0, and at most 1000",
        )?;
        check.vector("wind", self.wind.unwrap_or_default())?;
        check.not_negative("drag", self.drag.unwrap_or_default())?;
        check.finite("gravity_scale", self.gravity_scale)?;
        check.positive("stretch_tolerance", self.stretch_tolerance).map(drop)
    }
}

impl Recipe {
    /// Checks everything but the attached bodies, winds the triangles alike, and sorts the pins.
    pub(crate) fn settle(&mut self) -> Result<()> {
        let check = Check(self.kind.noun());
        self.settings.validate(&check)?;
        self.check_material(&check)?;
        self.check_shape(&check)?;
        self.check_lists(&check)?;
        self.pins.sort_unstable();
        self.pins.dedup();
        if let Some(&(vertex, _)) = self.attachments.iter().find(|(vertex, _)| self.pins.binary_search(vertex).is_ok())
        {
            return Err(Error::invalid(check.0, "attach", vertex, "a vertex that is not pinned"));
        }
        match (topology::orient(&self.vertices, &mut self.triangles), self.pressure) {
            (Some(edge), Some(pressure)) => {
                let expected = format!("left out, since the surface is not closed: it is open at the edge {edge:?}");
                Err(Error::invalid(check.0, "pressure", pressure, expected))
            }
            (None, Some(pressure)) => {
                let encloses = topology::enclosed(&self.vertices, &self.triangles) > SHORTEST.powi(3);
                check.that(encloses, "pressure", pressure, "left out, since the surface encloses nothing").map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Checks one that was read from a file, and changes nothing.
    pub(crate) fn check_settled(&self) -> Result<()> {
        let check = Check(self.kind.noun());
        self.settings.validate(&check)?;
        self.check_material(&check)?;
        self.check_shape(&check)?;
        // Once the vertices have their masses, the list only tells that they were given one by one.
        Self { masses: None, ..self.clone() }.check_lists(&check)?;
        let owners = [
            (self.triangles.is_empty(), SoftKind::Cloth),
            (self.tetrahedra.is_empty(), SoftKind::Solid),
            (self.beams.is_empty(), SoftKind::Beams),
        ];
        let fits = owners.into_iter().all(|(is_empty, kind)| is_empty || kind == self.kind);
        physics_core::keep::require(fits && self.pins.is_sorted_by(|a, b| a < b), "a soft body's mesh")
    }

    fn check_material(&self, check: &Check<&str>) -> Result<()> {
        use SoftKind::{Beams, Cloth, Rope, Solid};
        let values: [(&str, Option<f32>, &[SoftKind]); 10] = [
            ("mass", self.mass, &[Rope, Cloth, Solid, Beams]),
            ("density", self.density, &[Solid]),
            ("stiffness", self.stiffness, &[Rope, Cloth, Beams]),
            ("young", self.young, &[Solid]),
            ("poisson", self.poisson, &[Cloth, Solid]),
            ("bending", self.bending, &[Rope, Cloth]),
            ("tear_strain", self.tear_strain, &[Cloth]),
            ("pressure", self.pressure, &[Cloth]),
            ("yield_force", self.yield_force, &[Beams]),
            ("break_force", self.break_force, &[Beams]),
        ];
        for (key, value, kinds) in values {
            let Some(value) = value else { continue };
            check.that(kinds.contains(&self.kind), key, value, "left out for this kind of soft body")?;
            match key {
                "poisson" if self.kind == Cloth => {
                    check.that((0.0..=0.5).contains(&value), key, value, "from 0 to 0.5")
                }
                "poisson" => check.that((0.0..0.5).contains(&value), key, value, "from 0 to under 0.5"),
                "bending" | "pressure" => check.not_negative(key, value),
                _ => check.positive(key, value),
            }?;
        }
        for beam in &self.beams {
            let own = [("length", beam.length), ("stiffness", beam.stiffness)].into_iter();
            for (key, value) in own.chain([("yield_force", beam.yield_force), ("break_force", beam.break_force)]) {
                value.map(|value| check.positive(key, value)).transpose()?;
            }
        }
        Ok(())
    }

    fn check_shape(&self, check: &Check<&str>) -> Result<()> {
        let vertices = &self.vertices[..];
        let refuse = |key: &str, corners: &[u32], expected: &str| {
            Err(Error::invalid(check.0, key, format_args!("degenerate at {corners:?}"), expected))
        };
        let longest = |corners: &[u32]| {
            let [low, high] = topology::extent(
                &corners.iter().map(|&at| vertices[at as usize]).collect::<smallvec::SmallVec<[_; 4]>>(),
            );
            (high - low).norm().max(SHORTEST)
        };
        let is_short = |ends: &[u32; 2]| longest(ends) <= SHORTEST;
        match self.kind {
            SoftKind::Rope => {
                places(check, "vertices", vertices, 2)?;
                let short = (1..vertices.len() as u32).map(|end| [end - 1, end]).find(is_short);
                short.map_or(Ok(()), |ends| refuse("vertices", &ends, "apart from their neighbours"))
            }
            SoftKind::Cloth => {
                mesh(check, vertices, &self.triangles, "triangles")?;
                let is_thin =
                    |corners: &&[u32; 3]| topology::area(vertices, **corners) <= THINNEST * longest(*corners).powi(2);
                self.triangles
                    .iter()
                    .find(is_thin)
                    .map_or(Ok(()), |at| refuse("triangles", at, "triangles with an area"))
            }
            SoftKind::Solid => {
                mesh(check, vertices, &self.tetrahedra, "tetrahedra")?;
                let is_thin = |corners: &&[u32; 4]| {
                    volume(vertices, **corners).abs() <= THINNEST / 6.0 * longest(*corners).powi(3)
                };
                self.tetrahedra
                    .iter()
                    .find(is_thin)
                    .map_or(Ok(()), |at| refuse("tetrahedra", at, "tetrahedra with a volume"))
            }
            SoftKind::Beams => {
                places(check, "vertices", vertices, 1)?;
                indices(check, "beams", self.beams.iter().flat_map(|beam| beam.ends), vertices.len())?;
                let short = self.beams.iter().map(|beam| beam.ends).find(is_short);
                short.map_or(Ok(()), |ends| refuse("beams", &ends, "beams with a length"))
            }
        }
    }

    fn check_lists(&self, check: &Check<&str>) -> Result<()> {
        let count = self.vertices.len();
        let one_each = |key: &str, len: Option<usize>| match len {
            Some(len) if len != count => Err(Error::invalid(
                check.0,
                key,
                format_args!("{len} long"),
                format!("one for each of the {count} vertices"),
            )),
            _ => Ok(()),
        };
        one_each("start", self.start.as_ref().map(Vec::len))?;
        one_each("velocities", self.velocities.as_ref().map(Vec::len))?;
        one_each("masses", self.masses.as_ref().map(Vec::len))?;
        self.start.iter().try_for_each(|start| places(check, "start", start, 0))?;
        check.vector("velocity", self.velocity)?;
        self.velocities.iter().flatten().try_for_each(|&velocity| check.vector("velocities", velocity).map(drop))?;
        self.masses.iter().flatten().try_for_each(|&mass| check.positive("masses", mass).map(drop))?;
        indices(check, "pins", self.pins.iter().copied(), count)?;
        indices(check, "attach", self.attachments.iter().map(|&(vertex, _)| vertex), count)?;
        let Some((vertices, triangles)) = &self.skin else { return Ok(()) };
        check.that(self.kind == SoftKind::Solid, "skin", "given", "left out for this kind of soft body")?;
        mesh(check, vertices, triangles, "skin")
    }
}

/// At least one element, over vertices that exist.
pub(super) fn mesh<const N: usize>(
    check: &Check<&str>,
    vertices: &[Point],
    elements: &[[u32; N]],
    key: &str,
) -> Result<()> {
    places(check, "vertices", vertices, N)?;
    check.that(!elements.is_empty(), key, format_args!("empty"), "a list of at least one")?;
    indices(check, key, elements.as_flattened().iter().copied(), vertices.len())
}

pub fn places(check: &Check<&str>, key: &str, points: &[Point], least: usize) -> Result<()> {
    if !(least..=MOST_VERTICES).contains(&points.len()) {
        let expected = format!("from {least} to {MOST_VERTICES} points");
        return Err(Error::invalid(check.0, key, format_args!("{} long", points.len()), expected));
    }
    points.iter().try_for_each(|&point| check.point(key, point).map(drop))?;
    let [low, high] = topology::extent(points);
    let width = (high - low).max();
    check.that(width <= WIDEST, key, format_args!("{width} m wide"), "at most 100 km wide").map(drop)
}

fn indices(check: &Check<&str>, key: &str, mut list: impl Iterator<Item = u32>, count: usize) -> Result<()> {
    let Some(index) = list.find(|&index| index as usize >= count) else { return Ok(()) };
    Err(Error::invalid(
        check.0,
        key,
        format_args!("at index {index}"),
        format!("indices under {count}, the number of vertices"),
    ))
}
