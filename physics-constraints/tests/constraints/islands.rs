//! Islands are the connected parts of the graph of awake bodies.

use physics_constraints::island::{Islands, NO_ISLAND};

#[test]
fn only_awake_bodies_join_islands() {
    let mut islands = Islands::default();
    islands.reset(&[1, 2, 4, 5, 7], 8);
    // Bodies 1 and 2 both stand on body 0, which is fixed.
    let closed_a_loop = [[0, 1], [0, 2], [7, 4], [4, 1], [1, 7]].map(|pair| islands.join(pair));
    assert_eq!(closed_a_loop, [false, false, false, false, true]);
    assert_eq!(islands.finish(), 3);
    assert_eq!([0, 1, 2, 4, 5, 7].map(|body| islands.of(body)), [NO_ISLAND, 0, 1, 0, 2, 0]);

    islands.reset(&[4, 7], 8);
    assert_eq!(islands.finish(), 2);
    assert_eq!([1, 4, 7].map(|body| islands.of(body)), [NO_ISLAND, 0, 1]);
}
