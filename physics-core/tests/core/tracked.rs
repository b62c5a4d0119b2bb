use std::cell::Cell;

use physics_core::internal::Tracked;
use physics_core::keep::{Keep, mix};

thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });

struct Counted(u64);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

#[test]
fn lists_that_are_edited_and_copied_at_random_stay_as_plain_ones_would() {
    let mut lists: [(Tracked<u64>, Vec<u64>); 3] = Default::default();
    for round in 0..20_000 {
        let dice = |salt: u64, count: usize| mix(mix(round, salt), 0) as usize % count.max(1);
        lists.swap(0, dice(0, 3));
        let [(list, plain), other, _] = &mut lists;
        let (at, len) = (dice(1, plain.len()), dice(2, 300));
        match dice(3, 9) {
            0 => _ = (list.push(round), plain.push(round)),
            1 => _ = (list.grow(len, || round), plain.resize(len.max(plain.len()), round)),
            2 => _ = (list.edit(|items| items.truncate(len)), plain.truncate(len)),
            3 => _ = (list.all_mut().reverse(), plain.reverse()),
            4 if at < plain.len() => (list[at], plain[at]) = (round, round),
            5 if at < plain.len() => (list.some_mut(&[at as u32])[at], plain[at]) = (round, round),
            6 => (*list, *plain) = other.clone(),
            _ => _ = (list.clone_from(&other.0), plain.clone_from(&other.1)),
        }
        assert_eq!(**list, **plain, "round {round}");
        assert_eq!(list.hash_by(u64::write), Tracked::from(plain.clone()).hash_by(u64::write), "round {round}");
    }
}

#[test]
fn one_change_costs_a_copy_and_a_hash_the_same_in_a_list_of_any_length() {
    let costs = [1000, 100_000].map(|len| {
        let (mut list, hashed) = (Tracked::from(Vec::from_iter((0..len).map(Counted))), Cell::new(0));
        let hash = |list: &Tracked<Counted>| {
            list.hash_by(|item, writer| {
                hashed.set(hashed.get() + 1);
                item.0.write(writer);
            })
        };
        let (before, mut copy) = (hash(&list), list.clone());
        CLONES.set(0);
        hashed.set(0);
        list[500].0 += 1;
        assert_ne!(hash(&list), before);
        copy.clone_from(&list);
        assert_eq!((copy[500].0, hash(&copy)), (501, hash(&list)));
        [CLONES.get(), hashed.get()]
    });
    assert_eq!(costs, [[64; 2]; 2]);
}
