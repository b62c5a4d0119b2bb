//! The contact set, stepped with no world.

use physics_collision::{Body, BodyId, BodySet, Collider, ContactEvent, ContactSet, Pose, Vector};
use physics_solvers::{Dynamics, SolverConfig, solver_names};

const STEP: f32 = 1.0 / 60.0;

pub struct Rig {
    pub bodies: BodySet,
    pub contacts: ContactSet,
    pub dynamics: Dynamics,
}

impl Rig {
    pub fn new(solver: &str) -> Self {
        let dynamics = Dynamics::new(SolverConfig::named(solver)).unwrap();
        Self { bodies: BodySet::new(), contacts: ContactSet::new(), dynamics }
    }

    pub fn with_floor(solver: &str) -> (Self, BodyId) {
        let mut rig = Self::new(solver);
        let floor = rig.add(Body::fixed().collider(Collider::plane()));
        (rig, floor)
    }

    pub fn add(&mut self, body: Body) -> BodyId {
        self.contacts.insert_body(body, &mut self.bodies).unwrap()
    }

    /// Returns the events of all the steps.
    pub fn run(&mut self, steps: usize) -> Vec<ContactEvent> {
        let mut events = Vec::new();
        for _ in 0..steps {
            self.dynamics.step(STEP, &mut self.bodies, &mut [&mut self.contacts]).unwrap();
            events.extend_from_slice(self.contacts.events());
        }
        events
    }

    pub fn height(&self, body: BodyId) -> f64 {
        self.bodies.get(body).unwrap().position().y
    }
}

fn cube(height: f64) -> Body {
    Body::dynamic().at([0.0, height, 0.0]).mass(2.0).collider(Collider::cuboid([1.0; 3]))
}

#[test]
fn a_stack_stands_and_its_lowest_contact_bears_it_all() {
    for solver in solver_names() {
        let (mut rig, floor) = Rig::with_floor(&solver);
        let stack = [0.5, 1.5, 2.5].map(|height| rig.add(cube(height)));
        rig.run(25);
        assert!((rig.height(stack[2]) - 2.5).abs() < 0.01, "{solver}");
        assert_eq!(rig.contacts.pairs(&rig.bodies).filter(|pair| pair.is_touching()).count(), 3, "{solver}");
        let lowest = rig.contacts.contacts_of(floor, &rig.bodies).next().unwrap();
        assert_eq!((lowest.bodies(), lowest.points().count()), ([floor, stack[0]], 4), "{solver}");
        assert!((lowest.impulse().y / STEP / (6.0 * 9.81) - 1.0).abs() < 0.03, "{solver}: {}", lowest.impulse());
    }
}

#[test]
fn a_touch_begins_once_and_a_removal_ends_it() {
    let (mut rig, floor) = Rig::with_floor("pgs");
    let cube = rig.add(cube(0.6));
    let events = rig.run(60);
    // A fall of 10 cm takes 8.6 steps.
    assert!(matches!(events[..], [ContactEvent::Begin(touch)] if touch.step == 9 && touch.bodies == [floor, cube]));
    assert!(rig.bodies.get(cube).unwrap().is_asleep());

    rig.contacts.remove_with(floor, &mut rig.bodies).and_then(|()| rig.bodies.remove(floor)).unwrap();
    assert!(matches!(rig.run(30)[..], [ContactEvent::End(touch)] if touch.step == 61));
    assert!((rig.height(cube) - (0.5 - 9.81 / 8.0)).abs() < 0.01);
}

#[test]
fn ignored_and_filtered_pairs_pass_through_each_other() {
    let (mut rig, floor) = Rig::with_floor("pgs");
    let at = |x: f64| Body::dynamic().at([x, 0.5, 0.0]).collider(Collider::sphere(0.5).user_data(x as u64));
    let balls = [0.0, 2.0, 4.0].map(|x| rig.add(at(x)));
    rig.contacts.set_pair_ignored(floor, balls[0], true, &mut rig.bodies).unwrap();
    rig.contacts.set_pair_filter(|_, second| second.user_data() != 2, &mut rig.bodies);
    rig.run(30);
    assert_eq!(balls.map(|ball| rig.height(ball) > 0.49), [false, false, true]);
    assert_eq!(Vec::from_iter(rig.contacts.ignored_by(floor)), [balls[0]]);
}

#[test]
fn a_sensor_reports_a_ball_that_crosses_it_within_a_step() {
    let mut rig = Rig::new("pgs");
    rig.add(Body::fixed().collider(Collider::cuboid([0.1, 4.0, 4.0]).sensor(true)));
    rig.add(Body::dynamic().at([-1.0, 0.0, 0.0]).velocity([120.0, 0.0, 0.0]).collider(Collider::sphere(0.1)));
    assert!(matches!(rig.run(1)[..], [ContactEvent::SensorBegin(_), ContactEvent::SensorEnd(_)]));
}

#[test]
fn colliders_weigh_their_body_and_follow_a_teleport() {
    let (mut rig, _) = Rig::with_floor("pgs");
    let unit = || Collider::cuboid([1.0; 3]).density(3.0);
    let body = rig.add(Body::dynamic().at([0.0, 0.5, 0.0]).collider(unit()));
    let second = rig.contacts.add_colliders(body, [unit().at([1.0, 0.0, 0.0])], &mut rig.bodies).unwrap()[0];
    assert!((rig.bodies.get(body).unwrap().mass_properties().mass() - 6.0).abs() < 1e-6);
    rig.run(5);

    rig.bodies.set_pose(body, Pose::at([0.0, 9.0, 0.0])).unwrap();
    rig.contacts.follow_body(body, &mut rig.bodies).unwrap();
    assert_eq!(rig.contacts.colliders().get(second).unwrap().pose().position.coords.cast(), Vector::new(1.0, 9.0, 0.0));
    assert!(matches!(rig.run(1)[..], [ContactEvent::End(_), ContactEvent::End(_)]));
}

#[test]
fn a_body_with_no_colliders_can_share_the_step_and_a_second_contact_set_cannot() {
    let (mut rig, _) = Rig::with_floor("pgs");
    let ghost = rig.bodies.insert(physics_solvers::Body::dynamic().mass(1.0)).unwrap();
    rig.run(60);
    assert!((rig.height(ghost) + 4.905).abs() < 1e-3);
    let refusal = rig.dynamics.step(STEP, &mut rig.bodies, &mut [&mut rig.contacts, &mut ContactSet::new()]);
    assert!(refusal.unwrap_err().to_string().contains("contact sets"));
}

#[test]
fn a_pair_that_was_ignored_collides_again_wherever_it_has_been() {
    let mut rig = Rig::new("pgs");
    let shelf = rig.add(Body::fixed().collider(Collider::cuboid([4.0, 1.0, 4.0])));
    let falling = rig.add(cube(1.0));
    rig.contacts.set_pair_ignored(shelf, falling, true, &mut rig.bodies).unwrap();
    rig.run(60);
    assert!(rig.height(falling) < -3.0);
    rig.contacts.set_pair_ignored(shelf, falling, false, &mut rig.bodies).unwrap();
    let index = rig.bodies.index_of(falling).unwrap();
    rig.bodies.set_motion(index, Vector::y() * 15.0, Vector::zeros());
    for _ in 0..40 {
        rig.run(1);
        assert!(rig.height(falling) < -0.99, "{}", rig.height(falling));
    }
}

#[test]
fn a_creeping_body_is_stopped_by_a_wall_that_was_long_out_of_reach() {
    let mut rig = Rig::new("pgs");
    // The ball's box overlaps the slanted wall's all the way, so their pair lives on its slack.
    let slant = physics_collision::math::rotation_by([0.0, std::f32::consts::FRAC_PI_4, 0.0]);
    rig.add(Body::fixed().rotated(slant).collider(Collider::cuboid([0.2, 2.0, 8.0])));
    let out = slant * Vector::x();
    let ball = Body::dynamic().at(out * 1.1).velocity(out * -0.1).gravity_scale(0.0);
    let ball = rig.add(ball.collider(Collider::sphere(0.5)));
    rig.run(420);
    let distance = rig.bodies.get(ball).unwrap().position().coords.dot(&out.cast());
    assert!((distance - 0.6).abs() < 1e-3, "{distance}");
}
