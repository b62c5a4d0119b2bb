// Turns a moment of a replay into batches for the painter.

/** @typedef {{ contacts: boolean, sleep: boolean, joints: boolean, disabled: boolean }} Overlays */

const COLOURS = {
  ground: [0.88, 0.89, 0.91, 1],
  wall: [0.55, 0.66, 0.82, 0.14],
  sensor: [0.2, 0.8, 0.5, 0.18],
  scenery: [0.45, 0.49, 0.56, 1],
  wheel: [0.16, 0.17, 0.2, 1],
  water: [0.3, 0.62, 0.88, 0.5],
  field: [0.98, 0.72, 0.1, 1],
  blast: [1, 0.5, 0.1, 0.25],
  disabled: [0.5, 0.38, 0.85, 0.24],
  contact: [0.9, 0.1, 0.15, 1],
  joint: [0.13, 0.15, 0.2, 1],
};
const SLEEPING = "#868c97";
/** @type {Partial<Record<Look, number>>} */
const PATTERNS = { ground: TILED, water: TILED, field: UNLIT, blast: UNLIT };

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
 * The spin of a ball or a drum shows only if it has a pattern.
 * @param {Mesh} mesh
 * @returns {number}
 */
function patternOf({ positions, normals }) {
  const radius = Math.hypot(...positions.slice(0, 3));
  if (positions.every((x, i) => Math.abs(x - radius * normals[i]) < 0.15 * radius)) return QUARTERED;
  const fromAxis = Array.from({ length: positions.length / 3 }, (_, i) => Math.hypot(positions[3 * i], positions[3 * i + 2]));
  const rim = fromAxis.reduce((a, b) => Math.max(a, b));
  const isRound = fromAxis.length > 48 && fromAxis.every((own) => own < 0.02 * rim || own > 0.98 * rim);
  return isRound ? SPOKED : PLAIN;
}

/**
 * A colour, lighter or darker from one body to the next so that neighbours stand apart.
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

/**
 * The colour of something that moves.
 * @type {(status: number, track: Track, index: number, overlays: Overlays) => number[]}
 */
function paintOf(status, track, index, overlays) {
  return status === DISABLED ? COLOURS.disabled : shadeOf(status === ASLEEP && overlays.sleep ? SLEEPING : track.colour, index);
}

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
    this.patterns = replay.meshes.map(patternOf);
    /** @type {Map<string, Model>} */
    this.skins = new Map();
    this.tube = painter.createModel(markerMesh("tube"));
    this.ball = painter.createModel(markerMesh("ball"));
  }

  release() {
    [...this.models, ...this.skins.values(), this.tube, this.ball].forEach((model) => this.painter.deleteModel(model));
  }

  /**
   * @param {Track} track
   * @param {Moment} moment
   * @param {Overlays} overlays
   * @param {number} pixel Metres that a pixel covers at the camera's focus.
   * @returns {Batch[]}
   */
  batches(track, moment, overlays, pixel) {
    /** @type {number[]} */
    const dots = [];
    for (let i = 0; overlays.contacts && i < moment.contacts.length; i += 3) {
      dots.push(...dotInstance(moment.contacts.subarray(i, i + 3), 2.2 * pixel, COLOURS.contact));
    }
    return [
      ...this.rigidBatches(track, moment, overlays),
      ...this.softBatches(track, moment, overlays, pixel),
      ...this.jointBatches(track, moment, overlays, pixel),
      { model: this.ball, instances: dots, layer: "overlay" },
    ];
  }

  /** @type {(track: Track, moment: Moment, overlays: Overlays) => Batch[]} */
  rigidBatches(track, moment, overlays) {
    /** @type {(layer: Batch["layer"]) => Batch[]} */
    const empty = (layer) => this.models.map((model) => ({ model, instances: [], layer }));
    const [solid, glass] = [empty("solid"), empty("glass")];
    for (const part of this.replay.casts[track.cast].parts) {
      const { node, mesh, look, isEnabled } = part;
      if (!isThere(part, moment) || !(isEnabled || overlays.disabled)) continue;
      const status = isEnabled ? moment.nodes[(node ?? 0) * NODE_FIELDS] : DISABLED;
      if (node !== null && status === GONE) continue;
      const paint = look === "moving" ? paintOf(status, track, node ?? 0, overlays) : COLOURS[isEnabled ? look : "disabled"];
      const [[place, turn], pattern] = [poseOf(part, moment), PATTERNS[look] ?? this.patterns[mesh]];
      (paint[3] < 1 ? glass : solid)[mesh].instances.push(...place, pattern, ...turn, 1, 1, 1, ...paint);
    }
    return [...solid, ...glass];
  }

  /** @type {(track: Track, moment: Moment, overlays: Overlays, pixel: number) => Batch[]} */
  softBatches(track, moment, overlays, pixel) {
    return moment.soft.flatMap(({ status, topology, positions }, index) => {
      if (status === GONE || (status === DISABLED && !overlays.disabled)) return [];
      const { triangles, lines } = this.replay.topologies[topology];
      const key = `${index} ${topology}`;
      const model = this.skins.get(key) ?? this.painter.createModel({ positions: [], normals: [], indices: triangles });
      this.skins.set(key, model);
      this.painter.reshape(model, positions, vertexNormals(positions, triangles));
      const paint = paintOf(status, track, index + 2, overlays);
      const radius = Math.max(1.6 * pixel, this.replay.thicknesses[index] / 2);
      /** @type {number[]} */
      const tubes = [];
      for (let i = 0; i < lines.length; i += 2) {
        tubes.push(...tubeInstance(positions.subarray(3 * lines[i]), positions.subarray(3 * lines[i + 1]), radius, paint));
      }
      const layer = paint[3] < 1 ? "veil" : "solid";
      return [
        { model, instances: [0, 0, 0, PLAIN, ...UPRIGHT, 1, 1, 1, ...paint], layer },
        { model: this.tube, instances: tubes, layer },
      ];
    });
  }

  /**
   * A cord is a thing in the scene, and always drawn. The overlay adds the anchors and a line from each to its body.
   * What then lies between the two anchors of any other joint is its error.
   * @type {(track: Track, moment: Moment, overlays: Overlays, pixel: number) => Batch[]}
   */
  jointBatches(track, moment, overlays, pixel) {
    /** @type {number[][]} */
    const [cords, tubes, dots] = [[], [], []];
    for (const link of this.replay.casts[track.cast].links) {
      if (!moment.intact[link.joint] || !isThere(link, moment)) continue;
      const anchors = link.nodes.map((node, side) => {
        const [anchor] = poseOf({ node, pose: [...link.anchors[side], ...UPRIGHT] }, moment);
        if (node !== null) tubes.push(...tubeInstance(moment.nodes.subarray(node * NODE_FIELDS + 1), anchor, 0.5 * pixel, COLOURS.joint));
        dots.push(...dotInstance(anchor, Math.min(2 * pixel, 0.2 * this.replay.grain), COLOURS.joint));
        return anchor;
      });
      [anchors[0], ...link.pulleys, anchors[1]].reduce((from, to) => {
        (link.isCord ? cords : tubes).push(...tubeInstance(from, to, 0.9 * pixel, COLOURS.joint));
        return to;
      });
    }
    return [
      { model: this.tube, instances: cords, layer: "solid" },
      { model: this.tube, instances: overlays.joints ? tubes : [], layer: "overlay" },
      { model: this.ball, instances: overlays.joints ? dots : [], layer: "overlay" },
    ];
  }
}
