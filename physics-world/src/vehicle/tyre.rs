//! The grip of one tyre, solved together with its wheel's spin and its brake.

/// Halvings in the search for a sliding tyre's impulse.
const HALVINGS: usize = 20;

/// A tyre during one step. Impulses are in N s, and pairs are forward and to the left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tyre {
    /// The speed that the rim would end with if neither ground nor brake held it, in m/s.
    pub rim: f32,
    /// The rim's change of speed for a unit impulse.
    pub rim_response: f32,
    /// The most that the brake can do, as an impulse at the rim.
    pub brake: f32,
}

impl Tyre {
    /// The impulse on the hub, and the speed of sliding in m/s.
    ///
    /// `velocity` is the hub's without that impulse, and `response` is its change for a unit impulse. A tyre that
    /// needs more than `limit` slides, and then pushes straight against its slip: slip = −give × impulse.
    pub fn grip(&self, velocity: [f32; 2], response: [f32; 2], limit: f32) -> ([f32; 2], f32) {
        let impulse = |give: f32| [self.traction(velocity[0], response[0] + give), -velocity[1] / (response[1] + give)];
        let size = |[x, y]: [f32; 2]| (x * x + y * y).sqrt();
        let held = impulse(0.0);
        if size(held) <= limit {
            return (held, 0.0);
        }
        let (mut low, mut high) = (0.0, (velocity[0].abs() + self.rim.abs() + velocity[1].abs()) / limit);
        if !high.is_finite() {
            return ([0.0; 2], size([velocity[0] - self.rim_after(0.0), velocity[1]]));
        }
        for _ in 0..HALVINGS {
            let middle = (low + high) / 2.0;
            *(if size(impulse(middle)) > limit { &mut low } else { &mut high }) = middle;
        }
        (impulse(high), high * limit)
    }

    /// The rim's speed at the end of the step, in m/s.
    pub fn rim_after(&self, traction: f32) -> f32 {
        let (free, most) = (self.rim - traction * self.rim_response, self.brake * self.rim_response);
        free - free.min(most).max(-most)
    }

    /// The forward impulse that brings hub and rim to one speed, which is zero if the brake can manage it.
    fn traction(&self, speed: f32, response: f32) -> f32 {
        let braking = (-speed / response - self.rim / self.rim_response).min(self.brake).max(-self.brake);
        (self.rim + braking * self.rim_response - speed) / (response + self.rim_response)
    }
}
