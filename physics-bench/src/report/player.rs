//! The replay's part of a page, and the links that lead to it.

use super::markup::{each, escape};
use super::replay::Replay;

const VIEWER: [&str; 9] = [
    include_str!("../../viewer/geometry.js"),
    include_str!("../../viewer/replay.js"),
    include_str!("../../viewer/painter.js"),
    include_str!("../../viewer/stage.js"),
    include_str!("../../viewer/ground.js"),
    include_str!("../../viewer/camera.js"),
    include_str!("../../viewer/panes.js"),
    include_str!("../../viewer/input.js"),
    include_str!("../../viewer/player.js"),
];

/// `heading` is markup. With no replay there is no player.
pub fn player(heading: &str, replays: &[Replay]) -> String {
    let Some(first) = (0..replays.len()).max_by_key(|&i| replays[i].interest) else { return String::new() };
    let numbered = Vec::from_iter(replays.iter().enumerate());
    let options = each(numbered.chunk_by(|a, b| a.1.group == b.1.group), |group| {
        let options = each(group, |&(i, replay)| {
            let (name, selected) = (escape(&replay.name), if i == first { " selected" } else { "" });
            format!(r#"<option value="{name}" data-replay="replay-{i}"{selected}>{name}</option>"#)
        });
        format!(r#"<optgroup label="{}">{options}</optgroup>"#, escape(&group[0].1.group))
    });
    let data = each(numbered, |(i, replay)| {
        format!("<script type=\"text/plain\" id=\"replay-{i}\">{}</script>\n", replay.base64)
    });
    let (controls, script) = (include_str!("../../viewer/player.html"), VIEWER.join("\n"));
    let header = format!(r#"{heading}<select id="scene" aria-label="Scene" autocomplete="off">{options}</select>"#);
    format!("{}{data}<script type=\"module\">{script}</script>", controls.replace("<!-- header -->", &header))
}

/// `markup` as a link to a scene's replay, if it has one.
pub fn link(scene: &str, replays: &[Replay], markup: &str) -> Option<String> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:/".contains(&byte);
    let address =
        each(scene.bytes(), |byte| if plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") });
    replays.iter().any(|replay| replay.name == scene).then(|| format!(r##"<a href="#replay={address}">{markup}</a>"##))
}
