//! Where a soft body's mesh comes from: lists, a line, a grid, a box or a file.

use physics_core::{Point, Vector};
use physics_softbody::internal::MOST_VERTICES;
use physics_softbody::{Beam, SoftBody, SoftKind};

use crate::scene::error::Result;
use crate::scene::shape::{read_mesh_file, read_scale};
use crate::scene::table::Table;

/// The keys that only say how to make the lists.
pub const KEYS: [&str; 9] = ["line", "grid", "box", "file", "spacing", "scale", "position", "rotation", "skin"];

pub fn read(table: &Table, kind: SoftKind) -> Result<SoftBody> {
    let mut soft = match kind {
        SoftKind::Rope => {
            SoftBody::rope(table.table("line")?.map_or_else(|| table.need("vertices"), |line| read_line(&line))?)
        }
        SoftKind::Cloth => match table.table("grid")? {
            Some(grid) => read_grid(&grid)?,
            None => surface(table).map(|(vertices, triangles)| SoftBody::cloth(vertices, triangles))?,
        },
        SoftKind::Solid => read_solid(table)?,
        _ => {
            let plain = table.get::<Vec<[u32; 2]>>("beams")?.unwrap_or_default().into_iter().map(Beam::from);
            let special = table.tables("beam")?.iter().map(read_beam).collect::<Result<Vec<_>>>()?;
            if !table.has("beams") && !table.has("beam") {
                return Err(table.missing("beams", "a list of index pairs"));
            }
            SoftBody::beams(table.need::<Vec<Point>>("vertices")?, plain.chain(special))
        }
    };
    let (position, rotation) = (table.get::<Point>("position")?, table.rotation("rotation")?);
    if position.is_some() || rotation.is_some() {
        let (position, rotation) = (position.unwrap_or_default(), rotation.unwrap_or_default().cast::<f64>());
        let skin = soft.0.skin.iter_mut().flat_map(|(vertices, _)| vertices);
        soft.0.vertices.iter_mut().chain(skin).for_each(|vertex| *vertex = position + rotation * vertex.coords);
    }
    Ok(soft)
}

fn read_line(table: &Table) -> Result<Vec<Point>> {
    let (from, to, cells) = (table.need::<Point>("from")?, table.need::<Point>("to")?, table.need::<usize>("cells")?);
    table.finish()?;
    if !(1..MOST_VERTICES).contains(&cells) {
        return Err(table.invalid("cells", format!("1 or more, for at most {MOST_VERTICES} vertices")));
    }
    Ok((0..=cells).map(|index| from + (to - from) * (index as f64 / cells as f64)).collect())
}

fn read_grid(table: &Table) -> Result<SoftBody> {
    let (corner, u, v) =
        (table.get::<Point>("corner")?.unwrap_or_default(), table.need::<Point>("u")?, table.need::<Point>("v")?);
    let cells = table.need("cells")?;
    table.finish()?;
    table.accept(SoftBody::grid(corner, u, v, cells))
}

fn read_solid(table: &Table) -> Result<SoftBody> {
    let solid = if let Some(cuboid) = table.table("box")? {
        let (size, cells) = (cuboid.need::<Point>("size")?, cuboid.need("cells")?);
        cuboid.finish()?;
        cuboid.accept(SoftBody::cuboid(Point::origin(), size, cells))?
    } else if table.has("file") || table.has("spacing") {
        let (vertices, triangles) = surface(table)?;
        table.accept(SoftBody::filled(vertices, triangles, table.need("spacing")?))?
    } else {
        SoftBody::solid(table.need::<Vec<Point>>("vertices")?, table.need::<Vec<[u32; 4]>>("tetrahedra")?)
    };
    let Some(skin) = table.table("skin")? else { return Ok(solid) };
    let (vertices, triangles) = surface(&skin)?;
    skin.finish().map(|()| solid.skin(vertices, triangles))
}

/// `vertices` and `triangles`, or those of a `file`, times its `scale`.
fn surface(table: &Table) -> Result<(Vec<Point>, Vec<[u32; 3]>)> {
    let Some(path) = table.path("file")? else { return Ok((table.need("vertices")?, table.need("triangles")?)) };
    let (file, scale) = (read_mesh_file(table, &path)?, read_scale(table)?.unwrap_or(Vector::repeat(1.0)));
    Ok((file.vertices.iter().map(|vertex| vertex.component_mul(&scale).cast().into()).collect(), file.triangles))
}

fn read_beam(table: &Table) -> Result<Beam> {
    let mut beam = Beam::from(table.need::<[u32; 2]>("ends")?);
    (beam.length, beam.stiffness) = (table.get("length")?, table.get("stiffness")?);
    (beam.yield_force, beam.break_force) = (table.get("yield_force")?, table.get("break_force")?);
    table.finish().map(|()| beam)
}
