//! The lists of a robot that can be set, and what each must be like.

use std::fmt::Display;

use physics_scene::Model;
use physics_scene::internal::hint;
use physics_scene::model::Keyframe;

use crate::{Error, Result};

/// The largest number in a robot's lists. It keeps a chain's sums within what a body can have.
const LARGEST: f64 = 1e8;

/// One of a robot's flat lists that can be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    /// Of the joints, in m and rad.
    Positions,
    /// Of the joints, in m/s and rad/s.
    Velocities,
    /// One for each actuator.
    Controls,
    /// The user's own, one for each velocity, in N and N m.
    Forces,
    /// By link, in kg. Inertias are scaled to match, and a link with no mass in the model must keep none.
    Masses,
    /// By geom, against sliding.
    Frictions,
}

impl List {
    /// How many numbers it has in a model.
    pub fn len(self, model: &Model) -> usize {
        match self {
            Self::Positions => model.position_count(),
            Self::Velocities | Self::Forces => model.velocity_count(),
            Self::Controls => model.actuators.len(),
            Self::Masses => model.links.len(),
            Self::Frictions => model.geoms.len(),
        }
    }

    fn name(self) -> &'static str {
        ["positions", "velocities", "controls", "forces", "masses", "frictions"][self as usize]
    }
}

/// Checks what is given to one robot of a model, and names that robot in every error.
#[doc(hidden)]
pub struct ListCheck<'a, I>(pub I, pub &'a Model);

impl<'a, I: Display> ListCheck<'a, I> {
    pub fn list(&self, list: List, values: &[f64]) -> Result<()> {
        let (Self(robot, model), key) = (self, list.name());
        if values.len() != list.len(model) {
            return Err(Error::invalid(robot, format!("the count of {key}"), values.len(), list.len(model)));
        }
        if let Some(place) = values.iter().position(|value| value.is_nan() || value.abs() > LARGEST) {
            let expected = "finite, and at most 1e8 in size";
            return Err(Error::invalid(robot, format!("{key}[{place}]"), values[place], expected));
        }
        match list {
            List::Positions => self.quaternions(values),
            List::Masses => self.masses(values),
            List::Frictions => values
                .iter()
                .find(|&&friction| friction < 0.0)
                .map_or(Ok(()), |friction| Err(Error::invalid(robot, "a friction", friction, "zero or more"))),
            _ => Ok(()),
        }
    }

    pub fn keyframe(&self, name: &str) -> Result<&'a Keyframe> {
        let keyframe = self.1.keyframe(name).ok_or_else(|| {
            let hint = hint(name, self.1.keyframes.iter().map(|own| own.name.as_str()));
            Error::invalid(&self.0, "keyframe", name, format!("the name of one in the model{hint}"))
        })?;
        self.list(List::Positions, &keyframe.positions).and(self.list(List::Velocities, &keyframe.velocities))?;
        Ok(keyframe)
    }

    fn quaternions(&self, positions: &[f64]) -> Result<()> {
        let mut end = 0;
        for joint in &self.1.joints {
            end += joint.kind.positions();
            let Some(parts) = (joint.kind.positions() > 1).then(|| &positions[end - 4..end]) else { continue };
            if parts.iter().map(|part| part * part).sum::<f64>() <= 1e-20 {
                let key = format!("positions[{}..{end}]", end - 4);
                return Err(Error::invalid(&self.0, key, parts, "a quaternion, of some length"));
            }
        }
        Ok(())
    }

    fn masses(&self, masses: &[f64]) -> Result<()> {
        let mut links = self.1.links.iter().zip(masses);
        let wrong = links.find(|&(link, &mass)| if link.mass > 0.0 { mass < 1e-12 } else { mass != 0.0 });
        wrong.map_or(Ok(()), |(link, mass)| {
            let expected = if link.mass > 0.0 { "above zero" } else { "0, as in the model" };
            Err(Error::invalid(format_args!("link \"{}\"", link.name), "mass", mass, expected))
        })
    }
}
