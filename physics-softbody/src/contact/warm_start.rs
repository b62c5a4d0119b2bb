//! Finding the last step's link between the same two features.

use physics_constraints::particles::Link;

/// Names the features that a link is between. A face is named by its id, and an edge by three times that plus its
/// first corner.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names describe the fields")]
pub enum Key {
    Vertex {
        collider: u32,
        part: u32,
        vertex: u32,
    },
    /// A face against a part's nearest point, or against its corner `corner - 1`.
    Face {
        collider: u32,
        part: u32,
        face: u32,
        corner: u32,
    },
    /// `kind` tells an own vertex on a face, the reverse, and two edges apart.
    Soft {
        group: u32,
        kind: u32,
        own: u32,
        other: u32,
    },
    Attachment {
        body: u32,
        vertex: u32,
        axis: u32,
    },
}

/// The bits of a key's second word that tell its kind.
const KIND: u32 = 30;

impl From<Key> for [u32; 4] {
    #[inline]
    fn from(key: Key) -> Self {
        match key {
            Key::Vertex { collider, part, vertex } => [collider, 0, part, vertex],
            Key::Face { collider, part, face, corner } => [collider, 1 << KIND | corner, part, face],
            Key::Soft { group, kind, own, other } => [group, 2 << KIND | kind, own, other],
            Key::Attachment { body, vertex, axis } => [body, 3 << KIND | axis, 0, vertex],
        }
    }
}

impl Key {
    /// A key that is equal for links against the same collider, soft body or attached body.
    pub fn partner_of(link: &Link) -> [u32; 2] {
        [link.key[0], (link.key[1] >> KIND).max(1)]
    }

    /// The part of that collider.
    pub fn part_of(link: &Link) -> u32 {
        link.key[2]
    }

    /// The index of the collider that a link is against.
    pub fn collider_of(link: &Link) -> Option<u32> {
        (link.key[1] >> KIND < 2).then_some(link.key[0])
    }
}

/// The last step's links, in a hash table. Nothing depends on its order.
#[derive(Clone, Debug, Default)]
pub struct WarmStartCache {
    links: Vec<Link>,
    places: Vec<u32>,
}

impl WarmStartCache {
    /// Takes the links over, and leaves the list empty.
    pub fn store(&mut self, links: &mut Vec<Link>) {
        std::mem::swap(&mut self.links, links);
        links.clear();
        self.places.clear();
        self.places.resize((3 * self.links.len()).next_power_of_two(), u32::MAX);
        for (index, link) in (0..).zip(&self.links) {
            let mut place = self.home(link.key);
            while self.places[place] != u32::MAX {
                place = (place + 1) & (self.places.len() - 1);
            }
            self.places[place] = index;
        }
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<&Link> {
        self.named(key.into())
    }

    /// By the `key` as a link has it.
    #[inline]
    pub fn named(&self, key: [u32; 4]) -> Option<&Link> {
        let mut place = self.home(key);
        loop {
            let link = self.links.get(*self.places.get(place)? as usize)?;
            if link.key == key {
                return Some(link);
            }
            place = (place + 1) & (self.places.len() - 1);
        }
    }

    #[inline]
    fn home(&self, key: [u32; 4]) -> usize {
        let mix = |hash: u64, word: u32| (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (key.into_iter().fold(0, mix) >> 32) as usize & self.places.len().wrapping_sub(1)
    }
}
