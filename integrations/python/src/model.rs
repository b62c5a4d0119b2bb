//! A URDF or MJCF model.

use std::collections::BTreeMap;
use std::path::PathBuf;

use physics_world::Robot;
use physics_world::model::{self, Frame};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde_json::{Value, json};

use crate::Raise;

/// With its shapes built, so that it is quick to add.
#[pyclass(frozen, module = "physics._native")]
pub struct Model(pub Robot);

impl Model {
    fn of(model: model::Model) -> PyResult<Self> {
        Robot::new(model).map(Self).raise()
    }

    fn copy(&self) -> model::Model {
        model::Model::clone(self.0.model())
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, packages: BTreeMap<String, PathBuf>) -> PyResult<Self> {
        py.detach(|| Self::of(model::Model::load_with(path, &Vec::from_iter(packages)).raise()?))
    }

    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        Self::of(model::Model::parse("model", text).raise()?)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        Self::of(model::Model::from_bytes(bytes).raise()?)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.0.model().to_bytes().raise()?))
    }

    fn floating(&self, height: f64) -> PyResult<Self> {
        Self::of(self.copy().floating(height).raise()?)
    }

    fn with_servos(&self, stiffness: f64, damping: f64) -> PyResult<Self> {
        Self::of(self.copy().with_servos(stiffness, damping))
    }

    fn with_self_collision(&self) -> PyResult<Self> {
        Self::of(self.copy().with_self_collision())
    }

    fn with_floor(&self, friction: f64) -> PyResult<Self> {
        Self::of(self.copy().with_floor(friction))
    }

    /// As JSON, with the fields of the wrapper's classes.
    fn describe(&self) -> String {
        let model = self.0.model();
        let pose = |frame: &Frame| json!([frame.translation.vector.as_slice(), frame.rotation.coords.as_slice()]);
        let links = model.links.iter().map(|link| {
            let mass = link.mass_properties(&Frame::identity());
            json!({
                "name": link.name, "parent": link.parent, "pose": pose(&link.frame), "mass": link.mass,
                "centre_of_mass": mass.centre().as_slice(), "inertia": <[[f64; 3]; 3]>::from(mass.inertia()),
            })
        });
        let joints = model.joints.iter().zip(model.addresses()).map(|(joint, [position, velocity])| {
            json!({
                "name": joint.name, "link": joint.link, "kind": format!("{:?}", joint.kind).to_lowercase(),
                "anchor": joint.anchor.as_slice(), "axis": joint.axis.as_slice(), "range": joint.range,
                "armature": joint.armature, "damping": joint.damping, "stiffness": joint.stiffness, "friction": joint.friction,
                "positions": [position, position + joint.kind.positions()],
                "velocities": [velocity, velocity + joint.kind.velocities()],
            })
        });
        let geoms = model.geoms.iter().map(|geom| {
            json!({ "name": geom.name, "link": geom.link, "pose": pose(&geom.frame), "friction": geom.surface.friction[0] })
        });
        let actuators = model.actuators.iter().map(|own| {
            json!({
                "name": own.name, "gear": own.gear, "gain": own.gain, "bias": own.bias,
                "control_range": own.control_range, "force_range": own.force_range,
            })
        });
        let keyframes = model.keyframes.iter().map(|own| {
            json!({ "name": own.name, "positions": own.positions, "velocities": own.velocities, "controls": own.controls })
        });
        json!({
            "name": model.name, "time_step": model.time_step, "gravity": model.gravity.as_slice(),
            "links": Value::from_iter(links), "joints": Value::from_iter(joints), "geoms": Value::from_iter(geoms),
            "actuators": Value::from_iter(actuators), "keyframes": Value::from_iter(keyframes),
            "sensors": Value::from_iter(model.sensors.iter().map(|own| json!([own.name, model.sensor_size(own)]))),
            "rest_positions": model.rest_positions(), "start_positions": model.start_positions(), "left_out": model.left_out,
        })
        .to_string()
    }
}
