// The little vector and matrix arithmetic that the viewer needs. Matrices are in column order.

/** @typedef {ArrayLike<number>} Numbers */

/** @type {(a: Numbers, b: Numbers, scale?: number) => number[]} */
const plus = (a, b, scale = 1) => [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale];
/** @type {(a: Numbers, b: Numbers) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Numbers, b: Numbers) => number[]} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Numbers) => number[]} */
const unit = (a) => plus([0, 0, 0], a, 1 / (Math.sqrt(dot(a, a)) || 1));

/** @type {(turn: Numbers, v: Numbers) => number[]} */
const turned = (turn, v) => plus(v, cross(turn, plus(cross(turn, v), v, turn[3])), 2);
/** @type {(a: Numbers, b: Numbers) => number[]} */
const composed = (a, b) => [...plus(plus(cross(a, b), a, b[3]), b, a[3]), a[3] * b[3] - dot(a, b)];

/**
 * The right, up and backward directions of a camera that looks along `-back`.
 * @param {Numbers} back
 * @returns {number[][]}
 */
function cameraAxes(back) {
  const right = unit(cross([0, 1, 0], back));
  return [right, cross(unit(back), right), unit(back)];
}

/**
 * @param {Numbers} eye
 * @param {number[][]} axes
 * @param {{ slope: number, aspect: number, near: number, far: number, drop: number }} lens `slope` is the tangent
 * of half the view, and `drop` moves the picture down by that share of half its height.
 * @returns {number[]}
 */
function perspective(eye, [right, up, back], { slope, aspect, near, far, drop }) {
  const depth = (far + near) / (near - far);
  const rows = [
    viewRow(eye, right, 1 / (slope * aspect)),
    viewRow(eye, plus(up, back, drop * slope), 1 / slope),
    viewRow(eye, back, depth, (2 * far * near) / (near - far)),
    viewRow(eye, back, -1),
  ];
  return [0, 1, 2, 3].flatMap((column) => rows.map((row) => row[column]));
}

/**
 * Shows a ball of `radius` about `centre`, and what lies well before and behind it.
 * @param {Numbers} centre
 * @param {number[][]} axes
 * @param {number} radius
 * @returns {number[]}
 */
function orthographic(centre, [right, up, back], radius) {
  const rows = [viewRow(centre, right, 1 / radius), viewRow(centre, up, 1 / radius), viewRow(centre, back, -0.25 / radius)];
  return [0, 1, 2, 3].flatMap((column) => [...rows.map((row) => row[column]), column === 3 ? 1 : 0]);
}

/** @type {(origin: Numbers, axis: Numbers, scale: number, shift?: number) => number[]} */
const viewRow = (origin, axis, scale, shift = 0) => [...plus([0, 0, 0], axis, scale), shift - scale * dot(origin, axis)];

/**
 * Smooth normals, each triangle counting by its area.
 * @param {Float32Array} positions
 * @param {number[]} triangles
 * @returns {Float32Array}
 */
function vertexNormals(positions, triangles) {
  const normals = new Float32Array(positions.length);
  for (let i = 0; i < triangles.length; i += 3) {
    const corners = triangles.slice(i, i + 3);
    const [a, b, c] = corners.map((vertex) => positions.subarray(3 * vertex, 3 * vertex + 3));
    const normal = cross(plus(b, a, -1), plus(c, a, -1));
    for (const vertex of corners) for (let k = 0; k < 3; k++) normals[3 * vertex + k] += normal[k];
  }
  return normals;
}
