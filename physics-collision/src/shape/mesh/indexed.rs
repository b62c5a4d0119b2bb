//! A mesh of listed vertices and triangles.

use glamx::Vec3;
use physics_core::Vector;
use physics_core::internal::Portable;

use super::Facet;
use super::weld::{HalfEdge, Hole, Topology};
use crate::broad_phase::{Aabb, Bvh};
use crate::shape::adjacency::Adjacency;
use crate::shape::convert::to_glam;

#[derive(Debug)]
pub(crate) struct IndexedMesh {
    pub vertices: Vec<Vector>,
    /// The triangles as they were given.
    pub triangles: Vec<[u32; 3]>,
    pub welded: Vec<[u32; 3]>,
    pub facets: Vec<Facet>,
    pub one_rings: Adjacency,
    /// The tree of the triangles that have an area.
    pub bvh: Bvh,
    pub bounds: Aabb,
    /// The largest hole, or `None` if the mesh is closed.
    pub hole: Option<Hole>,
}

impl IndexedMesh {
    pub fn new(vertices: Vec<Vector>, triangles: Vec<[u32; 3]>) -> Self {
        let topology = Topology::new(&vertices, &triangles);
        let position = |vertex: u32| to_glam(vertices[vertex as usize]).as_dvec3();
        let mut facets: Vec<Facet> = topology.triangles.iter().map(|&it| Facet::alone(it, position)).collect();
        let (mut links, mut creased) = (Vec::new(), vec![false; vertices.len()]);
        for users in topology.edges() {
            let [from, to] = users[0].ends;
            links.extend([(from, to), (to, from)]);
            let mut is_crease = users.len() > 2;
            if let &[first, second] = users {
                for (HalfEdge { triangle, side, .. }, other) in [(first, second), (second, first)] {
                    let far = topology.triangles[other.triangle as usize][(usize::from(other.side) + 2) % 3];
                    is_crease |= facets[triangle as usize].join(
                        topology.triangles[triangle as usize],
                        side.into(),
                        far,
                        position,
                    );
                }
            } else if users.len() > 2 {
                for user in users {
                    facets[user.triangle as usize].opposite[usize::from(user.side)] = Facet::NON_MANIFOLD;
                }
            }
            creased[from as usize] |= is_crease;
            creased[to as usize] |= is_crease;
        }
        for (facet, corners) in facets.iter_mut().zip(&topology.triangles) {
            facet.at_crease = corners.iter().any(|&corner| creased[corner as usize]);
        }
        let aabb = |facet: &Facet| Aabb::around(facet.corners());
        let solid = (0..).zip(&facets).filter(|(_, facet)| facet.normal != Vec3::ZERO);
        Self {
            bvh: Bvh::of(solid.map(|(triangle, facet)| (triangle, aabb(facet)))),
            bounds: facets.iter().map(aabb).fold(Aabb::EMPTY, Aabb::union),
            one_rings: Adjacency::new(vertices.len(), links),
            hole: topology.holes.into_iter().max_by(|a, b| a.area.order(&b.area)),
            vertices,
            triangles,
            facets,
            welded: topology.triangles,
        }
    }
}
