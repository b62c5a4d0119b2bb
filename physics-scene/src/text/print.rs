//! Writes a scene's tree as TOML, laid out as a person would type it.

use serde_json::{Map, Value};

/// These lead their table, in this order. The other keys follow by the alphabet.
const LEADING: [&str; 15] = [
    "format", "world", "name", "time", "do", "kind", "shape", "solver", "bodies", "position", "rotation", "material",
    "body", "joint", "soft",
];
const TRAILING: [&str; 2] = ["collider", "action"];

pub(crate) fn toml(document: &Map<String, Value>) -> String {
    let (mut top, mut sections) = (String::new(), String::new());
    for (key, value) in ordered(document) {
        match value {
            Value::Object(table) => sections += &format!("\n[{}]\n{}", bare(key), lines(table)),
            Value::Array(list) if list.iter().all(Value::is_object) => {
                for table in list.iter().filter_map(Value::as_object) {
                    sections += &format!("\n[[{}]]\n{}", bare(key), lines(table));
                }
            }
            _ => top += &format!("{} = {}\n", bare(key), inline(value)),
        }
    }
    (top + &sections).trim_start().into()
}

fn ordered(table: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = table.iter().filter(|(_, value)| !value.is_null()).collect();
    entries.sort_by_key(|(key, _)| {
        let leading = LEADING.iter().position(|leading| leading == key);
        (TRAILING.contains(&key.as_str()), leading.unwrap_or(LEADING.len()), *key)
    });
    entries
}

fn lines(table: &Map<String, Value>) -> String {
    ordered(table).into_iter().map(|(key, value)| format!("{} = {}\n", bare(key), inline(value))).collect()
}

fn inline(value: &Value) -> String {
    match value {
        Value::Array(list) => format!("[{}]", list.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(table) => {
            let entries = ordered(table).into_iter().map(|(key, value)| format!("{} = {}", bare(key), inline(value)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        // JSON's spelling of words and numbers is TOML's too, but for one control character.
        _ => value.to_string().replace('\u{7f}', "\\u007f"),
    }
}

fn bare(key: &str) -> String {
    let plain = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if plain { key.into() } else { inline(&key.into()) }
}
