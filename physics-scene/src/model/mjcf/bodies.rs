//! `<worldbody>`: the tree of bodies, with their joints and masses.

use physics_core::nalgebra::Matrix3;

use super::{PLACING, Reader};
use crate::error::Result;
use crate::limits::MODEL_ITEMS;
use crate::model::inertia::Lump;
use crate::model::tag::Tag;
use crate::model::{Frame, Joint, JointKind, Link, Vector};

/// An element of a body, with the class and the frame that any `<frame>` about it gives it.
struct Member<'a> {
    tag: Tag<'a>,
    class: &'a str,
    frame: Frame,
}

impl<'a> Reader<'a> {
    pub(super) fn read_bodies(&mut self, worlds: &[Tag<'a>]) -> Result<()> {
        let mut members = Vec::new();
        worlds.iter().try_for_each(|world| self.gather(world, "main", Frame::identity(), &mut members))?;
        // Depth first, so that links and joints have MuJoCo's order.
        let mut pending = Vec::from_iter(self.fill_link(0, members)?.into_iter().rev().map(|body| (body, 0)));
        while let Some((Member { tag, class, frame }, parent)) = pending.pop() {
            tag.allow(&["name childclass mocap gravcomp user sleep simple fuse", PLACING])?;
            let (place, mut members) = (self.model.links.len(), Vec::new());
            let name = if tag.name().is_empty() { format!("body {place}") } else { tag.name().into() };
            if name == "world" || self.model.links.iter().any(|link| link.name == name) {
                return Err(tag.error("another body has this name"));
            } else if place >= MODEL_ITEMS {
                return Err(tag.error(format!("the model goes past the limit of {MODEL_ITEMS} bodies")));
            }
            self.model.links.push(Link {
                gravity_compensation: tag.number("gravcomp")?.unwrap_or(0.0),
                is_mocap: tag.flag("mocap")?.unwrap_or(false),
                ..Link::new(name, parent, frame * self.frame(&tag)?)
            });
            self.gather(&tag, self.class(&tag, "childclass", class)?, Frame::identity(), &mut members)?;
            pending.extend(self.fill_link(place, members)?.into_iter().rev().map(|body| (body, place)));
        }
        if let Some(total) = self.compiler.number("settotalmass")?.filter(|&total| total > 0.0) {
            let scale = total / self.model.links.iter().map(|link| link.mass).sum::<f64>().max(1e-15);
            self.model
                .links
                .iter_mut()
                .for_each(|link| (link.mass, link.moments) = (link.mass * scale, link.moments * scale));
        }
        Ok(())
    }

    fn gather(&self, owner: &Tag<'a>, class: &'a str, frame: Frame, members: &mut Vec<Member<'a>>) -> Result<()> {
        for tag in owner.children() {
            if tag.kind() == "frame" {
                tag.allow(&["name childclass", PLACING])?;
                self.gather(&tag, self.class(&tag, "childclass", class)?, frame * self.frame(&tag)?, members)?;
            } else {
                members.push(Member { tag, class, frame });
            }
        }
        Ok(())
    }

    /// Returns the bodies among the members.
    fn fill_link(&mut self, link: usize, members: Vec<Member<'a>>) -> Result<Vec<Member<'a>>> {
        let inertial = members.iter().find(|member| member.tag.kind() == "inertial");
        let inertial =
            inertial.map(|member| self.inertial(&member.tag).map(|it| it.placed(&member.frame))).transpose()?;
        let from_geoms = match self.compiler.choice("inertiafromgeom", &["true", "false", "auto"])? {
            Some("auto") | None => inertial.is_none(),
            choice => choice == Some("true"),
        };
        let (mut lumps, mut bodies) = (Vec::new(), Vec::new());
        for Member { tag, class, frame } in members {
            match tag.kind() {
                "body" => bodies.push(Member { tag, class, frame }),
                "joint" | "freejoint" if link == 0 => return Err(tag.error("the world cannot have a joint")),
                "joint" => self.add_joint(&self.with_defaults(tag, class, &["joint"])?, link, &frame)?,
                "freejoint" => {
                    tag.allow(&["name group align"]).and(tag.choice("align", &["false", "auto"]))?;
                    self.model.joints.push(Joint::new(self.joint_name(&tag), link, JointKind::Free));
                }
                "geom" => {
                    let tag = self.with_defaults(tag, class, &["geom"])?;
                    lumps.extend(self.add_geom(&tag, link, &frame, from_geoms && link > 0)?);
                }
                "site" => self.add_site(&self.with_defaults(tag, class, &["site"])?, link, &frame)?,
                "camera" => {
                    let tag = self.with_defaults(tag, class, &["camera"])?;
                    self.marks.push(("camera", tag.name(), link, frame * self.frame(&tag)?));
                }
                "inertial" | "light" => {}
                _ => return Err(tag.unsupported("this element")),
            }
        }
        let mut lump = inertial.filter(|_| lumps.is_empty()).unwrap_or_else(|| Lump::sum(&lumps));
        if link > 0 {
            lump.mass = lump.mass.max(self.compiler.size("boundmass")?.unwrap_or(0.0));
            lump.moments = lump.moments.sup(&Vector::repeat(self.compiler.size("boundinertia")?.unwrap_or(0.0)));
            if 2.0 * lump.moments.max() > lump.moments.sum() && self.compiler.flag("balanceinertia")? == Some(true) {
                lump.moments = Vector::repeat(lump.moments.mean());
            }
            self.model.links[link].set_mass(lump);
        }
        Ok(bodies)
    }

    fn inertial(&self, tag: &Tag<'_>) -> Result<Lump> {
        tag.allow(&["mass diaginertia fullinertia", PLACING])?;
        let mass = tag.size("mass")?.ok_or_else(|| tag.invalid("mass", "a number"))?;
        let (key, tensor) = match tag.array("fullinertia")? {
            Some([xx, yy, zz, xy, xz, yz]) => ("fullinertia", Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz)),
            None => ("diaginertia", Matrix3::from_diagonal(&tag.vector("diaginertia")?.unwrap_or_default())),
        };
        let lump = Lump::of_tensor(mass, Vector::zeros(), tensor).placed(&self.frame(tag)?);
        if lump.moments.min() < 0.0 { Err(tag.invalid(key, "without a negative principal moment")) } else { Ok(lump) }
    }

    fn joint_name(&self, tag: &Tag<'_>) -> String {
        if tag.name().is_empty() { format!("joint {}", self.model.joints.len() + 1) } else { tag.name().into() }
    }

    fn add_joint(&mut self, tag: &Tag<'_>, link: usize, frame: &Frame) -> Result<()> {
        tag.allow(&[
            "name class type pos axis range limited ref springref stiffness damping armature frictionloss",
            "actuatorfrcrange actuatorfrclimited actuatorgravcomp group user margin",
            "solreflimit solimplimit solreffriction solimpfriction",
        ])?;
        tag.choice("actuatorgravcomp", &["false"])?;
        let (kind, unit) = match tag.choice("type", &["hinge", "slide", "ball", "free"])? {
            Some("slide") => (JointKind::Slide, 1.0),
            Some("ball") => (JointKind::Ball, self.angle),
            Some("free") => (JointKind::Free, 1.0),
            _ => (JointKind::Hinge, self.angle),
        };
        let range = if kind == JointKind::Free { None } else { self.range(tag, "range", "limited")? };
        if kind == JointKind::Ball && range.is_some() {
            return Err(tag.unsupported("a range on a ball joint"));
        }
        let axis = tag.vector("axis")?.filter(|_| kind.velocities() == 1).unwrap_or(Vector::z());
        let size = |key| tag.size(key).map(Option::unwrap_or_default);
        self.model.joints.push(Joint {
            anchor: frame.transform_point(&tag.vector("pos")?.unwrap_or_default().into()).coords,
            axis: frame * tag.unit("axis", axis)?,
            reference: tag.number("ref")?.unwrap_or(0.0) * unit,
            rest: tag.number("springref")?.unwrap_or(0.0) * unit,
            range: range.map(|range| range.map(|end| end * unit)),
            armature: size("armature")?,
            damping: size("damping")?,
            stiffness: size("stiffness")?,
            friction: size("frictionloss")?,
            force_range: self.range(tag, "actuatorfrcrange", "actuatorfrclimited")?,
            ..Joint::new(self.joint_name(tag), link, kind)
        });
        Ok(())
    }
}
