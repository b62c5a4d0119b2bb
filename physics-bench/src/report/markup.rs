//! Small pieces of HTML that the report's parts share.

/// One for each solver, in turn. They stay apart under the common kinds of colour blindness.
const COLOURS: [&str; 10] =
    ["#2166d1", "#e0710b", "#0e9573", "#b5459b", "#6d5a45", "#1fa3c4", "#c9303e", "#7a8a16", "#6a4fd0", "#4a5568"];

pub fn colour(solver: usize) -> &'static str {
    COLOURS[solver % COLOURS.len()]
}

/// Text that stays text, in an element or in a quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// A name after a dot of its colour.
pub fn keyed(colour: &str, name: &str) -> String {
    format!(r#"<span><i class="dot" style="background:{colour}"></i>{}</span>"#, escape(name))
}

/// A word on a ground of its tone: `good`, `bad` or `plain`.
pub fn badge(tone: &str, word: &str) -> String {
    format!(r#"<span class="verdict {tone}">{word}</span>"#)
}

/// Joins the markup of each item.
pub fn each<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

/// A whole page that needs no other file, and may fetch none.
pub fn page(title: &str, class: &str, body: &str) -> String {
    let (title, style) = (escape(title), include_str!("../../viewer/report.css"));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body><main class="{class}">
{body}
</main></body>
</html>
"#
    )
}
