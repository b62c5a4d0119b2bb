//! Rewrites a scene without its conveniences, for programs that read only the core of the format.

use serde_json::{Map, Value};

use super::error::Result;
use super::repeat::Repeat;
use super::shape::read_mesh_file;
use super::table::Table;
use super::{Scene, export, limits, soft};

type Entries = Map<String, Value>;

impl Scene {
    /// The same scene with every body named and written out, and no named materials or mesh files.
    #[doc(hidden)]
    pub fn to_plain(&self) -> Result<Self> {
        let root = Table::root(self);
        let mut materials = Entries::new();
        for table in root.tables("material")? {
            materials.insert(table.get("name")?.unwrap_or("").into(), resolved(&table, &materials).into());
        }
        let mut bodies = Vec::new();
        for table in root.tables("body")? {
            let mut body = lowered(table.entries());
            body.remove("repeat");
            let colliders =
                table.tables("collider")?.iter().map(|table| collider(table, &materials)).collect::<Result<_>>()?;
            body.insert("collider".into(), colliders);
            let name = table.get::<&str>("name")?.map_or(format!("body {}", bodies.len() + 1), String::from);
            let position = table.get::<physics_core::Point>("position")?.unwrap_or_default();
            for (name, offset) in Repeat::read(&table, limits::BODIES)?.copies(&name) {
                body.extend([
                    ("name".into(), name.into()),
                    ("position".into(), (position + offset).coords.as_slice().into()),
                ]);
                bodies.push(Value::from(body.clone()));
            }
        }
        let mut document = self.document.clone();
        document.remove("material");
        document.insert("body".into(), bodies.into());
        for key in ["joint", "field", "action"].into_iter().filter(|key| root.has(key)) {
            document.insert(key.into(), root.tables(key)?.iter().map(|table| lowered(table.entries())).collect());
        }
        if root.has("soft") {
            document.insert("soft".into(), root.tables("soft")?.iter().map(soft_body).collect::<Result<_>>()?);
        }
        Self::new(&self.name, document.into(), None)
    }
}

fn collider(table: &Table, materials: &Entries) -> Result<Entries> {
    let mut entries = resolved(table, materials);
    if let Some(path) = table.path("file")? {
        let file = read_mesh_file(table, &path)?;
        entries.remove("file");
        entries.insert("vertices".into(), file.vertices.iter().map(|vertex| vertex.as_slice()).collect());
        entries.insert("triangles".into(), file.triangles.iter().map(|triangle| triangle.as_slice()).collect());
    }
    Ok(entries)
}

fn soft_body(table: &Table) -> Result<Entries> {
    let mut entries = lowered(table.entries());
    entries
        .retain(|key, _| !soft::SOURCE_KEYS.contains(&key.as_str()) && !["triangles", "beams"].contains(&key.as_str()));
    let mesh = export::soft::mesh_table(&soft::read_source(table, table.need_choice("kind", &soft::KINDS)?)?);
    entries.extend(mesh.as_object().cloned().unwrap_or_default());
    Ok(entries)
}

/// The keys of the table's named material, and then its own.
fn resolved(table: &Table, materials: &Entries) -> Entries {
    let named = table.raw("material").and_then(|name| materials.get(name.as_str()?)?.as_object());
    let mut entries = named.cloned().unwrap_or_default();
    entries.extend(lowered(table.entries()));
    entries.retain(|key, _| key != "material" && key != "name");
    entries
}

/// With the fixed words in small letters.
fn lowered(entries: &Entries) -> Entries {
    let given = entries.iter().filter(|(_, value)| !value.is_null());
    let lower = |(key, value): (&String, &Value)| match (key.as_str(), value.as_str()) {
        ("kind" | "shape" | "do", Some(word)) => (key.clone(), word.to_lowercase().into()),
        _ => (key.clone(), value.clone()),
    };
    given.map(lower).collect()
}
