// One camera for all the panes. It orbits a target, and never goes under the ground.

/**
 * @typedef {object} Target What the camera looks at.
 * @property {number[]} centre
 * @property {number[]} extent Half the size of what must fit in the picture, along each axis.
 */

/** The tangent of half the view's height. */
const VIEW_SLOPE = 0.3;
/** Radians above the level, over ground. */
const LOWEST_PITCH = 0.02;

class Camera {
  constructor() {
    this.yaw = this.pitch = this.zoom = 0;
    /** Metres that a pixel covers at the focus, as last drawn. */
    this.pixel = 0;
    /** From the target to the focus. */
    this.shift = [0, 0, 0];
    /** @type {Ground | null} */
    this.ground = null;
    this.reset();
  }

  reset() {
    [this.yaw, this.pitch, this.zoom, this.shift] = [0.45, 0.33, 1, [0, 0, 0]];
  }

  /** @type {(dx: number, dy: number) => void} */
  orbit(dx, dy) {
    this.yaw -= dx * 0.008;
    this.pitch = Math.max(this.ground?.triangles.length ? LOWEST_PITCH : -1.5, Math.min(1.5, this.pitch + dy * 0.008));
  }

  /** @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    const [right, up] = cameraAxes(this.backward());
    this.shift = plus(plus(this.shift, right, -dx * this.pixel), up, dy * this.pixel);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom = Math.max(0.01, Math.min(30, this.zoom * factor));
  }

  /** @returns {number[]} */
  backward() {
    const level = Math.cos(this.pitch);
    return [level * Math.sin(this.yaw), Math.sin(this.pitch), level * Math.cos(this.yaw)];
  }

  /**
   * @param {Target} target
   * @param {number[]} box The viewport, in device pixels.
   * @param {number[]} covered The shares of its height that words cover, at the top and at the bottom.
   * @returns {View}
   */
  view({ centre, extent: [x, y, z] }, box, [above, below]) {
    const [aspect, wide, radius] = [box[2] / box[3], Math.hypot(x, z), Math.hypot(x, y, z)];
    // Far enough for the target to fit from any side, so that orbiting never changes the distance.
    const high = (y + 0.3 * Math.min(x, z) + 0.1 * wide) / (1 - above - below);
    const distance = this.zoom * (Math.max(wide / aspect, high) * (1.1 / VIEW_SLOPE) + 0.5 * wide);
    const [focus, near] = [plus(centre, this.shift), distance / 50];
    const eye = plus(focus, this.backward(), distance);
    eye[1] = Math.max(eye[1], (this.ground?.heightUnder(eye) ?? -Infinity) + 2 * near);
    this.pixel = (2 * distance * VIEW_SLOPE * devicePixelRatio) / box[3];
    const lens = { slope: VIEW_SLOPE, aspect, near, far: 10 * (distance + radius), drop: above - below };
    const matrix = perspective(eye, cameraAxes(plus(eye, focus, -1)), lens);
    return { box, matrix, eye, focus, radius, tile: 10 ** Math.round(Math.log10(radius / 5)) };
  }
}

/**
 * The subject that the camera follows at first: a lone character, vehicle or robot, or the only body on a ground, if
 * it would be small in a view of the whole scene. Otherwise -1.
 * @type {(replay: Replay, ground: Ground) => number}
 */
function firstSubject({ subjects, radius }, ground) {
  const steered = subjects.filter((subject) => subject.isSteered).length;
  if (steered) return steered <= 4 && radius > 3 * subjects[0].radius ? 0 : -1;
  return subjects.length === 1 && ground.triangles.length && radius > 15 * subjects[0].radius ? 0 : -1;
}

/**
 * The whole scene, or a subject where one run has it.
 * @type {(replay: Replay, subject: Subject | undefined, moment: Moment | null) => Target}
 */
function targetOf(replay, subject, moment) {
  if (!subject || !moment) return { centre: [0, 0, 0], extent: replay.extent };
  const [centre] = poseOf({ node: subject.node, pose: [...subject.middle, ...UPRIGHT] }, moment);
  return { centre, extent: [1.4, 1, 1.4].map((share) => share * subject.radius * (subject.isSteered ? 1.1 : 2)) };
}
