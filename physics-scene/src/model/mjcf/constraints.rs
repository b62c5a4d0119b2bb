//! `<tendon>`, `<equality>`, `<contact>` and `<keyframe>`.

use super::geoms::dimensions;
use super::{Reader, quaternion};
use crate::error::Result;
use crate::model::tag::Tag;
use crate::model::{Dynamics, Equality, Frame, Keyframe, Length, Pair, Surface, Tendon};

impl<'a> Reader<'a> {
    pub(super) fn add_tendon(&mut self, tag: Tag<'a>) -> Result<()> {
        let tag = self.with_defaults(tag, "main", &["tendon"])?;
        tag.allow(&[
            "name class range limited stiffness springlength damping frictionloss actuatorfrcrange actuatorfrclimited",
            "group user margin width material rgba solreflimit solimplimit solreffriction solimpfriction",
        ])?;
        let size = |key| tag.size(key).map(Option::unwrap_or_default);
        let mut tendon = Tendon {
            name: tag.name().into(),
            range: self.range(&tag, "range", "limited")?,
            stiffness: size("stiffness")?,
            damping: size("damping")?,
            friction: size("frictionloss")?,
            force_range: self.range(&tag, "actuatorfrcrange", "actuatorfrclimited")?,
            ..Tendon::default()
        };
        if tag.kind() != "fixed" {
            // One that exerts nothing is only a line to look at.
            let acts = tendon.range.is_some() || tendon.stiffness + tendon.damping + tendon.friction > 0.0;
            return if acts { Err(tag.unsupported("this kind of tendon")) } else { Ok(()) };
        }
        for term in tag.children() {
            let weight = term.number("coef")?.ok_or_else(|| term.invalid("coef", "a number"))?;
            tendon.terms.push((self.joint(&term, "joint")?, weight));
        }
        tendon.rest = match tag.list("springlength")?[..] {
            [] | [-1.0] | [-1.0, -1.0] => {
                [tendon.terms.iter().map(|&(joint, weight)| weight * self.model.joints[joint].rest).sum(); 2]
            }
            [length] => [length; 2],
            _ => tag.overlay("springlength", [0.0; 2])?,
        };
        self.model.tendons.push(tendon);
        Ok(())
    }

    pub(super) fn add_equality(&mut self, tag: Tag<'a>) -> Result<()> {
        const COMMON: &str = "name class active solref solimp";
        let tag = self.with_defaults(tag, "main", &["equality"])?;
        let (name, is_active) = (tag.name().into(), tag.flag("active")?.unwrap_or(true));
        let equality = match tag.kind() {
            kind @ ("connect" | "weld") => {
                tag.allow(&[COMMON, "body1 body2 site1 site2 anchor relpose torquescale"])?;
                let is_weld = kind == "weld" && tag.number("torquescale")? != Some(0.0);
                let (links, frames) = self.attachment(&tag)?;
                Equality::Attach { name, links, frames, is_weld, is_active }
            }
            kind @ ("joint" | "tendon") => {
                let keys = [1, 2].map(|number| format!("{kind}{number}"));
                tag.allow(&[COMMON, "polycoef", &keys[0], &keys[1]])?;
                let length = |key: &str| match kind {
                    "joint" => self.joint(&tag, key).map(Length::Joint),
                    _ => self.tendon(&tag, key).map(Length::Tendon),
                };
                let (follower, leader) = (length(&keys[0])?, tag.text(&keys[1]).map(|_| length(&keys[1])).transpose()?);
                let coefficients = tag.overlay("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?;
                Equality::Follow { name, follower, leader, coefficients, is_active }
            }
            _ => return Err(tag.unsupported("this kind of equality")),
        };
        self.model.equalities.push(equality);
        Ok(())
    }

    /// The links of a `<connect>` or a `<weld>`, and the frame on each.
    fn attachment(&self, tag: &Tag<'_>) -> Result<([usize; 2], [Frame; 2])> {
        if tag.text("site1").is_some() {
            let sites = [self.site(tag, "site1")?, self.site(tag, "site2")?].map(|site| &self.model.sites[site]);
            return Ok((sites.map(|site| site.link), sites.map(|site| site.frame)));
        }
        let links = [self.link(tag, "body1")?, tag.text("body2").map_or(Ok(0), |_| self.link(tag, "body2"))?];
        let (rest, anchor) = (self.model.rest_frames(), Frame::from(tag.vector("anchor")?.unwrap_or_default()));
        let second_in_first = rest[links[0]].inverse() * rest[links[1]];
        let frames = match tag.array("relpose")? {
            _ if tag.kind() == "connect" => [anchor, second_in_first.inverse() * anchor],
            None | Some([_, _, _, 0.0, 0.0, 0.0, 0.0]) => [second_in_first * anchor, anchor],
            Some([x, y, z, turn @ ..]) => {
                [Frame::from_parts([x, y, z].into(), quaternion(tag, "relpose", turn)?), anchor]
            }
        };
        Ok((links, frames))
    }

    pub(super) fn add_contact(&mut self, tag: Tag<'a>) -> Result<()> {
        if tag.kind() == "exclude" {
            self.model.exclusions.push([self.link(&tag, "body1")?, self.link(&tag, "body2")?]);
            return Ok(());
        } else if tag.kind() != "pair" {
            return Err(tag.unsupported("this element"));
        }
        let tag = self.with_defaults(tag, "main", &["pair"])?;
        tag.allow(&["name class geom1 geom2 condim friction solref solreffriction solimp margin gap"])?;
        let geom = |key| tag.find(key, "geom", self.model.geoms.iter().map(|geom| &geom.name));
        let [sliding, across, spinning, rolling, _] = tag.overlay("friction", [1.0, 1.0, 0.005, 0.0001, 0.0001])?;
        let dimensions = dimensions(&tag, 3)?;
        if sliding != across && dimensions > 1 {
            return Err(
                tag.invalid("friction", "the same in its first two numbers: friction by direction is not supported")
            );
        }
        let surface = Surface { friction: [sliding, spinning, rolling], dimensions, priority: 0 };
        self.model.pairs.push(Pair { geoms: [geom("geom1")?, geom("geom2")?], surface });
        Ok(())
    }

    pub(super) fn add_keyframe(&mut self, tag: &Tag<'_>) -> Result<()> {
        tag.allow(&["name time qpos qvel ctrl act"])?;
        // What a key leaves out at the end of a list keeps its default.
        let filled = |key, mut values: Vec<f64>| {
            let (given, count) = (tag.list(key)?, values.len());
            let start =
                values.get_mut(..given.len()).ok_or_else(|| tag.invalid(key, format!("at most {count} numbers")))?;
            start.copy_from_slice(&given);
            Ok(values)
        };
        let model = &self.model;
        let has_state = || model.actuators.iter().map(|actuator| actuator.dynamics != Dynamics::None);
        let mut states = filled("act", vec![0.0; has_state().filter(|&has| has).count()])?.into_iter();
        let keyframe = Keyframe {
            name: if tag.name().is_empty() { format!("key {}", self.model.keyframes.len()) } else { tag.name().into() },
            positions: filled("qpos", model.rest_positions())?,
            velocities: filled("qvel", vec![0.0; model.velocity_count()])?,
            controls: filled("ctrl", vec![0.0; model.actuators.len()])?,
            activations: has_state().map(|has| has.then(|| states.next()).flatten().unwrap_or(0.0)).collect(),
        };
        self.model.keyframes.push(keyframe);
        Ok(())
    }
}
