// Turns a moment of a replay into batches for the painter.

/** @typedef {{ contacts: boolean, sleep: boolean, joints: boolean }} Overlays */

const UPRIGHT = [0, 0, 0, 1];
const COLOURS = {
  ground: [0.88, 0.89, 0.91, 1],
  wall: [0.55, 0.66, 0.82, 0.14],
  sensor: [0.2, 0.8, 0.5, 0.18],
  driven: [0.45, 0.49, 0.56, 1],
  asleep: [0.66, 0.68, 0.72, 1],
  contact: [0.9, 0.1, 0.15, 1],
  joint: [0.13, 0.15, 0.2, 1],
};

/**
 * A tube of radius 1 from y = 0 to y = 1, or a ball of radius 1.
 * @param {"tube" | "ball"} kind
 * @returns {Mesh}
 */
function markerMesh(kind) {
  const [sides, rings] = [8, kind === "tube" ? 1 : 4];
  /** @type {Mesh} */
  const mesh = { positions: [], normals: [], indices: [] };
  for (let ring = 0; ring <= rings; ring++) {
    const latitude = kind === "tube" ? 0 : Math.PI * (ring / rings - 0.5);
    for (let side = 0; side < sides; side++) {
      const angle = (2 * Math.PI * side) / sides;
      const [x, y, z] = [Math.sin(angle) * Math.cos(latitude), Math.sin(latitude), Math.cos(angle) * Math.cos(latitude)];
      mesh.positions.push(x, kind === "tube" ? ring : y, z);
      mesh.normals.push(x, y, z);
      const [a, b] = [ring * sides + side, ring * sides + ((side + 1) % sides)];
      if (ring < rings) mesh.indices.push(a, b, b + sides, a, b + sides, a + sides);
    }
  }
  return mesh;
}

/**
 * The solver's colour, lighter or darker from one body to the next so that neighbours stand apart.
 * @param {string} hex
 * @param {number} index
 * @returns {number[]}
 */
function shadeOf(hex, index) {
  const white = 0.08 + 0.42 * ((index * 0.618034) % 1);
  return [...[1, 3, 5].map((i) => white + ((1 - white) * parseInt(hex.slice(i, i + 2), 16)) / 255), 1];
}

/** @type {(from: Numbers, to: Numbers, radius: number, colour: number[]) => number[]} */
function tubeInstance(from, to, radius, colour) {
  const along = plus(to, from, -1);
  const [x, y, z] = unit(along);
  const size = Math.hypot(z, x, 1 + y);
  const turn = size > 1e-6 ? [z / size, 0, -x / size, (1 + y) / size] : [1, 0, 0, 0];
  return [from[0], from[1], from[2], PLAIN, ...turn, radius, Math.hypot(...along), radius, ...colour];
}

/** @type {(at: Numbers, radius: number, colour: number[]) => number[]} */
const dotInstance = (at, radius, colour) => [at[0], at[1], at[2], UNLIT, ...UPRIGHT, radius, radius, radius, ...colour];

/** The models of one replay. */
class Stage {
  /**
   * @param {Painter} painter
   * @param {Replay} replay
   */
  constructor(painter, replay) {
    this.painter = painter;
    this.replay = replay;
    this.models = replay.meshes.map((mesh) => painter.createModel(mesh));
    /** A ball's spin shows only if it has a pattern. */
    this.isRound = replay.meshes.map(({ positions, normals }) => {
      const radius = Math.hypot(...positions.slice(0, 3));
      return positions.every((x, i) => Math.abs(x - radius * normals[i]) < 0.15 * radius);
    });
    /** @type {Map<string, Model>} */
    this.skins = new Map();
    this.tube = painter.createModel(markerMesh("tube"));
    this.ball = painter.createModel(markerMesh("ball"));
  }

  release() {
    [...this.models, ...this.skins.values(), this.tube, this.ball].forEach((model) => this.painter.deleteModel(model));
  }

  /**
   * @param {Moment} moment
   * @param {string} colour
   * @param {Overlays} overlays
   * @param {number} pixel Metres that a pixel covers at the camera's focus.
   * @returns {Batch[]}
   */
  batches(moment, colour, overlays, pixel) {
    /** @type {number[]} */
    const dots = [];
    for (let i = 0; overlays.contacts && i < moment.contacts.length; i += 3) {
      dots.push(...dotInstance(moment.contacts.subarray(i, i + 3), 2.2 * pixel, COLOURS.contact));
    }
    return [
      ...this.rigidBatches(moment, colour, overlays.sleep),
      ...this.softBatches(moment, colour, pixel),
      ...(overlays.joints ? this.jointBatches(moment, pixel) : []),
      { model: this.ball, instances: dots, layer: "overlay" },
    ];
  }

  /** @type {(moment: Moment, colour: string, showSleep: boolean) => Batch[]} */
  rigidBatches({ bodies }, colour, showSleep) {
    /** @type {(layer: Batch["layer"]) => Batch[]} */
    const empty = (layer) => this.models.map((model) => ({ model, instances: [], layer }));
    const [solid, glass] = [empty("solid"), empty("glass")];
    for (const { body, mesh, pose, look } of this.replay.parts) {
      const state = bodies.subarray(body * BODY_FIELDS, (body + 1) * BODY_FIELDS);
      if (state[0] === GONE) continue;
      const turn = state.subarray(4);
      const paint = look !== "moving" ? COLOURS[look] : showSleep && state[0] === ASLEEP ? COLOURS.asleep : shadeOf(colour, body);
      const pattern = look === "ground" ? TILED : this.isRound[mesh] ? QUARTERED : PLAIN;
      const place = plus(state.subarray(1), turned(turn, pose));
      (paint[3] < 1 ? glass : solid)[mesh].instances.push(...place, pattern, ...composed(turn, pose.slice(3)), 1, 1, 1, ...paint);
    }
    return [...solid, ...glass];
  }

  /** @type {(moment: Moment, colour: string, pixel: number) => Batch[]} */
  softBatches(moment, colour, pixel) {
    return moment.soft.flatMap(({ topology, positions }, index) => {
      if (positions.length === 0) return [];
      const { triangles, lines } = this.replay.topologies[topology];
      const key = `${index} ${topology}`;
      const model = this.skins.get(key) ?? this.painter.createModel({ positions: [], normals: [], indices: triangles });
      this.skins.set(key, model);
      this.painter.reshape(model, positions, vertexNormals(positions, triangles));
      const paint = shadeOf(colour, index + 2);
      /** @type {number[]} */
      const tubes = [];
      for (let i = 0; i < lines.length; i += 2) {
        tubes.push(...tubeInstance(positions.subarray(3 * lines[i]), positions.subarray(3 * lines[i + 1]), 1.6 * pixel, paint));
      }
      return [
        { model, instances: [0, 0, 0, PLAIN, ...UPRIGHT, 1, 1, 1, ...paint], layer: "solid" },
        { model: this.tube, instances: tubes, layer: "solid" },
      ];
    });
  }

  /**
   * Each joint is a line from each body to its anchor. What lies between the two anchors is the joint's error,
   * or its length.
   * @type {(moment: Moment, pixel: number) => Batch[]}
   */
  jointBatches({ bodies, intact }, pixel) {
    /** @type {number[][]} */
    const [tubes, dots] = [[], []];
    this.replay.links.forEach((link, index) => {
      if (!intact[index]) return;
      const anchors = link.bodies.map((body, side) => {
        if (body === null) return link.anchors[side];
        const state = bodies.subarray(body * BODY_FIELDS + 1);
        const anchor = plus(state, turned(state.subarray(3), link.anchors[side]));
        tubes.push(...tubeInstance(state, anchor, 0.5 * pixel, COLOURS.joint));
        return anchor;
      });
      tubes.push(...tubeInstance(anchors[0], anchors[1], 0.9 * pixel, COLOURS.joint));
      anchors.forEach((anchor) => dots.push(...dotInstance(anchor, Math.min(2 * pixel, 0.2 * this.replay.grain), COLOURS.joint)));
    });
    return [
      { model: this.tube, instances: tubes, layer: "overlay" },
      { model: this.ball, instances: dots, layer: "overlay" },
    ];
  }
}
