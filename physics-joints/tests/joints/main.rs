//! Joints without a world, against known answers.
