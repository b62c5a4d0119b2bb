//! How each kind of item is drawn.

use physics_core::internal::Id;

use super::outline::{self, Segment, arc};
use super::{Drawing, Drawn, Line, Triangle};
use crate::math::offset;
use crate::{BodyKind, ColliderRef, Point, Pose, Pulley, Vector, World};

/// A plane is drawn as a grid under the origin, of this many cells each way from there, each ten markers wide.
const CELLS: i16 = 20;

impl Drawing {
    pub(super) fn draw_colliders(&mut self, world: &World) {
        for body in world.bodies().filter(|body| body.is_enabled()) {
            for collider in body.colliders().filter(|collider| collider.is_enabled()) {
                let kind = match body.kind() {
                    _ if collider.is_sensor() => Drawn::Sensor,
                    BodyKind::Fixed => Drawn::Fixed,
                    BodyKind::Kinematic => Drawn::Kinematic,
                    _ if body.is_moving() => Drawn::Awake,
                    _ => Drawn::Asleep,
                };
                if collider.shape().is_plane() {
                    self.draw_plane(kind, collider.pose());
                } else if self.wants(kind, collider.pose().position, collider.shape().outer_radius()) {
                    self.draw_collider(kind, collider);
                }
            }
        }
    }

    pub(super) fn draw_contacts(&mut self, world: &World) {
        for contact in world.contacts() {
            for point in contact.points() {
                let tip = point.position + (contact.normal() * self.marker).cast();
                self.line(Drawn::Contact, [point.position, tip]);
            }
        }
    }

    pub(super) fn draw_joints(&mut self, world: &World) {
        for joint in world.joints().filter(|joint| joint.is_enabled() && !joint.is_broken()) {
            let centres = joint.bodies().iter().map(|body| Some(world.body((*body)?).ok()?.centre_of_mass()));
            let Some(frames) = joint.frames() else {
                let (from, to) = (centres.clone().flatten(), centres.flatten().skip(1));
                from.zip(to).for_each(|ends| self.line(Drawn::Joint, ends.into()));
                continue;
            };
            for (frame, centre) in frames.iter().zip(centres) {
                self.line(Drawn::Joint, [centre.unwrap_or(frame.position), frame.position]);
                // A cross, whose longest arm is the joint's axis.
                for arm in [Vector::x(), Vector::y() / 3.0, Vector::z() / 3.0].map(|arm| arm * self.marker) {
                    self.line(Drawn::Joint, [frame.to_world(-arm), frame.to_world(arm)]);
                }
            }
            let [first, second] = frames.map(|frame| frame.position);
            let [over, under] = joint.get::<Pulley>().map_or([first, second], |cord| cord.pulleys);
            [[first, over], [over, under], [under, second]].into_iter().for_each(|ends| self.line(Drawn::Joint, ends));
        }
    }

    pub(super) fn draw_wheels(&mut self, world: &World) {
        for vehicle in world.vehicles().filter(|vehicle| world.bodies[vehicle.chassis().index()].is_enabled()) {
            let (chassis, state) = (world.bodies[vehicle.chassis().index()].pose(), vehicle.state);
            for (wheel, settings) in vehicle.wheels().zip(state.wheels.iter().map(|wheel| wheel.settings)) {
                let (pose, spoke) = (wheel.pose(), state.up * wheel.radius());
                if self.wants(Drawn::Wheel, pose.position, wheel.radius()) {
                    let rim = arc(Vector::zeros(), spoke, state.forward * wheel.radius(), 4);
                    self.outline(Drawn::Wheel, pose, rim.chain([[Vector::zeros(), spoke]]));
                    let top = chassis.to_world(settings.position + state.up * settings.travel);
                    self.line(Drawn::Wheel, [pose.position, top]);
                }
            }
        }
    }

    pub(super) fn draw_water(&mut self, world: &World) {
        for (_, water) in world.waters() {
            let half = water.size() / 2.0;
            if self.wants(Drawn::Water, water.pose().position, half.norm()) {
                self.outline(Drawn::Water, water.pose(), outline::cuboid(water.size()));
                self.square(Drawn::Water, water.pose(), half);
            }
        }
    }

    pub(super) fn draw_soft_bodies(&mut self, world: &World) {
        for soft in world.soft_bodies().filter(|soft| soft.is_enabled()) {
            let ((low, high), origin, kind) = (soft.bounds(), self.origin, Drawn::Soft);
            if !self.wants(kind, low.lerp(&high, 0.5), offset(low, high).norm() / 2.0) {
                continue;
            }
            let place = |vertex| -> [f32; 3] { offset(origin, soft.position(vertex).unwrap_or(origin)).into() };
            self.lines.extend(soft.lines().map(|ends| Line { points: ends.map(place), kind }));
            for [a, b, c] in soft.triangles().iter().map(|corners| corners.map(place)) {
                if self.filled {
                    self.triangles.push(Triangle { points: [a, b, c], kind });
                } else {
                    self.lines.extend([[a, b], [b, c], [c, a]].map(|points| Line { points, kind }));
                }
            }
        }
    }

    fn draw_collider(&mut self, kind: Drawn, collider: ColliderRef<'_>) {
        let (pose, shape, index) = (collider.pose(), collider.shape(), collider.id().index() as usize);
        if self.filled {
            let place = self.placer(pose);
            let corners = self.surfaces.of(collider).corners();
            return self.triangles.extend(corners.map(|corners| Triangle { points: corners.map(&place), kind }));
        }
        self.outlines.resize(self.outlines.len().max(index + 1), None);
        self.outlines[index].take_if(|(kept, _)| !kept.ptr_eq(shape));
        let lines = self.outlines[index].get_or_insert_with(|| (shape.clone(), outline::of(shape).into())).1.clone();
        self.outline(kind, pose, lines.iter().copied());
    }

    fn draw_plane(&mut self, kind: Drawn, plane: Pose) {
        let (cell, under) = (10.0 * self.marker, plane.to_local(self.origin));
        let middle = Vector::new((under.x / cell).round(), 0.0, (under.z / cell).round()) * cell;
        let (pose, half) = (Pose::new(plane.to_world(middle), plane.rotation), f32::from(CELLS) * cell);
        if !self.wants(kind, pose.position, half) {
        } else if self.filled {
            self.square(kind, pose, Vector::new(half, 0.0, half));
        } else {
            let across =
                (-CELLS..=CELLS).map(|line| [-half, half].map(|x| Vector::new(x, 0.0, f32::from(line) * cell)));
            self.outline(kind, pose, across.flat_map(|line| [line, line.map(|point| point.zyx())]));
        }
    }

    /// The top of the box that reaches `half` from its centre, if surfaces are filled.
    fn square(&mut self, kind: Drawn, pose: Pose, half: Vector) {
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]];
        let [a, b, c, d] = corners.map(|[x, z]| Vector::new(x * half.x, half.y, z * half.z)).map(self.placer(pose));
        if self.filled {
            self.triangles.extend([[a, b, c], [a, c, d]].map(|points| Triangle { points, kind }));
        }
    }

    fn outline(&mut self, kind: Drawn, pose: Pose, lines: impl Iterator<Item = Segment>) {
        let place = self.placer(pose);
        self.lines.extend(lines.map(|line| Line { points: line.map(&place), kind }));
    }

    fn line(&mut self, kind: Drawn, [from, to]: [Point; 2]) {
        if from != to && self.wants(kind, from, offset(from, to).norm()) {
            self.lines.push(Line { points: [from, to].map(|point| offset(self.origin, point).into()), kind });
        }
    }

    /// Takes points from the frame `pose` into the drawing's.
    fn placer(&self, pose: Pose) -> impl Fn(Vector) -> [f32; 3] + use<> {
        let (shift, axes) = (offset(self.origin, pose.position), pose.rotation.to_rotation_matrix());
        move |point| (axes * point + shift).into()
    }

    fn wants(&self, kind: Drawn, centre: Point, radius: f32) -> bool {
        self.hidden & 1 << kind as u32 == 0 && offset(self.origin, centre).norm() - radius <= self.range
    }
}
