//! What a run leaves behind, for the measures, the replays and the animations.

pub(crate) mod cast;
mod frame;
pub(crate) mod judge;
pub(crate) mod mesh;
mod soft_overlap;
pub(crate) mod timeline;

use physics_world::nalgebra::Vector3;
use physics_world::scene::Simulation;

use self::cast::Cast;
use self::judge::Judge;
use crate::results::Reading;

pub use frame::{BodyState, Frame, JointState, SoftState};
pub(crate) use frame::{Node, Topology};

/// Bodies and vertices, over all the frames of a recording.
const MOST_STATES: u64 = 1_500_000;
const MOST_FRAMES: u64 = 6000;

/// The frames of one run of a scene: every step of a small scene, and evenly spaced steps of a large one.
///
/// A name that the scene lacks gives a state of NaNs, so a measure that uses it misses.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The scene before its first step.
    pub(crate) start: Simulation,
    /// Never empty.
    pub(crate) frames: Vec<Frame>,
    /// Steps from one frame to the next. The last frame may come sooner.
    pub(crate) stride: u64,
    pub(crate) cast: Cast,
}

impl Recording {
    /// Begins with the present state of a simulation that will run until `last_step`.
    pub(crate) fn begin(start: &Simulation, last_step: u64) -> Self {
        let (first, steps) = (Frame::of(start, None), last_step.saturating_sub(start.step_count()));
        let frames = (MOST_STATES / first.size().max(1) as u64).clamp(2, MOST_FRAMES);
        let stride = steps.div_ceil(frames).max(1);
        Self { start: start.clone(), frames: vec![first], stride, cast: Cast::begin(start) }
    }

    /// Takes a frame, if one is due.
    pub(crate) fn observe(&mut self, simulation: &Simulation, is_last: bool) {
        if is_last || simulation.step_count().is_multiple_of(self.stride) {
            self.frames.push(Frame::of(simulation, self.frames.last()));
            self.cast.observe(simulation);
        }
    }

    /// For a run whose length is not known: drops every other frame once there are too many.
    pub(crate) fn thin(&mut self) {
        if self.frames.len() as u64 > (MOST_STATES / self.frames[0].size().max(1) as u64).clamp(2, MOST_FRAMES) {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
    }

    /// The scene before its first step, which gives masses, shapes and names.
    pub fn start(&self) -> &Simulation {
        &self.start
    }

    /// All the frames, from the start to the end.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The last frame.
    pub fn end(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    /// A body's state in one of the frames.
    pub fn body(&self, name: &str, frame: &Frame) -> BodyState {
        let names = self.start.bodies();
        let state = names.id(name).and_then(|id| *frame.bodies.get(names.place(id)?)?);
        state.unwrap_or_else(BodyState::unknown)
    }

    /// A joint's state in one of the frames. A name that the scene lacks gives a broken joint.
    pub fn joint(&self, name: &str, frame: &Frame) -> JointState {
        let names = self.start.joints();
        names.id(name).and_then(|id| frame.joints.get(names.place(id)?).copied()).unwrap_or(JointState::GONE)
    }

    /// A body's states from `time` s on.
    pub fn since(&self, time: f64, name: &str) -> impl Iterator<Item = BodyState> {
        self.frames.iter().filter(move |frame| frame.time >= time - 1e-9).map(move |frame| self.body(name, frame))
    }

    /// A body's state at the end.
    pub fn last(&self, name: &str) -> BodyState {
        self.body(name, self.end())
    }

    /// A soft body's vertices in one of the frames, in m. A name that the scene lacks gives none.
    pub fn vertices<'a>(&self, name: &str, frame: &'a Frame) -> &'a [physics_world::Point] {
        let names = self.start.soft_bodies();
        names.id(name).and_then(|id| frame.soft.get(names.place(id)?)).map_or(&[], |soft| &soft.positions)
    }

    /// From where a body started to where it ended, in m.
    pub fn moved(&self, name: &str) -> Vector3<f64> {
        self.last(name).position - self.body(name, &self.frames[0]).position
    }

    /// The gauges at up to `count` evenly spaced frames, and at the last. Each costs about as much as a few steps.
    pub fn readings(&self, count: usize) -> Vec<Reading> {
        let mut judge = Judge::new(&self.start);
        self.sample(self.frames.len().div_ceil(count.max(1))).map(|frame| judge.read(frame).0).collect()
    }

    /// The gauges at the end.
    pub fn last_reading(&self) -> Reading {
        Judge::new(&self.start).read(self.end()).0
    }

    /// What `read` finds in the scene as it was in each frame, up to any that no world could hold.
    pub(crate) fn posed<T>(&self, read: impl Fn(&Simulation) -> T) -> Vec<T> {
        let mut judge = Judge::new(&self.start);
        self.frames.iter().map_while(|frame| judge.pose(frame).ok().map(&read)).collect()
    }

    /// Kinetic plus potential energy in each frame, in J.
    pub(crate) fn energies(&self) -> Vec<f64> {
        self.posed(|scene| scene.kinetic_energy() + scene.potential_energy())
    }

    /// When a soft body is first drawn, in s. As with a [part](Cast::parts), one that starts switched off and does not
    /// stay so has yet to come in.
    pub(crate) fn soft_arrival(&self, place: usize) -> f64 {
        self.frames.iter().find(|frame| !frame.soft[place].disabled).unwrap_or(&self.frames[0]).time
    }

    /// Every `every`th frame, and the last.
    pub(crate) fn sample(&self, every: usize) -> impl Iterator<Item = &Frame> {
        self.frames[..self.frames.len() - 1].iter().step_by(every.max(1)).chain([self.end()])
    }
}
