//! Shapes, broad phase, contact manifolds, continuous collision and queries.
