// Unpacks a replay. `src/report/replay.rs` packs it, and describes the layout.

/**
 * @typedef {object} Mesh
 * @property {number[]} positions
 * @property {number[]} normals
 * @property {number[]} indices
 *
 * @typedef {object} Part One collider of a body.
 * @property {number} body
 * @property {number} mesh
 * @property {number[]} pose In the body's frame: a position, then a quaternion.
 * @property {"moving" | "driven" | "ground" | "wall" | "sensor"} look
 *
 * @typedef {object} Link A joint, between two bodies or a body and the world.
 * @property {(number | null)[]} bodies
 * @property {number[][]} anchors In each body's frame.
 *
 * @typedef {object} Topology What joins a soft body's vertices.
 * @property {number[]} triangles
 * @property {number[]} lines
 *
 * @typedef {object} Track One solver's run.
 * @property {string} solver
 * @property {string} colour
 * @property {string} caption
 * @property {number} frames Fewer than the replay has, if the run failed.
 *
 * @typedef {object} Header
 * @property {number[]} times Of each frame, in seconds.
 * @property {number} quantum Metres in one unit of a packed position.
 * @property {number} radius Metres from the origin to the edge of what moves.
 * @property {number[]} extent Half the size of what moves, along each axis.
 * @property {number} grain The size of a typical body, in metres.
 * @property {Mesh[]} meshes
 * @property {Part[]} parts
 * @property {Link[]} links
 * @property {Topology[]} topologies
 * @property {number} bodies
 * @property {number} soft
 * @property {Track[]} tracks
 *
 * @typedef {Header & { states: Int32Array[][] }} Replay `states` holds each frame of each track.
 *
 * @typedef {object} Moment A track at one time.
 * @property {Float32Array} bodies For each body: its status, a position and a quaternion.
 * @property {Int32Array} intact For each joint.
 * @property {{ topology: number, positions: Float32Array }[]} soft
 * @property {Float32Array} contacts
 */

const BODY_FIELDS = 8;
const [GONE, ASLEEP] = [0, 2];

/**
 * @param {string} base64
 * @returns {Promise<Replay>}
 */
async function unpackReplay(base64) {
  const packed = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf(0) + 1;
  /** @type {Header} */
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at - 1)));

  /** @returns {number} */
  function next() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[at++];
      value |= (byte & 127) << shift;
      if (!(byte & 128)) return (value >>> 1) ^ -(value & 1);
    }
  }

  const states = header.tracks.map((track) => {
    let before = new Int32Array();
    return Array.from({ length: track.frames }, () => {
      before = new Int32Array(next()).map((_, i) => (before[i] ?? 0) + next());
      return before;
    });
  });
  return { ...header, states };
}

/**
 * @param {Replay} replay
 * @param {number} track
 * @param {number} frame May lie between two frames.
 * @returns {Moment | null} Nothing, if the run never started.
 */
function momentOf(replay, track, frame) {
  const states = replay.states[track];
  if (states.length === 0) return null;
  const first = Math.min(Math.floor(frame), states.length - 1);
  const [a, b] = [states[first], states[first + 1] ?? states[first]];
  const share = frame - Math.floor(frame);
  /** @type {(i: number, share: number) => number} */
  const blend = (i, share) => a[i] + (b[i] - a[i]) * share;

  const bodies = new Float32Array(replay.bodies * BODY_FIELDS);
  for (let i = 0; i < bodies.length; i += BODY_FIELDS) {
    const part = b[i] === GONE ? 0 : share;
    bodies[i] = a[i];
    for (let k = 1; k < 4; k++) bodies[i + k] = blend(i + k, part) * replay.quantum;
    const turn = [4, 5, 6, 7].map((k) => blend(i + k, part));
    const length = Math.hypot(...turn) || 1;
    for (let k = 0; k < 4; k++) bodies[i + 4 + k] = turn[k] / length;
  }
  let at = bodies.length + replay.links.length;
  const intact = a.subarray(bodies.length, at);

  // A tear changes the layout, and nothing after it can be blended.
  let alike = true;
  const soft = Array.from({ length: replay.soft }, () => {
    alike &&= a[at] === b[at] && a[at + 1] === b[at + 1];
    const [topology, count, start] = [a[at], 3 * a[at + 1], at + 2];
    const positions = new Float32Array(count).map((_, i) => (alike ? blend(start + i, share) : a[start + i]) * replay.quantum);
    at = start + count;
    return { topology, positions };
  });
  return { bodies, intact, soft, contacts: Float32Array.from(a.subarray(at), (x) => x * replay.quantum) };
}
