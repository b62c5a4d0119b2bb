//! The joint-space method against known answers and conservation laws.

mod bits;
mod contacts;
mod joints;
mod laws;

use physics_articulation::{Batch, BatchConfig, WorldRef};
use physics_world::model::{Frame, Vector};
use physics_world::{List, Model, RobotView};

const G: f64 = 9.81;
const FLOOR: &str = r#"<geom type="plane" size="1 1 1" friction="0 0 0"/>"#;

/// `rest` follows the `worldbody`.
fn model(bodies: &str, rest: &str) -> Model {
    let text = format!(r#"<mujoco><compiler angle="radian"/><worldbody>{bodies}</worldbody>{rest}</mujoco>"#);
    Model::parse("test", text).unwrap()
}

/// A batch of one world.
struct One(Batch);

impl One {
    fn new(bodies: &str, rest: &str) -> Self {
        Self::with(model(bodies, rest), BatchConfig::default())
    }

    fn with(model: Model, config: BatchConfig) -> Self {
        Self(Batch::new(model, 1, config).unwrap())
    }

    fn set(&mut self, list: List, values: &[f64]) -> &mut Self {
        self.0.set(0, list, values).unwrap();
        self
    }

    fn run(&mut self, seconds: f64) -> WorldRef<'_> {
        self.0.step((seconds / self.0.time_step()).round() as u64);
        assert!(self.view().is_whole());
        self.view()
    }

    fn view(&self) -> WorldRef<'_> {
        self.0.world(0).unwrap()
    }
}

#[track_caller]
fn near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// A linear congruential generator, with the same draws everywhere.
struct Random(u64);

impl Random {
    fn within(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn list(&mut self, count: usize, size: f64) -> Vec<f64> {
        (0..count).map(|_| self.within(-size, size)).collect()
    }

    fn triple(&mut self, size: f64) -> String {
        self.list(3, size).iter().map(|part| format!("{part} ")).collect()
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PHYSICS_SEEDS").map_or(12, |count| count.parse().unwrap())
}

/// A free tree of links, 1 m up, with every kind of joint and shape, and a motor in each hinge and slide. With
/// `collides`, its joints have ranges, and its links touch one another and a floor.
fn creature(random: &mut Random, collides: bool) -> Model {
    fn link(random: &mut Random, depth: u32, collides: bool, motors: &mut Vec<String>) -> String {
        let shapes = [
            r#"type="sphere" size=".07""#,
            r#"type="capsule" size=".04 .08""#,
            r#"type="box" size=".04 .06 .08""#,
            r#"type="cylinder" size=".05 .06""#,
            r#"type="ellipsoid" size=".05 .06 .08""#,
        ];
        let (shape, filter) = (shapes[random.within(0.0, 5.0) as usize], u8::from(collides));
        let (density, friction) = (random.within(200.0, 4000.0), random.within(0.2, 1.2));
        let mut text = format!(
            r#"<geom {shape} pos="{}" euler="{}" density="{density}" friction="{friction}" condim="{}" contype="{filter}" conaffinity="{filter}"/>"#,
            random.triple(0.03),
            random.triple(3.0),
            [1, 3, 3, 4, 6][random.within(0.0, 5.0) as usize],
        );
        for _ in 0..[0, 1, 2][depth as usize] + u32::from(depth > 0 && random.within(0.0, 1.0) < 0.5) {
            let place = Vector::from_vec(random.list(3, 1.0)).normalize() * 0.25;
            text += &format!(r#"<body pos="{} {} {}" euler="{}">"#, place.x, place.y, place.z, random.triple(3.0));
            let kinds: &[&str] =
                [&["hinge"][..], &["hinge", "hinge"], &["ball"], &["slide", "hinge"]][random.within(0.0, 4.0) as usize];
            for kind in kinds {
                let (name, anchor, axis) = (format!("j{}", random.0), random.triple(0.1), random.triple(1.0));
                let range = match *kind {
                    "slide" if collides => r#"range="-.05 .05""#,
                    "hinge" if collides => r#"range="-1 1""#,
                    _ => "",
                };
                text += &format!(
                    r#"<joint name="{name}" type="{kind}" pos="{anchor}" axis="{axis}" armature=".002" {range}/>"#
                );
                motors.extend((*kind != "ball").then(|| format!(r#"<motor joint="{name}"/>"#)));
            }
            text += &(link(random, depth - 1, collides, motors) + "</body>");
        }
        text
    }
    let mut motors = Vec::new();
    let links = link(random, 2, collides, &mut motors);
    let bodies = format!(r#"{}<body pos="0 0 1"><freejoint/>{links}</body>"#, if collides { FLOOR } else { "" });
    model(&bodies, &format!("<actuator>{}</actuator>", motors.concat()))
}

/// Of all the links and rotors, in J and SI units.
struct Totals {
    kinetic: f64,
    potential: f64,
    momentum: Vector,
    /// About the centre of mass.
    angular_momentum: Vector,
    mass: f64,
}

fn totals(world: &WorldRef<'_>) -> Totals {
    let (model, speeds) = (world.model(), world.velocities());
    let armatures = model.joints.iter().flat_map(|joint| vec![joint.armature; joint.kind.velocities()]);
    let mut kinetic = armatures.zip(speeds).map(|(armature, speed)| armature * speed * speed / 2.0).sum();
    let ([mut momentum, mut turning, mut moment], mut mass) = ([Vector::zeros(); 3], 0.0);
    for (index, link) in model.links.iter().enumerate() {
        let (own, motion) =
            (world.link_mass(index), world.motion(index, &Frame::from(link.inertial_frame.translation)));
        kinetic +=
            (own.mass() * motion.velocity.norm_squared() + motion.spin.dot(&(own.inertia() * motion.spin))) / 2.0;
        momentum += motion.velocity * own.mass();
        turning += own.inertia() * motion.spin + own.centre().cross(&motion.velocity) * own.mass();
        (moment, mass) = (moment + own.centre() * own.mass(), mass + own.mass());
    }
    let angular_momentum = turning - moment.cross(&momentum) / mass;
    Totals { kinetic, potential: -model.gravity.dot(&moment), momentum, angular_momentum, mass }
}
