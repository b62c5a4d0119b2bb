//! What a model must be like to be simulated, whether it was read, edited in code or taken from a snapshot.

use std::collections::HashSet;

use physics_core::internal::Check;
use physics_core::{Error, Result};

use super::{Dynamics, Equality, Frame, JointKind, Length, Model, Quantity, Source, Transmission};
use crate::error::brief;
use crate::limits::MODEL_ITEMS;

/// Checks the values of one item.
struct Item(String);

impl Item {
    fn new(noun: &str, name: &str) -> Self {
        Self(format!("{noun} \"{}\"", brief(name)))
    }

    fn that(&self, holds: bool, key: &str, value: impl std::fmt::Debug, expected: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Error::invalid(&self.0, key, format_args!("{value:?}"), expected)) }
    }

    fn place(&self, key: &str, place: usize, count: usize) -> Result<()> {
        self.that(place < count, key, place, &format!("under {count}"))
    }

    fn finite(&self, key: &str, values: &[f64]) -> Result<()> {
        self.that(values.iter().all(|value| value.abs() <= 1e18), key, values, "finite, and at most 1e18 in size")
    }

    fn sizes<const N: usize>(&self, values: [(&str, f64); N]) -> Result<()> {
        values
            .into_iter()
            .try_for_each(|(key, value)| self.that((0.0..=1e18).contains(&value), key, value, "zero or more"))
    }

    fn range(&self, key: &str, range: Option<[f64; 2]>) -> Result<()> {
        let range = range.unwrap_or_default();
        self.finite(key, &range).and(self.that(range[0] <= range[1], key, range, "two numbers, the lower first"))
    }

    fn frame(&self, frame: &Frame) -> Result<()> {
        self.finite("position", frame.translation.vector.as_slice())?;
        self.that(
            (frame.rotation.norm_squared() - 1.0).abs() < 1e-4,
            "rotation",
            frame.rotation.coords,
            "of unit length",
        )
    }
}

impl Model {
    /// Refuses a place that names no item, and a value that no item can have.
    pub fn validate(&self) -> Result<()> {
        let model = Item::new("model", &self.name);
        let Self { links, joints, geoms, sites, tendons, actuators, equalities, sensors, .. } = self;
        let counts =
            [links.len(), joints.len(), geoms.len(), tendons.len(), actuators.len(), equalities.len(), sensors.len()];
        let most = counts.into_iter().max().unwrap_or(0);
        model.that(most <= MODEL_ITEMS, "the count of one kind of item", most, &format!("at most {MODEL_ITEMS}"))?;
        model.that((1e-6..=1e3).contains(&self.time_step), "time step", self.time_step, "from 1e-6 to 1000 s")?;
        model.sizes([("density", self.density), ("viscosity", self.viscosity)])?;
        model.finite(
            "gravity, wind or magnetic field",
            &[self.gravity, self.wind, self.magnetic_field].map(|it| it.norm()),
        )?;
        self.check_tree()?;
        for geom in geoms {
            let (item, [sliding, spinning, rolling]) = (Item::new("geom", &geom.name), geom.surface.friction);
            item.place("link", geom.link, links.len()).and(item.frame(&geom.frame))?;
            item.sizes([("friction", sliding), ("friction", spinning), ("friction", rolling)])?;
        }
        for site in sites {
            let item = Item::new("site", &site.name);
            item.place("link", site.link, links.len()).and(item.frame(&site.frame))?;
        }
        self.pairs
            .iter()
            .flat_map(|pair| pair.geoms)
            .try_for_each(|geom| model.place("a pair's geom", geom, geoms.len()))?;
        self.exclusions.iter().flatten().try_for_each(|&link| model.place("an excluded link", link, links.len()))?;
        self.check_drives()?;
        self.check_sensors()?;
        self.keyframes.iter().try_for_each(|keyframe| {
            let lists = [
                ("qpos", &keyframe.positions, self.position_count()),
                ("qvel", &keyframe.velocities, self.velocity_count()),
                ("ctrl", &keyframe.controls, actuators.len()),
                ("act", &keyframe.activations, actuators.len()),
            ];
            let item = Item::new("keyframe", &keyframe.name);
            lists.into_iter().try_for_each(|(key, list, count)| {
                item.that(list.len() == count, &format!("the length of {key}"), list.len(), &count.to_string())?;
                item.finite(key, list)
            })
        })
    }

    fn check_tree(&self) -> Result<()> {
        Check("model").that(!self.links.is_empty(), "links", 0, "at least the fixed frame")?;
        let mut names = HashSet::new();
        for (place, link) in self.links.iter().enumerate() {
            let item = Item::new("link", &link.name);
            item.that(names.insert(&link.name), "name", &link.name, "that of no other link")?;
            item.place("parent", link.parent, place.max(1))?;
            item.frame(&link.frame).and(item.frame(&link.inertial_frame))?;
            item.sizes([("mass", link.mass), ("the least moment of inertia", link.moments.min())])?;
            item.finite("inertia", link.moments.as_slice())
                .and(item.finite("gravcomp", &[link.gravity_compensation]))?;
            item.that(
                !link.is_mocap || (place > 0 && link.parent == 0),
                "mocap",
                true,
                "only on a child of the world",
            )?;
        }
        names.clear();
        for (place, joint) in self.joints.iter().enumerate() {
            let item = Item::new("joint", &joint.name);
            item.that(names.insert(&joint.name), "name", &joint.name, "that of no other joint")?;
            let earliest = self.joints[..place].last().map_or(1, |before| before.link);
            item.that((earliest..self.links.len()).contains(&joint.link), "link", joint.link, "in the links' order")?;
            item.that(!self.links[joint.link].is_mocap, "link", &self.links[joint.link].name, "no mocap body")?;
            item.that((joint.axis.norm() - 1.0).abs() < 1e-6, "axis", joint.axis, "of unit length")?;
            item.finite("anchor or reference", &[joint.anchor.norm(), joint.reference, joint.rest])?;
            item.range("range", joint.range).and(item.range("force range", joint.force_range))?;
            let passive = [("armature", joint.armature), ("stiffness", joint.stiffness), ("friction", joint.friction)];
            item.sizes(passive).and(item.sizes([("damping", joint.damping)]))?;
            if joint.kind.velocities() > 1 {
                item.that(
                    joint.range.is_none(),
                    "range",
                    joint.range,
                    "left out: only hinges and slides can have one",
                )?;
            }
            if joint.kind == JointKind::Free {
                passive
                    .into_iter()
                    .try_for_each(|(key, value)| item.that(value == 0.0, key, value, "0 in a free joint"))?;
                let mut others = self.joints.iter().enumerate().filter(|&(other, _)| other != place);
                let is_alone = others.all(|(_, other)| !self.descends(joint.link, other.link));
                item.that(is_alone, "kind", joint.kind, "another, since some other joint moves its link")?;
            }
        }
        Ok(())
    }

    fn check_length(&self, item: &Item, length: Length) -> Result<()> {
        match length {
            Length::Tendon(tendon) => item.place("tendon", tendon, self.tendons.len()),
            Length::Joint(joint) => {
                item.place("joint", joint, self.joints.len())?;
                item.that(
                    self.joints[joint].kind.velocities() == 1,
                    "joint",
                    &self.joints[joint].name,
                    "a hinge or a slide",
                )
            }
        }
    }

    fn check_drives(&self) -> Result<()> {
        for tendon in &self.tendons {
            let item = Item::new("tendon", &tendon.name);
            item.that(
                (1..=100).contains(&tendon.terms.len()),
                "the count of joints",
                tendon.terms.len(),
                "from 1 to 100",
            )?;
            for &(joint, weight) in &tendon.terms {
                self.check_length(&item, Length::Joint(joint)).and(item.finite("coef", &[weight]))?;
            }
            item.range("range", tendon.range).and(item.range("force range", tendon.force_range))?;
            item.range("springlength", Some(tendon.rest))?;
            item.sizes([("stiffness", tendon.stiffness), ("damping", tendon.damping), ("friction", tendon.friction)])?;
        }
        for actuator in &self.actuators {
            let item = Item::new("actuator", &actuator.name);
            let has_length = match actuator.transmission {
                Transmission::Site(site) => item.place("site", site, self.sites.len()).map(|()| false),
                Transmission::Length(Length::Joint(joint)) => {
                    item.place("joint", joint, self.joints.len()).map(|()| self.joints[joint].kind.velocities() == 1)
                }
                Transmission::Length(tendon) => self.check_length(&item, tendon).map(|()| true),
            }?;
            let by_length = [actuator.gain[1], actuator.bias[1]];
            let expected = "0, since only a hinge, a slide or a tendon has a length";
            item.that(has_length || by_length == [0.0; 2], "the gain or bias by length", by_length, expected)?;
            item.finite("gear", &actuator.gear)
                .and(item.finite("gain or bias", &[actuator.gain, actuator.bias].concat()))?;
            item.range("control range", actuator.control_range).and(item.range("force range", actuator.force_range))?;
            item.range("activation range", actuator.activation_range)?;
            if let Dynamics::Filter(time) = actuator.dynamics {
                item.sizes([("time constant", time)])?;
            }
        }
        self.equalities.iter().try_for_each(|equality| match equality {
            Equality::Attach { name, links, frames, .. } => {
                let item = Item::new("equality", name);
                links.iter().try_for_each(|&link| item.place("link", link, self.links.len()))?;
                frames.iter().try_for_each(|frame| item.frame(frame))
            }
            Equality::Follow { name, follower, leader, coefficients, .. } => {
                let item = Item::new("equality", name);
                leader.iter().chain([follower]).try_for_each(|&length| self.check_length(&item, length))?;
                item.finite("polycoef", coefficients)
            }
        })
    }

    fn check_sensors(&self) -> Result<()> {
        self.sensors.iter().try_for_each(|sensor| {
            let item = Item::new("sensor", &sensor.name);
            item.sizes([("cutoff", sensor.cutoff.unwrap_or(0.0))])?;
            if let Quantity::Axis(axis) = sensor.quantity {
                item.place("axis", axis.into(), 3)?;
            }
            match sensor.source {
                Source::Joint(joint) => item.place("joint", joint, self.joints.len()),
                Source::Tendon(tendon) => item.place("tendon", tendon, self.tendons.len()),
                Source::Actuator(actuator) => item.place("actuator", actuator, self.actuators.len()),
                Source::Site(site) => item.place("site", site, self.sites.len()),
                Source::Subtree(link) => item.place("link", link, self.links.len()),
                Source::Frame { own, reference } => item.place("link", own.0.max(reference.0), self.links.len()),
            }
        })
    }
}
