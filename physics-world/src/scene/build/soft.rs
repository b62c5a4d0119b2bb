//! `[[soft]]`, and the action that changes one.

use physics_scene::internal::Place;
use physics_scene::{
    self as described, Attachment, Beams, ClothMesh, Line, RopeMesh, SoftChange, SoftKind, Solid, SolidMesh, Surface,
    VertexTarget,
};
use physics_softbody::internal::MOST_VERTICES;

use super::action::{Deed, Subject};
use super::{Given, if_given};
use crate::scene::{Result, Simulation};
use crate::{Beam, BodyId, Point, SoftBody, SoftBodyMut, Vector};

pub fn add(own: &described::SoftBody, at: &Place, simulation: &mut Simulation) -> Result<()> {
    let name = simulation.soft.choose(&own.name, at)?;
    let mut soft = rest_shape(own, at)?
        .given(own.mass, SoftBody::mass)
        .given(own.damping, SoftBody::damping)
        .given(own.friction, SoftBody::friction)
        .given(own.thickness, SoftBody::thickness)
        .given(own.drag, SoftBody::drag)
        .gravity_scale(own.gravity_scale)
        .given(own.stretch_tolerance, SoftBody::stretch_tolerance)
        .given(own.start.clone(), SoftBody::start)
        .velocity(own.velocity)
        .given(own.velocities.clone(), SoftBody::velocities)
        .given(own.masses.clone(), SoftBody::masses)
        .pins(own.pins.iter().copied())
        .given(own.wind, SoftBody::wind)
        .given(own.self_collision, SoftBody::self_collision)
        .layers(own.layers.0)
        .mask(own.mask.0)
        .user_data(own.user_data);
    for (vertex, body) in attachments(&own.attachments, at, simulation)? {
        soft = match body {
            Some(body) => soft.attach(vertex, body),
            None => soft.pins([vertex]),
        };
    }
    let id = at.accept(simulation.world.add_soft_body(soft))?;
    let mut soft = at.accept(simulation.world.soft_body_mut(id))?;
    at.accept(set_targets(&mut soft, &own.targets))?;
    soft.set_enabled(own.enabled);
    simulation.soft.insert(at, name, id)
}

/// Its mesh, moved into the world, and the material of its kind.
pub fn rest_shape(own: &described::SoftBody, at: &Place) -> Result<SoftBody> {
    let mut soft = match &own.kind {
        SoftKind::Rope(rope) => {
            let vertices = match &rope.mesh {
                RopeMesh::Line { line } => along(line, &at.inside("line"))?,
                RopeMesh::Listed { vertices } => vertices.clone(),
                _ => return Err(at.unsupported()),
            };
            SoftBody::rope(vertices).given(rope.stiffness, SoftBody::stiffness).given(rope.bending, SoftBody::bending)
        }
        SoftKind::Cloth(cloth) => sheet(&cloth.mesh, at)?
            .given(cloth.stiffness, SoftBody::stiffness)
            .given(cloth.poisson, SoftBody::poisson)
            .given(cloth.bending, SoftBody::bending)
            .given(cloth.tear_strain, SoftBody::tear_strain)
            .given(cloth.pressure, SoftBody::pressure),
        SoftKind::Solid(own) => solid(own, at)?,
        SoftKind::Beams(own) => beams(own, at)?,
        _ => return Err(at.unsupported()),
    };
    if own.position.is_some() || own.rotation.is_some() {
        let (position, rotation) = (own.position.unwrap_or_default(), own.rotation.unwrap_or_default().cast::<f64>());
        let skin = soft.0.skin.iter_mut().flat_map(|(vertices, _)| vertices);
        soft.0.vertices.iter_mut().chain(skin).for_each(|vertex| *vertex = position + rotation * vertex.coords);
    }
    Ok(soft)
}

fn along(&Line { from, to, cells, .. }: &Line, at: &Place) -> Result<Vec<Point>> {
    if !(1..MOST_VERTICES).contains(&(cells as usize)) {
        return Err(at.invalid("cells", format!("1 or more, for at most {MOST_VERTICES} vertices")));
    }
    Ok((0..=cells).map(|index| from + (to - from) * (f64::from(index) / f64::from(cells))).collect())
}

fn sheet(mesh: &ClothMesh, at: &Place) -> Result<SoftBody> {
    match mesh {
        ClothMesh::Grid { grid } => at.inside("grid").accept(SoftBody::grid(grid.corner, grid.u, grid.v, grid.cells)),
        ClothMesh::Surface(own) => surface(own, at).map(|(vertices, triangles)| SoftBody::cloth(vertices, triangles)),
        _ => Err(at.unsupported()),
    }
}

fn solid(own: &Solid, at: &Place) -> Result<SoftBody> {
    let solid = match &own.mesh {
        SolidMesh::Block { block } => {
            at.inside("box").accept(SoftBody::cuboid(Point::origin(), block.size, block.cells))?
        }
        SolidMesh::Filled { surface: outside, spacing } => {
            let (vertices, triangles) = surface(outside, at)?;
            at.accept(SoftBody::filled(vertices, triangles, *spacing))?
        }
        SolidMesh::Listed { vertices, tetrahedra } => SoftBody::solid(vertices.clone(), tetrahedra.clone()),
        _ => return Err(at.unsupported()),
    };
    let skin = own.skin.as_ref().map(|skin| surface(skin, &at.inside("skin"))).transpose()?;
    Ok(solid
        .given(skin, |solid, (vertices, triangles)| solid.skin(vertices, triangles))
        .given(own.density, SoftBody::density)
        .given(own.young, SoftBody::young)
        .given(own.poisson, SoftBody::poisson))
}

fn beams(own: &Beams, at: &Place) -> Result<SoftBody> {
    if own.beams.is_none() && own.special.is_none() {
        return Err(at.missing("beams", "a list of index pairs"));
    }
    let special = own.special.iter().flatten().map(|own| {
        let mut beam = Beam::from(own.ends);
        (beam.length, beam.stiffness) = (own.length, own.stiffness);
        (beam.yield_force, beam.break_force) = (own.yield_force, own.break_force);
        beam
    });
    Ok(SoftBody::beams(own.vertices.clone(), own.beams.iter().flatten().copied().map(Beam::from).chain(special))
        .given(own.stiffness, SoftBody::stiffness)
        .given(own.yield_force, SoftBody::yield_force)
        .given(own.break_force, SoftBody::break_force))
}

fn surface(own: &Surface, at: &Place) -> Result<(Vec<Point>, Vec<[u32; 3]>)> {
    match own {
        Surface::Listed { vertices, triangles } => Ok((vertices.clone(), triangles.clone())),
        Surface::File { file, scale } => {
            let (mesh, scale) = (at.mesh(file)?, scale.map_or(Vector::repeat(1.0), |scale| scale.0));
            Ok((
                mesh.vertices.iter().map(|vertex| vertex.component_mul(&scale).cast().into()).collect(),
                mesh.triangles,
            ))
        }
    }
}

/// Each vertex with its body. `None` is the fixed frame.
fn attachments(list: &[Attachment], at: &Place, simulation: &Simulation) -> Result<Vec<(u32, Option<BodyId>)>> {
    at.each("attach", list)
        .map(|(own, at)| Ok((own.vertex, simulation.body_or_world(&at, "body", &own.body)?)))
        .collect()
}

fn set_targets(soft: &mut SoftBodyMut<'_>, targets: &[VertexTarget]) -> physics_core::Result<()> {
    targets.iter().try_for_each(|target| soft.set_target(target.vertex, target.position, target.distance))
}

pub fn change(change: &SoftChange, at: &Place, simulation: &Simulation) -> Result<Deed> {
    let id = simulation.soft.find(at, "soft", &change.soft)?;
    let (attachments, change) = (attachments(&change.attachments, at, simulation)?, change.clone());
    Ok(Deed::new(Subject::Soft(id), move |world| {
        let mut soft = world.soft_body_mut(id)?;
        if_given(change.positions.as_deref(), |positions| set_positions(&mut soft, positions))?;
        change.release.iter().try_for_each(|&vertex| soft.release(vertex))?;
        change.pins.iter().try_for_each(|&vertex| soft.pin(vertex))?;
        for &(vertex, body) in &attachments {
            match body {
                Some(body) => soft.attach(vertex, body)?,
                None => soft.pin(vertex)?,
            }
        }
        set_targets(&mut soft, &change.targets)?;
        if_given(change.velocity, |velocity| soft.set_velocity(velocity))?;
        if_given(change.wind, |wind| soft.set_wind(wind))?;
        change.enabled.into_iter().for_each(|enabled| soft.set_enabled(enabled));
        set_keys(&mut soft, &change)?;
        // A balloon that has burst by then takes no more gas.
        let has_burst = soft.view().source(soft.view().vertex_count() as u32 - 1).is_some();
        if_given(change.pressure.filter(|_| !has_burst), |pressure| soft.set_pressure(pressure))
    }))
}

/// A run may have torn the body, and each vertex that was split off goes with the one that it came from.
fn set_positions(soft: &mut SoftBodyMut<'_>, given: &[Point]) -> physics_core::Result<()> {
    let (view, mut positions) = (soft.view(), given.to_vec());
    while let Some(source) = view.source(positions.len() as u32) {
        positions.push(positions[source as usize]);
    }
    soft.set_positions(positions)
}

fn set_keys(soft: &mut SoftBodyMut<'_>, change: &SoftChange) -> physics_core::Result<()> {
    (0..).zip(change.masses.iter().flatten()).try_for_each(|(vertex, &mass)| soft.set_vertex_mass(vertex, mass))?;
    for push in &change.push {
        if_given(push.to, |point| soft.move_pin(push.vertex, point))?;
        if_given(push.impulse, |impulse| soft.apply_impulse(push.vertex, impulse))?;
        if_given(push.force, |force| soft.apply_force(push.vertex, force))?;
    }
    if_given(change.damping, |rate| soft.set_damping(rate))?;
    if_given(change.friction, |friction| soft.set_friction(friction))?;
    if_given(change.drag, |drag| soft.set_drag(drag))?;
    if_given(change.gravity_scale, |scale| soft.set_gravity_scale(scale))?;
    if_given(change.self_collision, |collides| soft.set_self_collision(collides))?;
    if_given(change.layers, |layers| soft.set_layers(layers.0))?;
    if_given(change.mask, |mask| soft.set_mask(mask.0))
}
