// Every kind of item, and each of its states, shows in a replay and in an animation that the Khronos validator accepts.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { SMALL, bench, choose, difference, file, here, picture, seek, visit } from "./browser.js";

/** @type {{ validateBytes: (bytes: Uint8Array) => Promise<{ issues: { messages: { severity: number }[] }, info: { animationCount: number } }> }} */
const validator = createRequire(import.meta.url)("gltf-validator");

/** @typedef {Record<string, object[]>} Lists A scene's lists of tables. */

const BOX = { shape: "box", size: [1, 1, 1] };
const CORNERS = [[-0.6, -0.5, -0.5], [0.6, -0.5, -0.5], [0, -0.5, 0.6], [0, 0.6, 0]];
const SURFACE = { vertices: CORNERS, triangles: [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]] };
const SHAPES = [
  BOX,
  { shape: "sphere", radius: 0.5 },
  ...["capsule", "cylinder", "cone"].map((shape) => ({ shape, radius: 0.4, height: 1 })),
  { shape: "plane", position: [0, -3, 0] },
  { shape: "hull", vertices: CORNERS },
  ...["mesh", "decomposition"].map((shape) => ({ shape, ...SURFACE })),
  { shape: "heightfield", heights: [[0, 0.3], [0.2, 0]], size: [1, 1] },
  { shape: "voxels", cell_size: [0.3, 0.3, 0.3], blocks: [[[0, 0, 0], [2, 1, 1]]] },
  { shape: "compound", parts: [BOX] },
];
const CLOTH = { name: "it", kind: "cloth", grid: { corner: [-1, -1, 0], u: [2, 0, 0], v: [0, 2, 0], cells: [2, 2] } };
const SOLID = { kind: "solid", box: { size: [1, 1, 1], cells: [1, 1, 1] } };
const CORD = { bodies: ["left", "right"], anchors: [[-1.5, 0, 0], [1.5, 0, 0]] };

/** @type {(keys: object) => Lists} */
const crate = (keys) => ({ body: [{ name: "it", collider: BOX, can_sleep: false, ...keys }] });
/** @type {(lists: Lists, keys: object) => Lists} */
const then = (lists, keys) => ({ ...lists, action: [{ time: 0.9, do: "set", ...keys }] });
const WEIGHTS = { body: ["left", "right"].map((name, i) => ({ name, position: CORD.anchors[i], can_sleep: false, collider: { shape: "sphere", radius: 0.3 } })) };

/**
 * Each scene's lists, and the scene from which it must look different at the end.
 * @type {Record<string, [Lists, string]>}
 */
const SCENES = {
  nothing: [{}, "dynamic"],
  ...Object.fromEntries(SHAPES.map((collider) => [collider.shape, [crate({ kind: "static", collider }), "nothing"]])),
  dynamic: [crate({}), "box"],
  kinematic: [crate({ kind: "kinematic" }), "nothing"],
  sensor: [crate({ kind: "static", collider: { ...BOX, sensor: true } }), "nothing"],
  asleep: [crate({ can_sleep: true }), "dynamic"],
  disabled: [then(crate({}), { body: "it", enabled: false }), "dynamic"],
  faint: [crate({ enabled: false }), "nothing"],
  reshaped: [then(crate({}), { body: "it", collider: [{ shape: "sphere", radius: 0.4 }] }), "dynamic"],
  removed: [then(crate({}), { do: "remove", body: "it" }), "dynamic"],
  character: [{ character: [{ name: "it", position: [0, -1, 0] }] }, "nothing"],
  crouching: [then({ character: [{ name: "it", position: [0, -1, 0] }] }, { character: "it", height: 1 }), "character"],
  vehicle: [{ ...crate({}), vehicle: [{ chassis: "it", wheel: [{ position: [0.8, -0.6, 0], radius: 0.4 }] }] }, "dynamic"],
  ragdoll: [{ ragdoll: [{ position: [0, -1, 0] }] }, "nothing"],
  water: [{ water: [{ name: "it", size: [2, 1, 2] }] }, "nothing"],
  tide: [then({ water: [{ name: "it", size: [2, 1, 2] }] }, { water: "it", position: [0, 1, 0] }), "water"],
  rope: [{ soft: [{ kind: "rope", line: { from: [-1, 0, 0], to: [1, 0, 0], cells: 4 } }] }, "nothing"],
  beams: [{ soft: [{ kind: "beams", vertices: CORNERS, beams: [[0, 1], [1, 2], [2, 3]] }] }, "nothing"],
  solid: [{ soft: [SOLID] }, "nothing"],
  skin: [{ soft: [{ ...SOLID, skin: SURFACE }] }, "solid"],
  cloth: [{ soft: [CLOTH] }, "nothing"],
  "woken cloth": [then({ soft: [CLOTH] }, { soft: "it", velocity: [0, 0, 0.001] }), "cloth"],
  "disabled cloth": [then({ soft: [CLOTH] }, { soft: "it", enabled: false }), "cloth"],
  weights: [WEIGHTS, "nothing"],
  hinge: [{ ...WEIGHTS, joint: [{ kind: "hinge", bodies: CORD.bodies, anchor: [0, 1, 0], axis: [0, 0, 1] }] }, "weights"],
  cord: [{ ...WEIGHTS, joint: [{ name: "it", kind: "distance", ...CORD }] }, "weights"],
  "disabled cord": [then({ ...WEIGHTS, joint: [{ name: "it", kind: "distance", ...CORD }] }, { joint: "it", enabled: false }), "cord"],
  pulley: [{ ...WEIGHTS, joint: [{ kind: "pulley", ...CORD, pulleys: [[-1.5, 1.5, 0], [1.5, 1.5, 0]] }] }, "cord"],
  attractor: [{ field: [{ kind: "attractor", strength: 0 }] }, "nothing"],
  explosion: [{ action: [{ time: 0.9, do: "explode", position: [0, 0, 0], radius: 1, impulse: 1 }] }, "nothing"],
};

for (const [name, [lists]] of Object.entries(SCENES)) {
  // Balls at two corners give every scene the same camera.
  const marks = [-2, 2].map((at) => ({ position: [at, at, at], can_sleep: false, collider: { shape: "sphere", radius: 0.3, mask: 0 } }));
  const scene = { world: { duration: 1, gravity: [0, 0, 0] }, ...lists, body: [...marks, ...(lists.body ?? [])] };
  writeFileSync(file(`${name}.json`), JSON.stringify(scene));
}

test("every kind of item appears in a replay, as it is", async () => {
  bench("bench", ...Object.keys(SCENES).map((name) => `${name}.json`), "--solver", "pgs", "--rounds", "1", "--no-sweep", "--out", ".");
  await visit("report.html", SMALL, async (page) => {
    /** @type {Record<string, Buffer>} */
    const pictures = {};
    for (const name of Object.keys(SCENES)) {
      await choose(page, `${name}.json`);
      await page.selectOption("#follow", "Whole scene");
      await seek(page, 1);
      pictures[name] = await picture(page);
    }
    const unseen = Object.entries(SCENES).filter(([name, [, other]]) => difference(pictures[name], pictures[other]) < 30);
    assert.deepEqual(unseen.map(([name]) => name), []);
    assert.equal(difference(pictures.removed, pictures.nothing), 0);
    assert.equal(difference(pictures["disabled cord"], pictures.weights), 0);
  });
});

/** @type {(name: string) => Promise<number>} How many animations the file has. */
async function validated(name) {
  const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(file(name))));
  assert.deepEqual(issues.messages.filter((message) => message.severity <= 1), [], name);
  return info.animationCount;
}

test("every kind of item appears in glTF, as it is", async () => {
  /** @type {Record<string, { nodes: { name?: string }[], materials: { name: string }[] }>} */
  const documents = {};
  for (const name of Object.keys(SCENES)) {
    bench("run", `${name}.json`, "--gltf", `${name}.gltf`);
    await validated(`${name}.gltf`);
    documents[name] = JSON.parse(readFileSync(file(`${name}.gltf`), "utf8"));
  }
  for (const [name, [, other]] of Object.entries(SCENES)) assert.notDeepEqual(documents[name], documents[other], name);
  const materials = {
    water: "water", vehicle: "wheel", sensor: "sensor", asleep: "asleep", cloth: "asleep", disabled: "disabled",
    "disabled cloth": "disabled", hinge: "joint", pulley: "scenery", attractor: "field", explosion: "explosion",
  };
  for (const [name, material] of Object.entries(materials)) {
    assert.ok(documents[name].materials.some((own) => own.name === material), `${name} has no ${material}`);
  }
  assert.ok(documents.vehicle.nodes.some((node) => node.name === "vehicle 1.wheel 0"));
});

test("both kinds of glTF file are valid, with or without steps", async () => {
  for (const [name, steps] of [["tour.glb", "240"], ["tour.gltf", "5"], ["still.glb", "0"]]) {
    bench("run", here("../../scenes/tour.toml"), "--steps", steps, "--gltf", name);
    assert.equal(await validated(name), steps === "0" ? 0 : 1);
  }
});
