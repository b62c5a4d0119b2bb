//! All the joints of a simulation.

mod driving;
mod edit;
mod lower;
mod rebuild;
mod stepping;
mod supports;
mod view;

use physics_constraints::contact::WORLD;
use physics_constraints::joint::{JointConstraint, JointLink};
use physics_constraints::sparse::SparseJoint;
use physics_core::internal::{Arena, Check, Id, IndexSet};
use physics_core::keep::{CloneInPlace, Keep};
use physics_core::{BodyId, BodySet, JointId, Result};
use smallvec::SmallVec;

pub use edit::JointMut;
pub use view::JointRef;

use crate::JointBuilder;
use crate::builder::{Definition, Settings};

/// Joints under their ids. Those whose bodies are fixed or asleep cost a step nothing.
///
/// Calls take the [`BodySet`] that the joints belong to, so that they can wake what they disturb.
#[derive(CloneInPlace, Debug, Default, Keep)]
pub struct JointSet {
    // What lasts is in these three.
    entries: Arena<JointId, Entry>,
    /// By joint index. Only built-in joints use theirs.
    #[keep(cache)]
    joint_constraints: Vec<JointConstraint>,
    /// By joint index, as far as the last custom joint.
    sparse: Vec<SparseJoint>,

    /// By body index, the indices of its joints.
    of_body: Vec<SmallVec<[u32; 4]>>,
    /// The joints that the next step solves.
    #[keep(derived)]
    active: IndexSet,
    /// Those of them that need a look before or after each step.
    #[keep(derived)]
    watched: IndexSet,
    #[keep(derived)]
    links: Vec<JointLink>,
    #[keep(derived)]
    sparse_links: Vec<u32>,
    #[keep(derived)]
    links_outdated: bool,
    #[keep(derived)]
    supports: supports::Supports,
    broken: Vec<JointId>,
    /// Pairs of bodies that gained or lost a reason not to collide.
    exclusions: Vec<([BodyId; 2], bool)>,
}

#[derive(CloneInPlace, Debug, Keep)]
struct Entry {
    definition: Definition,
    bodies: SmallVec<[Option<BodyId>; 2]>,
    settings: Settings,
    broken: bool,
    /// The slowest speed that any of its motors is to keep.
    #[keep(derived)]
    running: Option<f32>,
    /// Whether it breaks, keeps its bodies awake, or has parameters that follow the poses.
    #[keep(derived)]
    watched: bool,
}

impl Entry {
    fn acts(&self) -> bool {
        self.settings.enabled && !self.broken
    }

    fn separates(&self) -> bool {
        self.acts() && !self.settings.collide
    }

    fn indices(&self) -> impl Iterator<Item = u32> + Clone {
        self.bodies.iter().flatten().map(|body| body.index())
    }
}

impl JointSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a joint, and wakes its bodies.
    pub fn insert(&mut self, joint: JointBuilder, bodies: &mut BodySet) -> Result<JointId> {
        let JointBuilder { definition, bodies: ends, settings, state } = joint;
        let (check, mut sorted) = (Check(definition.name()), ends.clone());
        ends.iter().flatten().try_for_each(|&body| bodies.index_of(body).map(drop))?;
        sorted.sort_unstable();
        let names = || ends.iter().map(|end| end.map_or("the world".into(), |id| id.to_string())).collect::<Vec<_>>();
        if sorted.is_empty() || sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            check.that(false, "bodies", names(), "different bodies: nothing can be joined to itself")?;
        }
        settings.validate(check.0)?;

        let mut entry = Entry { definition, bodies: ends, settings, broken: false, running: None, watched: false };
        let (mut constraint, mut sparse) =
            (JointConstraint::default(), SparseJoint { state, ..SparseJoint::default() });
        entry.lower(&mut constraint, &mut sparse, bodies)?;
        let custom = matches!(entry.definition, Definition::Custom(_));
        let id = self.entries.insert(entry);
        let index = id.index();
        put(&mut self.joint_constraints, index, constraint);
        if custom {
            put(&mut self.sparse, index, sparse);
        }
        self.of_body.resize_with(bodies.places().max(self.of_body.len()), SmallVec::new);
        self.entries[index].indices().for_each(|body| self.of_body[body as usize].push(index));
        self.note_change(index, false, bodies);
        Ok(id)
    }

    /// Takes a joint out, and wakes its bodies.
    pub fn remove(&mut self, id: JointId, bodies: &mut BodySet) -> Result<()> {
        let index = self.entries.index_of(id)?;
        let separated = self.entries[index].separates();
        self.entries[index].settings.enabled = false;
        self.note_change(index, separated, bodies);
        for body in self.entries.remove(id)?.indices() {
            let list = &mut self.of_body[body as usize];
            list.iter().rposition(|&joint| joint == index).map(|place| list.remove(place));
        }
        self.sparse.get_mut(index as usize).map(std::mem::take);
        Ok(())
    }

    /// Takes out every joint of a body. Call it before the body is removed.
    pub fn remove_with(&mut self, body: BodyId, bodies: &mut BodySet) -> Result<()> {
        let index = bodies.index_of(body)?;
        while let Some(&joint) = self.indices_of(index).last() {
            self.remove(self.entries.id_at(joint), bodies)?;
        }
        Ok(())
    }

    /// Reads a joint.
    pub fn get<'a>(&'a self, id: JointId, bodies: &'a BodySet) -> Result<JointRef<'a>> {
        self.entries.index_of(id).map(|_| JointRef { set: self, bodies, id })
    }

    /// Changes a joint.
    pub fn get_mut<'a>(&'a mut self, id: JointId, bodies: &'a mut BodySet) -> Result<JointMut<'a>> {
        self.entries.index_of(id).map(|_| JointMut { set: self, bodies, id })
    }

    /// Every joint, in an order that depends only on the calls made so far.
    pub fn iter<'a>(&'a self, bodies: &'a BodySet) -> impl Iterator<Item = JointRef<'a>> {
        self.entries.iter().map(move |(id, _)| JointRef { set: self, bodies, id })
    }

    /// The joints of one body, oldest first.
    pub fn of_body<'a>(&'a self, body: BodyId, bodies: &'a BodySet) -> impl Iterator<Item = JointRef<'a>> + use<'a> {
        let indices = self.indices_of(bodies.index_of(body).unwrap_or(WORLD)).iter();
        indices.map(move |&index| JointRef { set: self, bodies, id: self.entries.id_at(index) })
    }

    /// Whether a joint keeps these two bodies from colliding.
    pub fn separates(&self, first: BodyId, second: BodyId) -> bool {
        let lists = [first, second].map(|body| self.indices_of(body.index()));
        let mut joints = lists[usize::from(lists[1].len() < lists[0].len())].iter().map(|&index| &self.entries[index]);
        joints.any(|joint| joint.separates() && [first, second].iter().all(|&body| joint.bodies.contains(&Some(body))))
    }

    /// The joints that broke in the last step.
    pub fn broken(&self) -> &[JointId] {
        &self.broken
    }

    /// How many joints there are, broken and disabled ones included.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn indices_of(&self, body: u32) -> &[u32] {
        self.of_body.get(body as usize).map_or(&[], |list| list)
    }

    /// Follows up a change to a joint, which `separated` its bodies before it or did not.
    fn note_change(&mut self, index: u32, separated: bool, bodies: &mut BodySet) {
        let entry = &self.entries[index];
        if entry.separates() != separated {
            for (place, first) in entry.bodies.iter().enumerate() {
                let pairs = entry.bodies[..place].iter().filter_map(|second| first.zip(*second));
                self.exclusions.extend(pairs.map(|pair| (pair.into(), !separated)));
            }
        }
        self.relink(index, true, bodies);
    }
}

fn put<T: Default>(list: &mut Vec<T>, index: u32, item: T) {
    list.resize_with(list.len().max(index as usize + 1), T::default);
    list[index as usize] = item;
}
