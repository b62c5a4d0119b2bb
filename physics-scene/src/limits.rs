//! The most that a scene may hold. Each is far above real use, and is checked before the work that it bounds.

/// Bytes in a JSON scene.
pub const FILE_BYTES: usize = 256 << 20;
/// Bytes in a TOML scene, whose parser needs much more memory than JSON's.
pub const TOML_BYTES: usize = 32 << 20;
/// Lists and tables inside one another.
pub const NESTING: usize = 16;
/// Numbers, words, lists and tables in one file.
pub const VALUES: usize = 40_000_000;
/// Tables in one file.
pub const TABLES: usize = 3_000_000;
/// Bodies, counting every copy of a repeated one. Each other kind of table has the same limit.
pub const BODIES: usize = 1_000_000;
/// Colliders on all bodies together.
pub const COLLIDERS: usize = 4_000_000;
/// Vertices, triangles or heights in one list.
pub const ELEMENTS: usize = 10_000_000;
/// Chunks of 16 by 16 by 16 cells that the blocks of one shape of voxels reach into, counted for each block.
pub const VOXEL_CHUNKS: u64 = 1 << 20;
/// Bytes in a name.
pub const NAME_BYTES: usize = 256;
/// Steps in a run: its duration times its rate.
pub const STEPS: u64 = 1_000_000_000;
/// Steps a second.
pub const RATES: std::ops::RangeInclusive<f64> = 1e-3..=1e6;
/// Bytes in a URDF or MJCF file, with all that it includes.
pub const MODEL_BYTES: usize = 32 << 20;
/// Links, geoms or items of any other kind in a model.
pub const MODEL_ITEMS: usize = 4096;
