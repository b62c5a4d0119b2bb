//! XML as a tree whose elements know their lines. COLLADA meshes and robots' models are read from it.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// Elements inside one another. Readers of the tree recurse.
pub const MOST_DEPTH: usize = 200;

/// One element. Prefixes of names are kept as they are, declared or not.
#[derive(Clone, Debug, Default)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
    /// Counted from 1.
    pub line: usize,
    /// For a reader that joins several files: which one it is from.
    pub file: usize,
}

/// What is wrong with a file, and on which line.
pub type Fault = (usize, String);

impl Element {
    /// Reads the root of a file in UTF-8, or in what its byte-order mark says.
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let text = crate::text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let breaks = Vec::from_iter(text.match_indices('\n').map(|(offset, _)| offset as u64));
        let line_at = |offset: u64| 1 + breaks.partition_point(|&end| end < offset);
        let (mut reader, mut open) = (Reader::from_str(&text), vec![Self::default()]);
        loop {
            let line = line_at(reader.buffer_position());
            let event = reader.read_event().map_err(|error| (line_at(reader.error_position()), error.to_string()))?;
            if let Event::Start(tag) | Event::Empty(tag) = &event {
                open.push(Self::open(tag, line).map_err(|error| (line, error.to_string()))?);
                if open.len() > MOST_DEPTH {
                    return Err((line, format!("elements lie more than {MOST_DEPTH} deep")));
                }
            }
            match (event, &mut open[..]) {
                (Event::Empty(_) | Event::End(_), [.., parent, last]) => {
                    parent.children.push(std::mem::take(last));
                    open.pop();
                }
                (Event::Text(text), [.., last]) => last.text += &text.into_inner(),
                (Event::Eof, [_, .., last]) => return Err((last.line, format!("<{}> is never closed", last.name))),
                (Event::Eof, [top]) => {
                    return match &mut top.children[..] {
                        [] => Err((1, "the file has no XML element".into())),
                        [root] => Ok(std::mem::take(root)),
                        [_, second, ..] => Err((second.line, "the file has a second root element".into())),
                    };
                }
                _ => {}
            }
        }
    }

    fn open(tag: &BytesStart<'_>, line: usize) -> quick_xml::Result<Self> {
        let attributes = tag.attributes().map(|attribute| {
            let attribute = attribute?;
            Ok((attribute.key.0.into(), attribute.normalized_value(XmlVersion::Implicit1_0)?.into()))
        });
        let attributes = attributes.collect::<quick_xml::Result<_>>()?;
        Ok(Self { name: tag.name().0.into(), attributes, line, ..Self::default() })
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> + Clone {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }
}
