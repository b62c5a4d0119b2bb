//! What a snapshot keeps of the broad phase. The trees are built anew, since no result depends on their shape.

use physics_core::keep::{Keep, mix};

use super::{Aabb, BroadPhase, Proxy, ProxyKind};

/// One collider's proxy in a snapshot. Its fat box decides when its pairs are found and dropped.
#[derive(Clone, Copy, Debug, Default, Keep)]
pub struct StoredProxy {
    /// The corners of its fat box, if it moves.
    fat: Option<[[f32; 3]; 2]>,
    /// A plane's margin, in m.
    margin: Option<f64>,
    /// Whether it is in the move buffer.
    #[keep(name = "is_mover")]
    is_buffered: bool,
}

impl Proxy {
    fn awaits_pairs(&self) -> bool {
        self.is_buffered && !matches!(self.kind, ProxyKind::Disabled | ProxyKind::QueryOnly)
    }
}

impl BroadPhase {
    /// A hash of all that [`stored_proxies`](Self::stored_proxies) gives. The other fat boxes follow from the poses.
    pub fn hash_proxies(&self) -> u64 {
        let fat =
            self.boxes.hash_by(|boxes, writer| [boxes.fat.min, boxes.fat.max].map(<[f32; 3]>::from).write(writer));
        let buffered = self.proxies.hash_by(|proxy, writer| proxy.awaits_pairs().write(writer));
        // The planes are in no set order.
        let margins = self.planes.iter().map(|plane| mix(plane.collider.into(), (plane.margin + 0.0).to_bits()));
        mix(mix(fat, buffered), margins.fold(0, u64::wrapping_add))
    }

    /// The proxies, by collider index.
    pub fn stored_proxies(&self) -> Vec<StoredProxy> {
        let stored = |(proxy, boxes): (&Proxy, &super::ProxyBounds)| StoredProxy {
            fat: (proxy.kind == ProxyKind::Moving).then(|| [boxes.fat.min.into(), boxes.fat.max.into()]),
            margin: None,
            is_buffered: proxy.awaits_pairs(),
        };
        let mut stored_proxies: Vec<StoredProxy> = self.proxies.iter().zip(self.boxes.iter()).map(stored).collect();
        self.planes.iter().for_each(|plane| stored_proxies[plane.collider as usize].margin = Some(plane.margin));
        stored_proxies
    }

    /// Gives colliders that have just been inserted their stored fat boxes and margins.
    pub fn restore_proxies(&mut self, stored_proxies: &[StoredProxy]) {
        for (collider, stored) in (0..self.proxies.len() as u32).zip(stored_proxies) {
            self.proxies[collider as usize].is_buffered &= stored.is_buffered;
            if let (ProxyKind::Moving, Some([min, max])) = (self.kind(collider), stored.fat) {
                let fat = Aabb { min: min.into(), max: max.into() }.clamped();
                self.boxes[collider as usize].fat = Aabb { max: fat.max.max(fat.min), ..fat };
                self.enlarged.push(collider);
            }
        }
        for plane in &mut self.planes {
            plane.margin =
                stored_proxies.get(plane.collider as usize).and_then(|stored| stored.margin).unwrap_or(0.0).max(0.0);
        }
        self.move_buffer.retain(|&collider| self.proxies[collider as usize].is_buffered);
        self.update_tree();
    }
}
