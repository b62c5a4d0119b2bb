//! Springs and dampers, in the three forms that people think in.

use std::f32::consts::TAU;
use std::fmt::Display;

use crate::Result;
use crate::check::Check;
use crate::keep::Keep;

/// How a constraint yields. Substeps never change it, and the step's length changes only [`Softness::Erp`].
///
/// On a row that turns, read N m/rad for N/m, and inertia for mass.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
#[non_exhaustive]
pub enum Softness {
    /// A spring beside a damper.
    Spring {
        /// In N/m.
        stiffness: f32,
        /// In N s/m.
        damping: f32,
    },
    /// As in ODE and Bullet. For a world step `h`, `erp = h k / (h k + c)` and `cfm = 1 / (h k + c)`.
    Erp {
        /// The share of the error that one world step removes.
        erp: f32,
        /// Constraint force mixing, in m/(N s).
        cfm: f32,
    },
    /// A spring that is scaled to the mass that it moves.
    Frequency {
        /// The undamped frequency, in Hz.
        hertz: f32,
        /// 1 is critical damping.
        damping_ratio: f32,
    },
}

impl Softness {
    /// `stiffness` in N/m and `damping` in N s/m.
    pub const fn spring(stiffness: f32, damping: f32) -> Self {
        Self::Spring { stiffness, damping }
    }

    /// The error reduction parameter and constraint force mixing of one world step.
    pub const fn erp_cfm(erp: f32, cfm: f32) -> Self {
        Self::Erp { erp, cfm }
    }

    /// A frequency in Hz and a damping ratio.
    pub const fn frequency(hertz: f32, damping_ratio: f32) -> Self {
        Self::Frequency { hertz, damping_ratio }
    }

    /// Stiffness in N/m and damping in N s/m, at a world step of `step` s and on `mass` kg.
    /// They are infinite where CFM is zero.
    pub fn to_spring(self, step: f32, mass: f32) -> (f32, f32) {
        let Coefficients { stiffness, damping, compliance } = self.coefficients(step).on(1.0 / mass);
        let over_force = |weight: f32| if weight == 0.0 { 0.0 } else { weight / compliance };
        (over_force(stiffness), over_force(damping))
    }

    /// ERP and CFM, at a world step of `step` s and on `mass` kg.
    pub fn to_erp_cfm(self, step: f32, mass: f32) -> (f32, f32) {
        let Coefficients { stiffness, damping, compliance } = self.coefficients(step).on(1.0 / mass);
        let whole = step * stiffness + damping;
        (step * stiffness / whole, compliance / whole)
    }

    /// Frequency in Hz and damping ratio, at a world step of `step` s and on `mass` kg.
    pub fn to_frequency(self, step: f32, mass: f32) -> (f32, f32) {
        let (stiffness, damping) = self.to_spring(step, mass);
        ((stiffness / mass).sqrt() / TAU, damping / (2.0 * (stiffness * mass).sqrt()))
    }

    /// Refuses values that no spring can have, naming `item`.
    pub fn validate(self, item: impl Display) -> Result<()> {
        let check = Check(item);
        match self {
            Self::Spring { stiffness, damping } => {
                let sum = check.not_negative("stiffness", stiffness)? + check.not_negative("damping", damping)?;
                check.that(sum > 0.0, "stiffness", stiffness, "above zero where there is no damping")
            }
            Self::Erp { erp, cfm } => check.fraction("erp", erp).and(check.not_negative("cfm", cfm)),
            Self::Frequency { hertz, damping_ratio } => {
                check.positive("frequency", hertz).and(check.not_negative("damping_ratio", damping_ratio))
            }
        }
        .map(drop)
    }

    #[doc(hidden)]
    pub fn coefficients(self, step: f32) -> Coefficients {
        match self {
            Self::Spring { stiffness, damping } => Coefficients { stiffness, damping, compliance: 1.0 },
            Self::Erp { erp, cfm } => Coefficients { stiffness: erp / step, damping: 1.0 - erp, compliance: cfm },
            Self::Frequency { hertz, damping_ratio } => {
                let rate = TAU * hertz;
                Coefficients { stiffness: rate * rate, damping: 2.0 * damping_ratio * rate, compliance: -1.0 }
            }
        }
    }
}

/// A row's softness coefficients: it asks that `stiffness · C + damping · (Ċ − target) + compliance · f = 0`,
/// where `C` is its error and `f` its force.
///
/// Only their ratios matter, so rigid rows, springs, dampers and motors need no infinity. A spring has a compliance of
/// 1, and its other two in N/m and N s/m. A negative compliance stands for that multiple of the row's own inverse
/// mass, which only the solver knows.
#[derive(Clone, Copy, Debug, PartialEq, Keep)]
pub struct Coefficients<T = f32> {
    /// The weight of the row's error.
    #[keep(name = "error")]
    pub stiffness: T,
    /// The weight of its speed.
    #[keep(name = "speed")]
    pub damping: T,
    /// The weight of its force.
    #[keep(name = "force")]
    pub compliance: T,
}

impl Coefficients {
    /// Holds the error at zero, as firmly as the solver can.
    pub const RIGID: Self = Self { stiffness: 1.0, damping: 0.0, compliance: 0.0 };
    /// Holds the speed at its target.
    pub const MOTOR: Self = Self { stiffness: 0.0, damping: 1.0, compliance: 0.0 };

    /// The coefficients on a row of known inverse mass.
    #[must_use]
    pub fn on(self, inverse_mass: f32) -> Self {
        if self.compliance < 0.0 { Self { compliance: -self.compliance * inverse_mass, ..self } } else { self }
    }
}
