//! Traces: one line of JSON for each state of a simulation.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use physics_core::{BodyId, SoftBodyId, Vector};
use serde::{Serialize, Serializer};

use super::Simulation;
use crate::{Event, JointEvent, SoftEvent, SoftEventKind};

/// Writes the states of a simulation as JSON Lines, with every number in full precision.
///
/// Call [`observe`](Self::observe) after every step, and [`write`](Self::write) whenever a line is wanted.
/// A line holds the events since the line before it.
#[derive(Debug)]
pub struct Trace<W> {
    output: W,
    tracer: Tracer,
}

/// All of a trace but its output.
#[derive(Debug, Default)]
struct Tracer {
    /// The world reports pairs of colliders and a trace reports pairs of bodies, so the former are counted.
    begun: HashMap<Pair, u32>,
    events: Vec<EventLine>,
    /// How many vertices each soft body had when its masses were last written.
    weighed: HashMap<SoftBodyId, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pair {
    bodies: [BodyId; 2],
    is_sensor: bool,
}

impl Pair {
    fn new([a, b]: [BodyId; 2], is_sensor: bool) -> Self {
        Self { bodies: [a.min(b), a.max(b)], is_sensor }
    }
}

#[derive(Serialize)]
struct Line<'a, B, J, S> {
    step: u64,
    time: f64,
    bodies: B,
    joints: J,
    soft: S,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    robots: BTreeMap<&'a str, RobotLine>,
    events: &'a [EventLine],
    energy: EnergyLine,
    residual: f64,
}

#[derive(Clone, Serialize)]
struct BodyLine {
    position: [f64; 3],
    rotation: [f64; 4],
    velocity: [f64; 3],
    angular_velocity: [f64; 3],
    asleep: bool,
    contact_force: [f64; 3],
}

#[derive(Serialize)]
struct JointLine {
    force: [f64; 3],
    torque: [f64; 3],
    broken: bool,
    position: f64,
    speed: f64,
}

#[derive(Serialize)]
struct RobotLine {
    positions: Vec<f64>,
    velocities: Vec<f64>,
    controls: Vec<f64>,
    sensors: Vec<f64>,
}

#[derive(Serialize)]
struct SoftLine {
    positions: Vec<[f64; 3]>,
    velocities: Vec<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    masses: Option<Vec<f64>>,
    asleep: bool,
}

#[derive(Serialize)]
struct EnergyLine {
    kinetic: f64,
    potential: f64,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum EventLine {
    ContactBegin { bodies: [String; 2] },
    ContactEnd { bodies: [String; 2] },
    SensorBegin { bodies: [String; 2] },
    SensorEnd { bodies: [String; 2] },
    JointBroken { joint: String },
    Torn { soft: String },
}

/// Names and values, written as a JSON object in their own order.
struct Entries<I>(I);

impl<'a, V: Serialize, I: Iterator<Item = (&'a str, V)> + Clone> Serialize for Entries<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

/// The exact value, not the shortest decimal that rounds to it as an `f32`.
fn exact(vector: Vector) -> [f64; 3] {
    vector.cast().into()
}

impl<W: Write> Trace<W> {
    /// Starts a trace of `simulation` as it is now, and writes that state as the first line.
    pub fn new(output: W, simulation: &Simulation) -> io::Result<Self> {
        let mut trace = Self { output, tracer: Tracer::new(simulation) };
        trace.write(simulation).map(|()| trace)
    }

    /// Takes note of the events of the step that has just ended.
    pub fn observe(&mut self, simulation: &Simulation) {
        self.tracer.observe(simulation);
    }

    /// Writes a line for the present state.
    pub fn write(&mut self, simulation: &Simulation) -> io::Result<()> {
        self.output.write_all(&self.tracer.line(simulation)?)
    }

    /// Flushes the output and hands it back.
    pub fn finish(mut self) -> io::Result<W> {
        self.output.flush().map(|()| self.output)
    }
}

/// What a trace says of robots, beyond their bodies and joints.
#[derive(Default)]
struct RobotLines<'a> {
    whole: BTreeMap<&'a str, RobotLine>,
    /// The links that are parts of other links' bodies.
    links: Vec<(String, BodyLine)>,
    /// The position and the speed of each hinge and slide, as its model counts them.
    joints: HashMap<String, [f64; 2]>,
}

impl<'a> RobotLines<'a> {
    fn of(simulation: &'a Simulation) -> Self {
        let mut lines = Self::default();
        for (name, robot) in
            simulation.robots().iter().filter_map(|(name, id)| Some((name, simulation.world.robot(id).ok()?)))
        {
            let (model, positions, velocities) = (robot.model(), robot.positions(), robot.velocities());
            let base = robot.links().next().and_then(|base| simulation.bodies.name(base.body)).unwrap_or_default();
            let prefix = base.strip_suffix(&model.links[0].name).unwrap_or_default();
            for (joint, [position, speed]) in
                model.joints.iter().zip(model.addresses()).filter(|(joint, _)| joint.kind.velocities() == 1)
            {
                lines.joints.insert(format!("{prefix}{}", joint.name), [positions[position], velocities[speed]]);
            }
            let links = model.links.iter().zip(robot.links()).zip(robot.contact_loads()).zip(robot.link_masses());
            for (((link, own), [force, _]), mass) in links {
                let name = format!("{prefix}{}", link.name);
                let line = BodyLine {
                    position: own.pose.position.into(),
                    rotation: own.pose.rotation.coords.cast().into(),
                    velocity: exact(
                        own.velocity + own.angular_velocity.cross(&(mass.centre() - own.pose.position.coords).cast()),
                    ),
                    angular_velocity: exact(own.angular_velocity),
                    asleep: simulation.world.body(own.body).is_ok_and(|body| body.is_asleep()),
                    contact_force: exact(force),
                };
                lines.links.extend(simulation.bodies.id(&name).is_none().then_some((name, line)));
            }
            lines.whole.insert(
                name,
                RobotLine { positions, velocities, controls: robot.controls().into(), sensors: robot.sensors() },
            );
        }
        lines
    }
}

impl Tracer {
    fn new(simulation: &Simulation) -> Self {
        let mut trace = Self::default();
        let world = &simulation.world;
        for pair in world.contacts.pairs(&world.bodies).filter(|pair| pair.is_touching()) {
            *trace.begun.entry(Pair::new(pair.bodies(), pair.is_sensor())).or_default() += 1;
        }
        trace
    }

    fn observe(&mut self, simulation: &Simulation) {
        let events = simulation.world.events();
        let names = |pair: Pair| pair.bodies.map(|body| simulation.body_name(body).into_owned());
        for event in events {
            if let Event::JointBroken(JointEvent { joint, .. }) = *event {
                let joint = simulation.joints.name(joint).map_or_else(|| joint.to_string(), String::from);
                self.events.push(EventLine::JointBroken { joint });
            } else if let Event::Soft(SoftEvent { soft, kind: SoftEventKind::Torn { .. }, .. }) = *event {
                let soft = simulation.soft.name(soft).map_or_else(|| soft.to_string(), String::from);
                self.events.push(EventLine::Torn { soft });
            }
        }
        // Begins go first, so that a pair of bodies that passes from one collider to the next never ends.
        for event in events {
            let pair = match event {
                Event::ContactBegin(touch) => Pair::new(touch.bodies, false),
                Event::SensorBegin(touch) => Pair::new(touch.bodies, true),
                _ => continue,
            };
            if *self.begun.entry(pair).and_modify(|count| *count += 1).or_insert(1) == 1 {
                let bodies = names(pair);
                self.events.push(if pair.is_sensor {
                    EventLine::SensorBegin { bodies }
                } else {
                    EventLine::ContactBegin { bodies }
                });
            }
        }
        for event in events {
            let pair = match event {
                Event::ContactEnd(touch) => Pair::new(touch.bodies, false),
                Event::SensorEnd(touch) => Pair::new(touch.bodies, true),
                _ => continue,
            };
            if let Some(count @ 2..) = self.begun.remove(&pair) {
                self.begun.insert(pair, count - 1);
            } else {
                let bodies = names(pair);
                self.events.push(if pair.is_sensor {
                    EventLine::SensorEnd { bodies }
                } else {
                    EventLine::ContactEnd { bodies }
                });
            }
        }
    }

    fn line(&mut self, simulation: &Simulation) -> io::Result<Vec<u8>> {
        let (world, robots) = (&simulation.world, RobotLines::of(simulation));
        let bodies = simulation.bodies.iter().filter_map(|(name, id)| {
            let body = world.body(id).ok()?;
            let line = BodyLine {
                position: body.position().into(),
                rotation: body.rotation().coords.cast().into(),
                velocity: exact(body.velocity()),
                angular_velocity: exact(body.angular_velocity()),
                asleep: body.is_asleep(),
                contact_force: exact(body.contact_force()),
            };
            Some((name, line))
        });
        let joints = simulation.joints.iter().filter_map(|(name, id)| {
            let joint = world.joint(id).ok()?;
            let (force, torque, broken) = (exact(joint.force()), exact(joint.torque()), joint.is_broken());
            let own = || [joint.position(), joint.speed()].map(f64::from);
            let [position, speed] = robots.joints.get(name).copied().unwrap_or_else(own);
            Some((name, JointLine { force, torque, broken, position, speed }))
        });
        let soft = simulation.soft.iter().filter_map(|(name, id)| {
            let soft = world.soft_body(id).ok()?;
            let is_new = self.weighed.get(&id) != Some(&soft.vertex_count());
            let line = SoftLine {
                positions: soft.positions().map(Into::into).collect(),
                velocities: soft.velocities().iter().copied().map(exact).collect(),
                masses: is_new.then(|| soft.masses().iter().copied().map(f64::from).collect()),
                asleep: soft.is_asleep(),
            };
            Some((name, line))
        });
        let line = Line {
            step: simulation.step_count(),
            time: simulation.time(),
            bodies: Entries(bodies.chain(robots.links.iter().map(|(name, line)| (name.as_str(), line.clone())))),
            joints: Entries(joints),
            soft: Entries(soft),
            robots: robots.whole,
            events: &self.events,
            energy: EnergyLine { kinetic: simulation.kinetic_energy(), potential: simulation.potential_energy() },
            residual: world.stats().solver.residual.into(),
        };
        let mut text = serde_json::to_vec(&line)?;
        self.events.clear();
        self.weighed.extend(world.soft_bodies().map(|soft| (soft.id(), soft.vertex_count())));
        text.push(b'\n');
        Ok(text)
    }
}
