//! Islands: the groups of awake bodies that constraints tie together. They are found anew in each step,
//! which costs a few nanoseconds a constraint and needs no splitting.

/// Marks a body that is in no island: one that is fixed, kinematic or asleep.
pub const NO_ISLAND: u32 = u32::MAX;

/// A union-find forest over the awake bodies.
#[derive(Clone, Debug, Default)]
pub struct Islands {
    /// By body index: the parent while bodies are being joined, and then the island.
    of_body: Vec<u32>,
    members: Vec<u32>,
}

impl Islands {
    /// Starts again, with each of the rising `awake` indices alone. All indices are below `places`.
    pub fn reset(&mut self, awake: &[u32], places: usize) {
        self.members.drain(..).for_each(|body| self.of_body[body as usize] = NO_ISLAND);
        self.of_body.resize(places.max(self.of_body.len()), NO_ISLAND);
        self.members.extend_from_slice(awake);
        awake.iter().for_each(|&body| self.of_body[body as usize] = body);
    }

    /// Ties two bodies together, if both are awake. Says whether they were tied already.
    #[inline(always)]
    pub fn join(&mut self, ends: [u32; 2]) -> bool {
        let [a, b] = ends.map(|body| self.of(body));
        if a.max(b) == NO_ISLAND || a == b {
            return a.max(b) != NO_ISLAND;
        }
        let (a, b) = (self.root(ends[0]), self.root(ends[1]));
        // The lower index is the root, so a parent always comes before its children.
        self.of_body[a.max(b) as usize] = a.min(b);
        a == b
    }

    /// Numbers the islands in the order of their first bodies, and says how many there are.
    pub fn finish(&mut self) -> usize {
        let mut count = 0;
        for &body in &self.members {
            let parent = self.of_body[body as usize];
            self.of_body[body as usize] = if parent == body { count } else { self.of_body[parent as usize] };
            count += u32::from(parent == body);
        }
        count as usize
    }

    /// A body's island, once they are numbered.
    #[inline]
    pub fn of(&self, body: u32) -> u32 {
        self.of_body.get(body as usize).copied().unwrap_or(NO_ISLAND)
    }

    /// The island of a constraint between two bodies.
    #[inline]
    pub fn of_either(&self, [a, b]: [u32; 2]) -> u32 {
        self.of(a).min(self.of(b))
    }

    /// Cuts a list of constraints into runs that are all of one island, and gives each with its island.
    #[inline]
    pub fn runs<'a, T>(
        &self,
        mut rest: &'a [T],
        ends: impl Fn(&T) -> [u32; 2],
    ) -> impl Iterator<Item = (u32, &'a [T])> {
        std::iter::from_fn(move || {
            let island = self.of_either(ends(rest.first()?));
            let len = rest.iter().position(|item| self.of_either(ends(item)) != island).unwrap_or(rest.len());
            Some((island, rest.split_off(..len)?))
        })
    }

    #[inline(always)]
    fn root(&mut self, mut body: u32) -> u32 {
        loop {
            let parent = self.of_body[body as usize];
            let grandparent = self.of_body[parent as usize];
            if parent == grandparent {
                return parent;
            }
            self.of_body[body as usize] = grandparent;
            body = grandparent;
        }
    }
}
