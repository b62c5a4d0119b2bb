//! Joints that are written outside the engine.

use std::any::{Any, type_name};
use std::fmt;
use std::sync::Arc;

use physics_constraints::Rows;
use physics_constraints::sparse::RowSource;
use physics_core::{BodyId, Result};

use crate::JointBuilder;
use crate::builder::Definition;

/// A joint of your own: one function that gives its rows at the present poses. It works under every solver.
///
/// It may join any number of bodies, depend on time, and give another number of rows each time.
///
/// ```
/// use physics_joints::{Joint, Rows};
///
/// /// Lets the two wheels of an axle differ, while their mean spin about x is the shaft's.
/// #[derive(Clone)]
/// struct Differential;
///
/// impl Joint for Differential {
///     fn rows(&self, rows: &mut Rows<'_>) {
///         rows.add_motor(0.0).angular(0, [2.0, 0.0, 0.0]).angular(1, [-1.0, 0.0, 0.0]).angular(2, [-1.0, 0.0, 0.0]);
///     }
/// }
/// ```
pub trait Joint: Any + Clone + Send + Sync {
    /// Adds the rows. Solvers call it several times in a step, from any thread, and may throw a try away. So it
    /// must depend on `self` and `rows` alone, and keep whatever it has to remember in [`Rows::state`].
    fn rows(&self, rows: &mut Rows<'_>);

    /// The numbers that [`Rows::state`] starts with.
    fn initial_state(&self) -> Vec<f64> {
        Vec::new()
    }

    /// Refuses values that make no sense, when the joint is added or edited.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Whether its bodies must stay awake, as they must if its rows change with time.
    fn keeps_awake(&self) -> bool {
        false
    }

    /// Ties the joint to its bodies, which [`Rows`] then knows by their places in this list. The force and the
    /// torque that it reports are those on the last, about its centre of mass.
    fn joining(self, bodies: impl IntoIterator<Item = BodyId>) -> JointBuilder {
        let state = self.initial_state();
        let definition = Definition::Custom(Arc::new(Holder(self)));
        JointBuilder { state, ..JointBuilder::new(definition, bodies.into_iter().map(Some)) }
    }
}

/// Lets snapshot files hold joints of type `J`, under a `name` that should never change. The list is the process's.
///
/// `encode` and `decode` carry the joint's own fields. Its bodies, its settings and [`Rows::state`] are stored anyway.
/// Snapshots in memory need none of this.
pub fn register_joint<J: Joint>(
    name: &str,
    encode: impl Fn(&J) -> Vec<u8> + Send + Sync + 'static,
    decode: impl Fn(&[u8]) -> Result<J> + Send + Sync + 'static,
) -> Result<()> {
    physics_core::keep::register(name, encode, move |bytes| Ok(Arc::new(Holder(decode(bytes)?)) as Custom))
}

pub type Custom = Arc<dyn AnyJoint>;

/// A [`Joint`] of any type.
pub trait AnyJoint: RowSource {
    fn as_any(&self) -> &dyn Any;
    /// Holds a copy of `joint`, if that is of the same type.
    fn with(&self, joint: &dyn Any) -> Option<Custom>;
    fn validate(&self) -> Result<()>;
    fn keeps_awake(&self) -> bool;
    fn initial_state(&self) -> Vec<f64>;
}

struct Holder<J>(J);

impl<J> fmt::Debug for Holder<J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(type_name::<J>())
    }
}

impl<J: Joint> RowSource for Holder<J> {
    fn write_rows(&self, rows: &mut Rows<'_>) {
        self.0.rows(rows);
    }
}

impl<J: Joint> AnyJoint for Holder<J> {
    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    fn with(&self, joint: &dyn Any) -> Option<Custom> {
        Some(Arc::new(Self(joint.downcast_ref::<J>()?.clone())))
    }

    fn validate(&self) -> Result<()> {
        self.0.validate()
    }

    fn keeps_awake(&self) -> bool {
        self.0.keeps_awake()
    }

    fn initial_state(&self) -> Vec<f64> {
        self.0.initial_state()
    }
}
