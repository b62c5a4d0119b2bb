//! `<sensor>`.

use super::Reader;
use crate::error::Result;
use crate::model::tag::Tag;
use crate::model::{Frame, Quantity, Sensor, Source};

impl Reader<'_> {
    pub(super) fn add_sensor(&mut self, tag: &Tag<'_>) -> Result<()> {
        let Some(quantity) = quantity(tag.kind()) else { return self.leave_out(tag) };
        let source = match tag.kind() {
            "clock" => Some(Source::Subtree(0)),
            "jointpos" | "jointvel" | "ballquat" | "ballangvel" | "jointactuatorfrc" => {
                Some(Source::Joint(self.joint(tag, "joint")?))
            }
            "tendonpos" | "tendonvel" => self.tendon(tag, "tendon").ok().map(Source::Tendon),
            "actuatorpos" | "actuatorvel" | "actuatorfrc" => Some(Source::Actuator(tag.find(
                "actuator",
                "actuator",
                self.model.actuators.iter().map(|it| &it.name),
            )?)),
            "subtreecom" | "subtreelinvel" | "subtreeangmom" => Some(Source::Subtree(self.link(tag, "body")?)),
            kind if kind.starts_with("frame") => {
                let reference = tag.text("refname").map(|_| self.mark(tag, "reftype", "refname")).transpose()?;
                Some(Source::Frame {
                    own: self.mark(tag, "objtype", "objname")?,
                    reference: reference.unwrap_or_default(),
                })
            }
            _ => tag.text("site").map(|_| self.site(tag, "site")).transpose()?.map(Source::Site),
        };
        let is_plain = tag
            .allow(&["name noise cutoff user site joint tendon actuator body objtype objname reftype refname"])
            .is_ok();
        let Some(source) = source.filter(|_| is_plain) else { return self.leave_out(tag) };
        let cutoff = tag.size("cutoff")?.filter(|&cutoff| cutoff > 0.0);
        let name =
            if tag.name().is_empty() { format!("sensor {}", self.model.sensors.len()) } else { tag.name().into() };
        self.model.sensors.push(Sensor { name, quantity, source, cutoff });
        Ok(())
    }

    fn leave_out(&mut self, tag: &Tag<'_>) -> Result<()> {
        self.model.left_out.push(tag.unsupported("this sensor").to_string());
        Ok(())
    }

    /// The link and the frame of the item that two attributes name.
    fn mark(&self, tag: &Tag<'_>, kind: &str, name: &str) -> Result<(usize, Frame)> {
        match tag
            .choice(kind, &["site", "body", "xbody", "geom", "camera"])?
            .ok_or_else(|| tag.invalid(kind, "given"))?
        {
            "site" => self.site(tag, name).map(|site| (self.model.sites[site].link, self.model.sites[site].frame)),
            "body" => self.link(tag, name).map(|link| (link, self.model.links[link].inertial_frame)),
            "xbody" => self.link(tag, name).map(|link| (link, Frame::identity())),
            kind => {
                let mark = self.marks.iter().find(|mark| mark.0 == kind && Some(mark.1) == tag.text(name));
                mark.map(|mark| (mark.2, mark.3)).ok_or_else(|| tag.invalid(name, format!("the name of a {kind}")))
            }
        }
    }
}

fn quantity(kind: &str) -> Option<Quantity> {
    Some(match kind {
        "jointpos" | "ballquat" | "tendonpos" | "actuatorpos" | "framepos" | "subtreecom" => Quantity::Position,
        "jointvel" | "ballangvel" | "tendonvel" | "actuatorvel" | "framelinvel" | "subtreelinvel" | "velocimeter" => {
            Quantity::Velocity
        }
        "force" | "actuatorfrc" | "jointactuatorfrc" => Quantity::Force,
        "torque" => Quantity::Torque,
        "framequat" => Quantity::Rotation,
        "framexaxis" => Quantity::Axis(0),
        "frameyaxis" => Quantity::Axis(1),
        "framezaxis" => Quantity::Axis(2),
        "gyro" | "frameangvel" => Quantity::AngularVelocity,
        "accelerometer" | "framelinacc" => Quantity::Acceleration,
        "frameangacc" => Quantity::AngularAcceleration,
        "magnetometer" => Quantity::MagneticField,
        "touch" => Quantity::Touch,
        "rangefinder" => Quantity::Range,
        "subtreeangmom" => Quantity::AngularMomentum,
        "clock" => Quantity::Time,
        _ => return None,
    })
}
