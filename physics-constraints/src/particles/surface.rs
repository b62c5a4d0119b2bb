//! What some links have beyond a plane with friction, and how such a link follows its body through a step.
//!
//! Every kernel sees a link as a plane. An anchor that turns with its body and a round surface are not planes, so
//! before each small step the plane is laid anew where the particle now is.

use physics_core::Vector;
use physics_core::keep::Keep;

use super::link::set_lane;
use super::{Link, LinkBlock};
use crate::lanes::prelude::*;

/// The less common properties of a link's far side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct LinkSurface {
    /// How fast the surface slides along its body, in m/s.
    pub velocity: Vector,
    /// The unit tangent along which friction is weakest, or zero.
    pub grain: Vector,
    /// The friction along the grain over that across it.
    pub grain_ratio: f32,
    /// Parting speed over closing speed.
    pub restitution: f32,
    /// How fast the two sides would meet in this step, in m/s.
    pub closing: f32,
    /// The stiffness in N/m and the damping in N s/m of a compliant surface.
    pub spring: Option<[f32; 2]>,
    /// The shape of a surface that the link follows round.
    pub round: Option<Round>,
}

/// A ball, a cylinder or an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Keep)]
pub struct Round {
    /// In m.
    pub radius: f32,
    /// How far from the centre a particle rests, in m.
    pub clearance: f32,
    /// The cylinder's unit axis, or zero.
    pub axis: Vector,
    /// At the start of the step, in m: from the body's centre of mass to the centre, and from there to the link's point.
    pub centre: Vector,
    /// See `centre`.
    pub offset: Vector,
    /// If this is not zero, the link's point is its first particle, and this leads on to its second. The link then acts
    /// wherever between them is nearest.
    pub span: Vector,
}

/// What the links of a block are against.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Form {
    /// Planes with friction alone.
    #[default]
    Plain,
    /// Planes with a [`LinkSurface`].
    Flat,
    Round,
    /// The same, along which the links move between two particles.
    Sliding,
    /// Points of moving bodies.
    Anchor,
}

impl Form {
    pub const COUNT: u32 = Self::Anchor as u32 + 1;

    #[inline]
    pub fn of(link: &Link, surfaces: &[LinkSurface], is_hosted: bool) -> Self {
        match surfaces.get(link.surface as usize) {
            Some(LinkSurface { round: Some(round), .. }) if round.span != Vector::zeros() => Self::Sliding,
            Some(LinkSurface { round: Some(_), .. }) => Self::Round,
            Some(_) => Self::Flat,
            None if link.attached && is_hosted => Self::Anchor,
            None => Self::Plain,
        }
    }
}

/// The columns of a block that is not [`Form::Plain`].
#[derive(Clone, Default)]
pub(super) struct SurfaceColumns {
    /// Whether any lane has a velocity, a grain or a spring.
    pub slides: bool,
    pub has_grain: bool,
    pub is_compliant: bool,
    pub velocity: [Column; 3],
    pub grain: [Column; 3],
    pub grain_ratio: Column,
    /// The most that each link pushes in this small step.
    pub most: Column,
    spring: [Column; 2],
    /// The gap at the last small step.
    last_gap: Column,
    /// At the start of the step: from the body's centre of mass to the anchor or to the centre of curvature, and from
    /// there to the particle.
    pivot: [Column; 3],
    offset: [Column; 3],
    span: [Column; 3],
    axis: [Column; 3],
    radius: Column,
    clearance: Column,
}

impl SurfaceColumns {
    pub fn load(&mut self, lane: usize, link: &Link, surface: &LinkSurface) {
        let anchor = Round { centre: link.arm, offset: link.normal * link.gap, ..Round::default() };
        let Round { radius, clearance, axis, centre, offset, span } = surface.round.unwrap_or(anchor);
        set_lane(&mut self.pivot, lane, centre);
        set_lane(&mut self.offset, lane, offset);
        set_lane(&mut self.span, lane, span);
        set_lane(&mut self.axis, lane, axis);
        (self.radius.0[lane], self.clearance.0[lane]) = (radius, clearance);
        set_lane(&mut self.velocity, lane, surface.velocity - link.normal * surface.velocity.dot(&link.normal));
        set_lane(&mut self.grain, lane, surface.grain);
        // With no friction at all along the grain, the ellipse would have no inside.
        self.grain_ratio.0[lane] = surface.grain_ratio.max(1e-3);
        [self.spring[0].0[lane], self.spring[1].0[lane]] = surface.spring.unwrap_or([-1.0; 2]);
        (self.most.0[lane], self.last_gap.0[lane]) = (f32::INFINITY, link.gap);
        self.slides |= surface.velocity != Vector::zeros();
        self.has_grain |= surface.grain != Vector::zeros();
        self.is_compliant |= surface.spring.is_some();
    }
}

impl LinkBlock {
    /// The columns that a plain block has not.
    #[inline(always)]
    pub(super) fn surface(&self) -> Option<&SurfaceColumns> {
        if self.form == Form::Plain { None } else { self.surface.as_deref() }
    }

    /// How fast the surface in a lane slides along its body, in m/s.
    pub fn surface_velocity(&self, lane: usize) -> Vector {
        self.surface().map_or_else(Vector::zeros, |surface| super::link::lane_of(&surface.velocity, lane))
    }

    pub(super) fn is_compliant(&self, lane: usize) -> bool {
        self.surface().is_some_and(|surface| surface.spring[0].0[lane] >= 0.0)
    }

    /// Whether [`follow`](Self::follow) has anything to do.
    #[inline(always)]
    pub(super) fn follows(&self) -> bool {
        self.surface().is_some_and(|surface| surface.is_compliant || self.form != Form::Flat)
    }

    /// Lays the planes anew for a small step of `step` s. The particles have these `shifts`, and the bodies have
    /// theirs and have made these `turns`.
    #[inline(always)]
    pub(super) fn follow<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        shifts: Shared<'_, 1>,
        (shift, turns): (Shared<'_, 2>, Shared<'_, 1>),
        step: f32,
    ) {
        let mut moved = match self.form {
            Form::Sliding => self.slots.read(lanes, shifts, 0).0,
            _ => self.blend(lanes, shifts).0,
        };
        let (first, Some(own)) = (moved, self.surface.as_deref_mut()) else { return };
        let (start, mut axis, mut turn) = (lanes.v3(&own.pivot), lanes.v3(&own.axis), lanes.zeros());
        let (mut arm, mut normal) = (start, lanes.v3(&self.normal));
        if self.hosted {
            let rotation = Quat::of(turns.read(lanes, &self.hosts, 0, 0));
            (arm, axis) = (rotation.rotate(start), rotation.rotate(axis));
            moved -= V3::of(shift.read(lanes, &self.hosts, 0, 0));
            turn = V3::of(shift.read(lanes, &self.hosts, 0, 1));
        }
        let mut offset = lanes.v3(&own.offset) + (moved - (arm - start));
        if self.form == Form::Sliding {
            let (growth, one) = (self.slots.read(lanes, shifts, 1).0 - first, lanes.splat(1.0));
            let span = lanes.v3(&own.span) + growth;
            // An edge that lies along the axis is as near everywhere, and keeps its point.
            let (across, keeping) = (span - axis.scaled(axis.dot(span)), span.dot(span) * 1e-4);
            let nearest = lanes.load(&self.weights[1]) * keeping - offset.dot(across);
            let share = lanes.clamp(nearest * lanes.inverse(across.dot(across) + keeping), lanes.splat(0.0), one);
            lanes.store(&mut self.weights[0], one - share);
            lanes.store(&mut self.weights[1], share);
            (offset, moved) = (offset + span.scaled(share), moved + growth.scaled(share));
        }
        let gap = match self.form {
            Form::Anchor => normal.dot(offset),
            Form::Round | Form::Sliding => {
                let along = axis.scaled(axis.dot(offset));
                let distance = (offset - along).norm();
                normal =
                    (offset - along).scaled(lanes.inverse(distance)).or(distance.simd_gt(lanes.splat(1e-9)), normal);
                arm += along + normal.scaled(lanes.load(&own.radius));
                distance - lanes.load(&own.clearance)
            }
            _ => lanes.load(&self.gap) + normal.dot(moved - turn.cross(arm)),
        };
        if self.form != Form::Flat {
            lanes.store_all(&mut self.normal, normal.0);
            lanes.store_all(&mut self.arm, arm.0);
            lanes.store(&mut self.gap, gap - normal.dot(moved - turn.cross(arm)));
        }
        if own.is_compliant {
            let ([stiffness, damping], zero) = (lanes.load_all(&own.spring), lanes.splat(0.0));
            let push = (lanes.load(&own.last_gap) - gap) * damping - gap * stiffness * step;
            let most = lanes.only(gap.simd_lt(zero), lanes.max(push, zero));
            lanes.store(&mut own.most, stiffness.simd_lt(zero).select(lanes.splat(f32::INFINITY), most));
            lanes.store(&mut own.last_gap, gap);
        }
    }
}
