//! MJCF, the format of MuJoCo: its includes, its defaults and its settings.
//!
//! Each element lists the attributes that it takes. Those that would not change the motion are passed over, as are
//! those that tune MuJoCo's own soft constraints. Any other is an error.

mod actuators;
mod bodies;
mod constraints;
mod geoms;
mod sensors;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use physics_core::nalgebra::{Cholesky, Dyn, Quaternion};
use physics_mesh::xml::{Element, MOST_DEPTH};

use super::frames::{euler, z_toward};
use super::tag::{Files, Tag};
use super::{Frame, Model, Rotation, Vector, frame_at, turn_about};
use crate::error::{Result, hint};

const SECTIONS: &str = "compiler option default asset worldbody tendon actuator equality contact sensor keyframe \
                        size visual statistic custom";
const PLACING: &str = "pos quat axisangle euler xyaxes zaxis";
const ACTUATORS: [&str; 7] = ["general", "motor", "position", "velocity", "intvelocity", "damper", "cylinder"];

struct Reader<'a> {
    model: Model,
    /// Every `<compiler>` as one, and every `<flag>`.
    compiler: Tag<'a>,
    flags: Tag<'a>,
    /// Radians in the file's unit of angle.
    angle: f64,
    euler_sequence: [u8; 3],
    /// By name: the elements of a class of defaults, with those that it inherits first.
    classes: HashMap<&'a str, Vec<&'a Element>>,
    meshes: geoms::Meshes<'a>,
    /// The geoms that a `<pair>` names, which collide even with no kind and no affinity.
    paired: Vec<&'a str>,
    /// The geoms and cameras that sensors may name: the kind, the name, the link and the frame.
    marks: Vec<(&'a str, &'a str, usize, Frame)>,
    /// Of the mass matrix, once it has been needed.
    factor: Option<Cholesky<f64, Dyn>>,
}

/// Replaces each `<include>` below `element`, which lies `depth` deep, by what is in the root of its file.
pub(super) fn include(element: &mut Element, files: &mut Files, depth: usize) -> Result<()> {
    if depth > MOST_DEPTH {
        return Err(files.tag(element).error("it lies too deep, as it would in a file that includes itself"));
    }
    for mut child in std::mem::take(&mut element.children) {
        let is_include = child.name == "include";
        if is_include {
            let tag = files.tag(&child);
            let paths = candidates(&tag, "", tag.required("file")?);
            let missing = || tag.invalid("file", format!("one that exists: there is none at {}", paths[0].display()));
            child = files.read(&paths.iter().find(|path| path.is_file()).ok_or_else(missing)?.clone())?;
        }
        include(&mut child, files, depth + 1)?;
        element.children.extend(if is_include { child.children } else { vec![child] });
    }
    Ok(())
}

/// A file is found from the main file's folder, or else from that of the file that names it.
fn candidates(tag: &Tag<'_>, folder: &str, file: &str) -> [PathBuf; 3] {
    let (folder, file) = (folder.replace('\\', "/"), file.replace('\\', "/"));
    let own = Path::new(tag.files.name(tag.element.file)).parent().unwrap_or("".as_ref());
    [tag.files.folder.join(&folder).join(&file), own.join(&folder).join(&file), own.join(&file)]
}

pub(super) fn read(root: Tag<'_>) -> Result<Model> {
    if let Some(other) = root.children().find(|child| SECTIONS.split_whitespace().all(|own| own != child.kind())) {
        return Err(
            other.error(format!("this section is not supported{}", hint(other.kind(), SECTIONS.split_whitespace())))
        );
    }
    // Later sections override earlier ones, as an element does its defaults.
    let nothing = Element::default();
    let merged = |mut all: Vec<_>| Tag { files: root.files, element: all.pop().unwrap_or(&nothing), defaults: all };
    let compiler = merged(root.element.all("compiler").collect());
    compiler.allow(&[
        "angle eulerseq autolimits inertiafromgeom inertiagrouprange boundmass boundinertia balanceinertia settotalmass",
        "assetdir meshdir strippath coordinate alignfree texturedir discardvisual fusestatic usethread saveinertial",
    ])?;
    compiler.choice("coordinate", &["local"]).and(compiler.choice("alignfree", &["false"]))?;
    let sequence = <[u8; 3]>::try_from(compiler.text("eulerseq").unwrap_or("xyz").as_bytes()).ok();
    let sequence = sequence.filter(|letters| letters.iter().all(|letter| b"xyzXYZ".contains(letter)));
    let pairs = root.element.all("contact").flat_map(|contact| contact.all("pair"));
    let mut reader = Reader {
        model: Model::empty(root.text("model").unwrap_or("model")),
        angle: if compiler.choice("angle", &["degree", "radian"])? == Some("radian") { 1.0 } else { 1f64.to_radians() },
        euler_sequence: sequence.ok_or_else(|| compiler.invalid("eulerseq", "three of the letters xyzXYZ"))?,
        compiler,
        flags: merged(root.element.all("option").flat_map(|option| option.all("flag")).collect()),
        classes: HashMap::from([("main", Vec::new())]),
        meshes: geoms::Meshes::default(),
        paired: pairs.flat_map(|pair| ["geom1", "geom2"].map(|key| pair.attribute(key))).flatten().collect(),
        marks: Vec::new(),
        factor: None,
    };
    reader.read_options(&merged(root.element.all("option").collect()))?;
    root.all("default").try_for_each(|class| reader.add_class(&class, None))?;
    let items = |section| root.all(section).flat_map(|section| section.children());
    items("asset").filter(|asset| asset.kind() == "mesh").try_for_each(|mesh| reader.name_mesh(mesh))?;
    reader.read_bodies(&Vec::from_iter(root.all("worldbody")))?;
    items("tendon").try_for_each(|tendon| reader.add_tendon(tendon))?;
    items("actuator").try_for_each(|actuator| reader.add_actuator(actuator))?;
    items("equality").try_for_each(|equality| reader.add_equality(equality))?;
    items("contact").try_for_each(|contact| reader.add_contact(contact))?;
    items("sensor").try_for_each(|sensor| reader.add_sensor(&sensor))?;
    items("keyframe").try_for_each(|key| reader.add_keyframe(&key))?;
    reader.apply_flags().map(|()| reader.model)
}

impl<'a> Reader<'a> {
    fn read_options(&mut self, option: &Tag<'_>) -> Result<()> {
        option.allow(&[
            "timestep gravity wind magnetic density viscosity apirate impratio integrator cone jacobian solver",
            "iterations tolerance ls_iterations ls_tolerance noslip_iterations noslip_tolerance ccd_iterations",
            "ccd_tolerance mpr_iterations mpr_tolerance sdf_iterations sdf_initpoints sleep_tolerance solmix",
            "o_margin o_solref o_solimp",
        ])?;
        let model = &mut self.model;
        model.time_step = option.size("timestep")?.unwrap_or(model.time_step);
        model.gravity = option.vector("gravity")?.unwrap_or(model.gravity);
        model.magnetic_field = option.vector("magnetic")?.unwrap_or(model.magnetic_field);
        model.wind = option.vector("wind")?.unwrap_or_default();
        model.density = option.size("density")?.unwrap_or(0.0);
        model.viscosity = option.size("viscosity")?.unwrap_or(0.0);
        Ok(())
    }

    /// Takes out what the flags disable.
    fn apply_flags(&mut self) -> Result<()> {
        let (flags, model) = (&self.flags, &mut self.model);
        let is_off = |keys: &[&str]| {
            keys.iter()
                .try_fold(false, |off, key| Ok(off | (flags.choice(key, &["enable", "disable"])? == Some("disable"))))
        };
        flags.choice("actuation", &["enable"])?;
        model.parent_collision = is_off(&["filterparent"])?;
        if is_off(&["gravity"])? {
            model.gravity = Vector::zeros();
        }
        if is_off(&["constraint", "contact"])? {
            model.geoms.iter_mut().for_each(|geom| (geom.kind, geom.affinity) = (0, 0));
            model.pairs.clear();
        }
        if is_off(&["constraint", "equality"])? {
            model.equalities.clear();
        }
        if is_off(&["clampctrl"])? {
            model.actuators.iter_mut().for_each(|actuator| actuator.control_range = None);
        }
        let off =
            [["constraint", "limit"], ["constraint", "frictionloss"], ["passive", "spring"], ["passive", "damper"]];
        let [limits, friction, springs, dampers] = off.map(|keys| is_off(&keys));
        let (limits, off) = (limits?, [friction?, springs?, dampers?]);
        let joints =
            model.joints.iter_mut().map(|it| (&mut it.range, [&mut it.friction, &mut it.stiffness, &mut it.damping]));
        let tendons =
            model.tendons.iter_mut().map(|it| (&mut it.range, [&mut it.friction, &mut it.stiffness, &mut it.damping]));
        for (range, values) in joints.chain(tendons) {
            range.take_if(|_| limits);
            values.into_iter().zip(off).filter(|(_, off)| *off).for_each(|(value, _)| *value = 0.0);
        }
        if off[1] && off[2] {
            (model.density, model.viscosity) = (0.0, 0.0);
            model.links.iter_mut().for_each(|link| link.gravity_compensation = 0.0);
        }
        Ok(())
    }

    fn add_class(&mut self, class: &Tag<'a>, parent: Option<&'a str>) -> Result<()> {
        let name = if parent.is_some() { class.required("class")? } else { "main" };
        let mut elements = self.classes[parent.unwrap_or("main")].clone();
        elements.extend(class.element.children.iter().filter(|child| child.name != "default"));
        if self.classes.insert(name, elements).is_some() && parent.is_some() {
            return Err(class.invalid("class", "the name of no other class"));
        }
        class.all("default").try_for_each(|inner| self.add_class(&inner, Some(name)))
    }

    /// The class that `key` names, or else the one that is inherited.
    fn class(&self, tag: &Tag<'a>, key: &str, inherited: &'a str) -> Result<&'a str> {
        let (name, mut known) = (tag.text(key).unwrap_or(inherited), Vec::from_iter(self.classes.keys().copied()));
        if self.classes.contains_key(name) {
            return Ok(name);
        }
        known.sort_unstable();
        Err(tag.invalid(key, format!("a class of defaults{}", hint(name, known))))
    }

    /// An element over those of its class that are of these `kinds`.
    fn with_defaults(&self, mut tag: Tag<'a>, inherited: &'a str, kinds: &[&str]) -> Result<Tag<'a>> {
        let elements = self.classes[self.class(&tag, "class", inherited)?].iter().copied();
        tag.defaults = elements.filter(|element| kinds.contains(&element.name.as_str())).collect();
        Ok(tag)
    }

    /// What `pos`, and any one of the ways to give an attitude, say.
    fn frame(&self, tag: &Tag<'_>) -> Result<Frame> {
        let mut rotation = Rotation::identity();
        for layer in tag.layers() {
            let given = Vec::from_iter(PLACING.split(' ').skip(1).filter(|key| layer.text(key).is_some()));
            rotation = match given[..] {
                [] => rotation,
                ["quat"] => quaternion(&layer, "quat", layer.array("quat")?.unwrap_or_default())?,
                ["euler"] => {
                    euler(layer.array("euler")?.unwrap_or_default().map(|it| it * self.angle), self.euler_sequence)
                }
                ["zaxis"] => z_toward(layer.unit("zaxis", layer.vector("zaxis")?.unwrap_or_default())?),
                ["axisangle"] => {
                    let [x, y, z, angle] = layer.array("axisangle")?.unwrap_or_default();
                    turn_about(layer.unit("axisangle", Vector::new(x, y, z))?, angle * self.angle)
                }
                ["xyaxes"] => {
                    let axes: [f64; 6] = layer.array("xyaxes")?.unwrap_or_default();
                    let [x, y] = [0, 3].map(|first| Vector::from_column_slice(&axes[first..first + 3]));
                    let x = layer.unit("xyaxes", x)?;
                    frame_at(Vector::zeros(), x, layer.unit("xyaxes", y - x * x.dot(&y))?).rotation
                }
                _ => return Err(layer.error(format!("only one of {} may be given", given.join(" and ")))),
            };
        }
        Ok(Frame::from_parts(tag.vector("pos")?.unwrap_or_default().into(), rotation))
    }

    /// The range under `key`, unless the switch under `limited` turns it off.
    fn range(&self, tag: &Tag<'_>, key: &str, limited: &str) -> Result<Option<[f64; 2]>> {
        let range = tag.array(key)?.filter(|&range| range != [0.0; 2]);
        match (tag.choice(limited, &["true", "false", "auto"])?.unwrap_or("auto"), range) {
            ("false", _) | ("auto", None) => Ok(None),
            ("auto", _) if self.compiler.flag("autolimits")? == Some(false) => {
                Err(tag.invalid(limited, format!("true or false beside {key}, since autolimits is off")))
            }
            (_, Some([low, high])) if low < high => Ok(range),
            _ => Err(tag.invalid(key, "two numbers, the lower first")),
        }
    }

    /// The place of the body that `key` names.
    fn link(&self, tag: &Tag<'_>, key: &str) -> Result<usize> {
        if tag.text(key) == Some("world") {
            Ok(0)
        } else {
            tag.find(key, "body", self.model.links.iter().map(|link| &link.name))
        }
    }

    fn joint(&self, tag: &Tag<'_>, key: &str) -> Result<usize> {
        tag.find(key, "joint", self.model.joints.iter().map(|joint| &joint.name))
    }

    fn tendon(&self, tag: &Tag<'_>, key: &str) -> Result<usize> {
        tag.find(key, "fixed tendon", self.model.tendons.iter().map(|tendon| &tendon.name))
    }

    fn site(&self, tag: &Tag<'_>, key: &str) -> Result<usize> {
        tag.find(key, "site", self.model.sites.iter().map(|site| &site.name))
    }
}

fn quaternion(tag: &Tag<'_>, key: &str, [w, x, y, z]: [f64; 4]) -> Result<Rotation> {
    Rotation::try_new(Quaternion::new(w, x, y, z), 1e-14)
        .ok_or_else(|| tag.invalid(key, "a quaternion, of some length"))
}
