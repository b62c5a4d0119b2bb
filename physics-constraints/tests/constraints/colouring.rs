//! Colours keep constraints apart, and nothing else lets a sweep write.

use std::collections::HashSet;

use physics_constraints::batch::PatchBlock;
use physics_constraints::contact::{Contact, Patch, PatchLink};
use physics_constraints::lanes::prelude::*;
use physics_constraints::lanes::{Item, LinkCheck, Order, PatchLinks, SharedContacts, no_states};
use physics_constraints::particles::ElementBlock;
use physics_core::{Simd, Workers};

type Edges = Coloured<ElementBlock<2, 1, 3>, 2>;

fn items(pairs: impl IntoIterator<Item = [u32; 2]>) -> impl Iterator<Item = Item<2>> {
    pairs.into_iter().map(|slots| Item { slots, class: 0 })
}

/// A ring of 300 with chords, and a hub with more constraints than there are colours.
fn tangle() -> Vec<[u32; 2]> {
    let ring = (0..300).flat_map(|at| [1, 7, 31].map(|ahead| [1 + at, 1 + (at + ahead) % 300]));
    ring.chain((2..200).map(|spoke| [1, spoke])).chain((1..50).map(|held| [0, held])).collect()
}

/// Adds one to the first number of the records at both ends of each constraint.
fn count(blocks: &[ElementBlock<2, 1, 3>], records: Exclusive<'_, 1>) {
    in_lanes!(Simd::default(), token => {
        for block in blocks {
            for lanes in Lanes::covering(token, block.len()) {
                let (vectors, numbers) = block.slots.read_all(lanes, records);
                block.slots.write_all(lanes, records, vectors, [numbers[0] + 1.0, numbers[1] + 1.0]);
            }
        }
    });
}

#[test]
fn no_two_constraints_of_a_colour_share_a_movable_record() {
    let (pairs, mut edges) = (tangle(), Edges::default());
    edges.arrange(items(pairs.clone()), 1..301);
    for (item, pair) in pairs.iter().enumerate() {
        let (block, lane) = edges.place(item);
        assert_eq!(block.slots.of(lane), pair.map(|slot| slot as usize));
    }
    // On one thread, a backward sweep calls the job once for each colour.
    let workers = Workers::solo(Simd::default());
    edges.sweep_in::<_, 1, 0>(Order::Backward, no_states(), [], &workers, &|blocks, _, []| {
        let slots = blocks.iter().flat_map(|block| (0..block.len()).flat_map(|lane| block.slots.of(lane)));
        let mut seen = HashSet::new();
        assert!(slots.filter(|&slot| slot > 0).all(|slot| seen.insert(slot)));
    });
}

#[test]
fn records_that_all_meet_each_other_still_fill_the_lanes() {
    let (pairs, mut edges) =
        (Vec::from_iter((1..401).flat_map(|a| (a + 1..401).map(move |b| [a, b]))), Edges::default());
    edges.arrange(items(pairs.clone()), 1..401);
    assert!(edges.blocks().len() * BLOCK < pairs.len() * 5 / 4, "{} blocks", edges.blocks().len());
    let mut records = vec![[[0.0; 4]]; 401];
    edges.sweep(&mut records, &Workers::solo(Simd::default()), |blocks, records| count(blocks, records));
    assert!(records[1..].iter().all(|[record]| record[3] == 399.0));
}

#[test]
fn a_sweep_loses_no_write_and_leaves_fixed_records_alone() {
    let (pairs, mut edges, mut records) = (tangle(), Edges::default(), vec![[[0.0; 4]]; 301]);
    edges.arrange(items(pairs.clone()), 1..301);
    edges.sweep(&mut records, &Workers::solo(Simd::default()), |blocks, records| count(blocks, records));
    for (slot, [record]) in (0..).zip(records) {
        let degree = pairs.as_flattened().iter().filter(|&&end| end == slot && slot > 0).count();
        assert_eq!(record[3], degree as f32, "slot {slot}");
    }
}

#[test]
fn contacts_with_the_ground_come_last() {
    let mut patches = Coloured::<PatchBlock, 2>::default();
    patches.arrange(items([[0, 1], [1, 2], [2, 3]]), 1..4);
    assert!(patches.places()[0] > patches.places()[1].max(patches.places()[2]));
}

#[test]
#[should_panic(expected = "not one of this job's")]
fn a_job_cannot_reach_the_records_of_another_colour() {
    let mut edges = Edges::default();
    edges.arrange(items([[1, 2], [2, 3]]), 1..4);
    let (first, workers) = (edges.blocks()[..1].to_vec(), Workers::solo(Simd::default()));
    edges.sweep_in(Order::Backward, no_states(), [&mut [[[0.0; 4]]; 4]], &workers, &|_, _, [records]| {
        count(&first, records);
    });
}

#[test]
#[should_panic(expected = "records.len()")]
fn a_sweep_refuses_too_few_records() {
    let mut edges = Edges::default();
    edges.arrange(items([[1, 5]]), 1..6);
    edges.sweep(&mut [[[0.0; 4]]; 5], &Workers::solo(Simd::default()), |blocks, records| count(blocks, records));
}

#[test]
#[should_panic(expected = "the same patch")]
fn no_patch_is_lent_to_two_batches() {
    let mut contacts = [Contact::from_iter([Patch::default()])];
    let mut lists = [PatchLinks::default(), PatchLinks::default()];
    lists.iter_mut().for_each(|list| list.push(PatchLink::new([0, 1], 0, 0, &contacts[0][0], false)));
    SharedContacts::new(&mut contacts, lists.iter_mut(), &mut LinkCheck::default());
}
