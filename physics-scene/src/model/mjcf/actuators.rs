//! `<actuator>`. Every kind is a short way to write a `<general>`.

use physics_core::nalgebra::DVector;

use super::{ACTUATORS, Reader};
use crate::error::{Result, brief};
use crate::model::tag::Tag;
use crate::model::{Actuator, Dynamics, Length, Transmission};

/// A damping ratio needs the mass matrix, whose cost grows with the cube of this.
const MOST_FREEDOMS: usize = 500;

/// The settings of a `<general>`.
struct General {
    /// `gaintype`, `biastype` and `dyntype`.
    types: [&'static str; 3],
    gain: [f64; 10],
    /// In a servo, a third number above zero is a damping ratio.
    bias: [f64; 10],
    dynamics: [f64; 10],
}

impl General {
    /// Takes on one element, over the defaults before it.
    fn apply(&mut self, layer: &Tag<'_>) -> Result<()> {
        match layer.kind() {
            "general" => {
                self.types = [
                    layer.choice("gaintype", &["fixed", "affine"])?.unwrap_or(self.types[0]),
                    layer.choice("biastype", &["none", "affine"])?.unwrap_or(self.types[1]),
                    layer.choice("dyntype", &["none", "integrator", "filter", "filterexact"])?.unwrap_or(self.types[2]),
                ];
                self.gain = layer.overlay("gainprm", self.gain)?;
                self.bias = layer.overlay("biasprm", self.bias)?;
                self.dynamics = layer.overlay("dynprm", self.dynamics)?;
            }
            "motor" => (self.types, self.gain[0]) = (["fixed", "none", "none"], 1.0),
            kind @ ("position" | "intvelocity") => {
                self.gain[0] = layer.size("kp")?.unwrap_or(self.gain[0]);
                self.bias[1] = -self.gain[0];
                self.bias[2] = layer.size("kv")?.map(|kv| -kv).or(layer.size("dampratio")?).unwrap_or(self.bias[2]);
                let lag = layer.size("timeconst")?;
                self.dynamics[0] = lag.unwrap_or(self.dynamics[0]);
                let dynamics = lag.map_or(self.types[2], |lag| if lag > 0.0 { "filter" } else { "none" });
                self.types = ["fixed", "affine", if kind == "position" { dynamics } else { "integrator" }];
            }
            "velocity" => {
                (self.types, self.bias) = (["fixed", "affine", "none"], [0.0; 10]);
                self.gain[0] = layer.size("kv")?.unwrap_or(self.gain[0]);
                self.bias[2] = -self.gain[0];
            }
            "damper" => {
                let damping = layer.size("kv")?.map_or(self.gain[2], |kv| -kv);
                (self.types, self.gain) = (["affine", "none", "none"], [0.0; 10]);
                self.gain[2] = damping;
            }
            _ => {
                let round = layer.size("diameter")?.map(|diameter| std::f64::consts::FRAC_PI_4 * diameter * diameter);
                self.gain[0] = round.or(layer.number("area")?).unwrap_or(self.gain[0]);
                self.dynamics[0] = layer.size("timeconst")?.unwrap_or(self.dynamics[0]);
                (self.types, self.bias) = (["fixed", "affine", "filter"], layer.overlay("bias", self.bias)?);
            }
        }
        Ok(())
    }
}

impl<'a> Reader<'a> {
    pub(super) fn add_actuator(&mut self, tag: Tag<'a>) -> Result<()> {
        if !ACTUATORS.contains(&tag.kind()) {
            return Err(tag.unsupported("this kind of actuator"));
        }
        let tag = self.with_defaults(tag, "main", &ACTUATORS)?;
        tag.allow(&[
            "name class joint tendon site gear ctrlrange ctrllimited forcerange forcelimited actrange actlimited",
            "gaintype biastype dyntype gainprm biasprm dynprm kp kv dampratio timeconst inheritrange area diameter bias",
            "group user lengthrange",
        ])?;
        let length = match (tag.text("joint"), tag.text("tendon"), tag.text("site")) {
            (Some(_), None, None) => Some(Length::Joint(self.joint(&tag, "joint")?)),
            (None, Some(_), None) => Some(Length::Tendon(self.tendon(&tag, "tendon")?)),
            (None, None, Some(_)) => None,
            _ => return Err(tag.error("it must name one joint, one tendon or one site")),
        };
        let transmission = length
            .map_or_else(|| self.site(&tag, "site").map(Transmission::Site), |it| Ok(Transmission::Length(it)))?;
        let one = std::array::from_fn(|place| if place == 0 { 1.0 } else { 0.0 });
        let mut general = General { types: ["fixed", "none", "none"], gain: one, bias: [0.0; 10], dynamics: one };
        // One kind's defaults are not another's, but all of them are a `<general>`'s, and its are theirs.
        let counts = |layer: &Tag<'_>| layer.kind() == tag.kind() || [layer.kind(), tag.kind()].contains(&"general");
        tag.layers().filter(counts).try_for_each(|layer| general.apply(&layer))?;

        let General { types, gain: [a, b, c, ..], bias, dynamics } = general;
        let mut actuator = Actuator::new(tag.name().into(), transmission);
        actuator.gear = tag.overlay("gear", actuator.gear)?;
        actuator.gain = if types[0] == "affine" { [a, b, c] } else { [a, 0.0, 0.0] };
        actuator.bias = if types[1] == "affine" { [bias[0], bias[1], bias[2]] } else { [0.0; 3] };
        actuator.dynamics = match types[2] {
            "none" => Dynamics::None,
            "integrator" => Dynamics::Integrator,
            _ => Dynamics::Filter(dynamics[0]),
        };
        if let Some(length) = length.filter(|_| a == -actuator.bias[1] && actuator.bias[2] > 0.0) {
            let mass = self.effective_mass(&tag, length)? / (actuator.gear[0] * actuator.gear[0]);
            actuator.bias[2] *= -2.0 * (a * mass).sqrt();
        }
        actuator.force_range = self.range(&tag, "forcerange", "forcelimited")?;
        let inherited = self.inherited_range(&tag, length)?;
        let range = |key, limited, inherits: bool| {
            inherited.filter(|_| inherits).map_or_else(|| self.range(&tag, key, limited), |it| Ok(Some(it)))
        };
        actuator.control_range = range("ctrlrange", "ctrllimited", actuator.dynamics != Dynamics::Integrator)?;
        actuator.activation_range = range("actrange", "actlimited", actuator.dynamics == Dynamics::Integrator)?;
        self.model.actuators.push(actuator);
        self.check_caps(&tag)
    }

    /// A joint's `actuatorfrcrange` is held only against its own actuators. So it must be out of reach where those of
    /// tendons or sites act on the joint too. This checks the joints that the latest actuator acts on.
    fn check_caps(&self, tag: &Tag<'_>) -> Result<()> {
        let model = &self.model;
        let largest = |range: Option<[f64; 2]>| range.map_or(f64::INFINITY, |[low, high]| high.max(-low));
        // The greatest force that an actuator can give a joint.
        let reach = |actuator: &Actuator, joint: usize| {
            let is_motor =
                actuator.dynamics == Dynamics::None && actuator.gain[1..] == [0.0; 2] && actuator.bias == [0.0; 3];
            let driven =
                actuator.control_range.filter(|_| is_motor).map(|range| range.map(|end| end * actuator.gain[0].abs()));
            let force = largest(actuator.force_range).min(largest(driven)) * actuator.gear[0].abs();
            match actuator.transmission {
                Transmission::Length(Length::Joint(own)) if own == joint => force,
                Transmission::Length(Length::Tendon(tendon)) => {
                    let tendon = &model.tendons[tendon];
                    let terms = tendon.terms.iter().filter(|&&(own, weight)| own == joint && weight != 0.0);
                    terms.map(|(_, weight)| weight.abs() * force.min(largest(tendon.force_range))).sum()
                }
                Transmission::Site(site) if model.descends(model.sites[site].link, model.joints[joint].link) => {
                    f64::INFINITY
                }
                _ => 0.0,
            }
        };
        for (index, joint) in model.joints.iter().enumerate().filter(|(_, joint)| joint.kind.velocities() == 1) {
            let Some([low, high]) = joint.force_range else { continue };
            let own = Transmission::Length(Length::Joint(index));
            if model.actuators.last().is_some_and(|latest| reach(latest, index) > 0.0)
                && model.actuators.iter().any(|it| it.transmission != own && reach(it, index) > 0.0)
                && model.actuators.iter().map(|it| reach(it, index)).sum::<f64>() > high.min(-low)
            {
                let name = brief(&joint.name);
                return Err(tag.unsupported(format!(
                    "a force from a tendon or a site that can exceed the actuatorfrcrange of joint \"{name}\""
                )));
            }
        }
        Ok(())
    }

    /// What MuJoCo sizes a damping ratio by: the effective mass `1 / (J M⁻¹ Jᵀ)` of a length at the rest positions.
    fn effective_mass(&mut self, tag: &Tag<'_>, length: Length) -> Result<f64> {
        let (addresses, count) = (self.model.addresses(), self.model.velocity_count());
        if self.factor.is_none() && count <= MOST_FREEDOMS {
            self.factor = self.model.mass_matrix().cholesky();
        }
        let expected =
            || format!("left out, unless every joint moves a mass and there are at most {MOST_FREEDOMS} velocities");
        let factor = self.factor.as_ref().ok_or_else(|| tag.invalid("dampratio", expected()))?;
        let mut jacobian = DVector::zeros(count);
        match length {
            Length::Joint(joint) => jacobian[addresses[joint][1]] = 1.0,
            Length::Tendon(tendon) => {
                self.model.tendons[tendon]
                    .terms
                    .iter()
                    .for_each(|&(joint, weight)| jacobian[addresses[joint][1]] += weight);
            }
        }
        Ok(jacobian.dot(&factor.solve(&jacobian)).recip())
    }

    fn inherited_range(&self, tag: &Tag<'_>, length: Option<Length>) -> Result<Option<[f64; 2]>> {
        let is_servo = ["position", "intvelocity", "general"].contains(&tag.kind());
        let Some(scale) = tag.size("inheritrange")?.filter(|&scale| scale > 0.0 && is_servo) else { return Ok(None) };
        let range = length.and_then(|length| match length {
            Length::Joint(joint) => self.model.joints[joint].range,
            Length::Tendon(tendon) => self.model.tendons[tendon].range,
        });
        let [low, high] = range.ok_or_else(|| tag.invalid("inheritrange", "0, since what it drives has no range"))?;
        Ok(Some([-scale, scale].map(|side| (low + high + side * (high - low)) / 2.0)))
    }
}
