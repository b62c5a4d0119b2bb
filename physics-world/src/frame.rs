//! Steps of one length under frames of any length.

use physics_core::internal::Check;

use crate::math::{rotation_by, turn_of};
use crate::{BodyId, Event, Pose, Result, World};

/// Time that falls short of a step by this share of one still counts as a step, so that frames at the steps' own
/// rate take one each, however their lengths were rounded.
const ROUNDING: f64 = 1e-6;

/// Steps a world at a fixed rate, keeps the events of all of a frame's steps, and gives smooth poses to draw.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default())?;
/// let ball = world.add_body(Body::dynamic().collider(Collider::sphere(0.5)))?;
/// let mut frames = FrameLoop::new(60.0)?;
///
/// // Once a frame, with the time that the last one took:
/// frames.advance(&mut world, 0.025)?;
/// for event in frames.events() {
///     println!("{event:?}");
/// }
/// let pose = frames.pose(&world, ball)?;
/// assert!(pose.position.y < 0.0 && pose.position.y > world.body(ball)?.position().y);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FrameLoop {
    /// In s.
    step: f64,
    longest_frame: f64,
    /// The time that has passed and is not yet simulated, in steps.
    owed: f64,
    /// In s.
    dropped: f64,
    events: Vec<Event>,
    /// The bodies that the last step moved, in the order of their ids, with their poses before and after it.
    moves: Vec<(BodyId, [Pose; 2])>,
}

impl FrameLoop {
    /// A loop that takes `rate` steps a second.
    pub fn new(rate: f64) -> Result<Self> {
        let step = Check("frame loop").that((1e-3..=1e6).contains(&rate), "rate", rate, "from 0.001 to 1e6")?.recip();
        Ok(Self { step, longest_frame: step.max(0.1), owed: 0.0, dropped: 0.0, events: Vec::new(), moves: Vec::new() })
    }

    /// Sets the most time that one frame may simulate, in s. The default is 0.1, or one step if that is longer.
    ///
    /// The rest is dropped, so a machine that cannot keep up runs in slow motion instead of falling ever further behind.
    pub fn longest_frame(self, seconds: f64) -> Result<Self> {
        Check("frame loop").that(seconds > 0.0 && seconds <= 1e6, "longest_frame", seconds, "above 0 and up to 1e6")?;
        Ok(Self { longest_frame: seconds, ..self })
    }

    /// Lets `seconds` pass, and returns how many steps that took.
    pub fn advance(&mut self, world: &mut World, seconds: f64) -> Result<usize> {
        self.advance_with(world, seconds, |_| Ok(()))
    }

    /// As [`advance`](Self::advance), with a call before each step: the place for forces and controls. An error ends the frame early,
    /// with the events so far kept.
    pub fn advance_with(
        &mut self,
        world: &mut World,
        seconds: f64,
        mut before_step: impl FnMut(&mut World) -> Result<()>,
    ) -> Result<usize> {
        Check("frame").that(
            seconds >= 0.0 && seconds.is_finite(),
            "length",
            seconds,
            "a finite number, zero or more",
        )?;
        let taken = seconds.min(self.longest_frame);
        self.dropped += seconds - taken;
        self.owed += taken / self.step;
        let steps = (self.owed + ROUNDING).floor();
        self.owed = (self.owed - steps).max(0.0);
        self.events.clear();
        for _ in 0..steps as usize {
            self.moves.clear();
            before_step(world)?;
            world.step(self.step_length())?;
            self.events.extend_from_slice(world.events());
        }
        if steps > 0.0 {
            self.moves.extend(
                world
                    .moved_bodies()
                    .map(|body| (body.id(), [world.contacts.pose_before(body.id(), &world.bodies), body.pose()])),
            );
            self.moves.sort_unstable_by_key(|&(id, _)| id);
        }
        Ok(steps as usize)
    }

    /// The events of all the steps of the last frame, in order. A frame with no step has none.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Where to draw a body: between its last two poses, and so one step behind. A body that has been teleported
    /// since is drawn where it is.
    pub fn pose(&self, world: &World, body: BodyId) -> Result<Pose> {
        let state = world.body(body)?;
        let moved = self.moves.binary_search_by_key(&body, |&(id, _)| id).ok().map(|place| self.moves[place].1);
        let Some([from, to]) = moved.filter(|[_, to]| *to == state.pose()) else { return Ok(state.pose()) };
        // It is the centre of mass that travels in a line.
        let (centre, turn) = (state.local_centre_of_mass(), turn_of(to.rotation * from.rotation.inverse()));
        let rotation = rotation_by(turn * self.fraction()) * from.rotation;
        let position = from.to_world(centre).lerp(&to.to_world(centre), self.owed) - (rotation * centre).cast::<f64>();
        Ok(Pose { position, rotation })
    }

    /// How far the frame is from the last step to the next, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.owed as f32
    }

    /// In s.
    pub fn step_length(&self) -> f32 {
        self.step as f32
    }

    /// All the time that frames have dropped for being too long, in s.
    pub fn dropped(&self) -> f64 {
        self.dropped
    }
}
