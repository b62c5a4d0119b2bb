//! What a snapshot keeps of the broad phase. The trees are built anew, since no result depends on their shape.

use physics_core::keep::Keep;

use super::{BroadPhase, Extent, Home};

/// The room that one collider has to move in, which decides when its pairs are found and dropped.
#[derive(Clone, Copy, Debug, Default, Keep)]
pub struct Room {
    /// The corners of its fat box, if it moves.
    fat: Option<[[f32; 3]; 2]>,
    /// A plane's margin, in m.
    margin: Option<f64>,
    is_mover: bool,
}

impl BroadPhase {
    /// By collider index.
    pub fn rooms(&self) -> Vec<Room> {
        let room = |(link, boxes): (&super::Link, &super::Boxes)| Room {
            fat: (link.home == Home::Moving).then(|| [boxes.fat.min.into(), boxes.fat.max.into()]),
            margin: None,
            is_mover: link.is_mover && !matches!(link.home, Home::Nowhere | Home::Unpaired),
        };
        let mut rooms: Vec<Room> = self.links.iter().zip(&self.boxes).map(room).collect();
        self.planes.iter().for_each(|plane| rooms[plane.collider as usize].margin = Some(plane.margin));
        rooms
    }

    /// Gives colliders that have just been inserted the room that they had.
    pub fn take_rooms(&mut self, rooms: &[Room]) {
        for (collider, room) in (0..self.links.len() as u32).zip(rooms) {
            self.links[collider as usize].is_mover &= room.is_mover;
            if let (Home::Moving, Some([min, max])) = (self.home(collider), room.fat) {
                let fat = Extent { min: min.into(), max: max.into() }.limited();
                self.boxes[collider as usize].fat = Extent { max: fat.max.max(fat.min), ..fat };
                self.unsettled.push(collider);
            }
        }
        for plane in &mut self.planes {
            plane.margin = rooms.get(plane.collider as usize).and_then(|room| room.margin).unwrap_or(0.0).max(0.0);
        }
        self.movers.retain(|&collider| self.links[collider as usize].is_mover);
        self.settle();
    }
}
