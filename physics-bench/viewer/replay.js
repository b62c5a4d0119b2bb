// Unpacks a replay. `src/report/replay` packs it, and describes the layout.

/**
 * @typedef {object} Mesh
 * @property {number[]} positions
 * @property {number[]} normals
 * @property {number[]} indices
 *
 * @typedef {{ from: number, until: number | null }} Span When something is there, in seconds.
 *
 * @typedef {object} Placed
 * @property {number | null} node What carries it, if anything does.
 * @property {number[]} pose In that node's frame: a position, then a quaternion.
 *
 * @typedef {"moving" | "scenery" | "ground" | "wall" | "sensor" | "wheel" | "water" | "field" | "blast"} Look
 * @typedef {Span & Placed & { mesh: number, look: Look, isEnabled: boolean }} Part One rigid thing to draw.
 *
 * @typedef {object} Ends
 * @property {number} joint
 * @property {(number | null)[]} nodes
 * @property {number[][]} anchors In each node's frame.
 * @property {number[][]} pulleys The points that its cord passes.
 * @property {boolean} isCord
 *
 * @typedef {Span & Ends} Link A joint, between two bodies or a body and the world.
 *
 * @typedef {object} Subject A body that the camera can follow.
 * @property {string} name
 * @property {number} node
 * @property {number[]} middle In its own frame.
 * @property {number} radius
 * @property {boolean} isSteered Whether it is a character, a vehicle or a robot.
 *
 * @typedef {object} Topology What joins a soft body's vertices.
 * @property {number[]} triangles
 * @property {number[]} lines
 *
 * @typedef {object} Track One solver's run.
 * @property {string} solver
 * @property {string} colour
 * @property {string} method What the solver is.
 * @property {string | null} verdict
 * @property {"good" | "bad" | "plain"} tone
 * @property {string[]} figures
 * @property {string} reason Why it missed.
 * @property {number} cast
 * @property {number} frames Fewer than the replay has, if the run failed.
 *
 * @typedef {object} Header
 * @property {string} question What the scene tests.
 * @property {number[]} times Of each frame, in seconds.
 * @property {number} quantum Metres in one unit of a packed position.
 * @property {number} radius Metres from the origin to the edge of what moves.
 * @property {number[]} extent Half the size of what moves, along each axis.
 * @property {number} grain The size of a typical body, in metres.
 * @property {Mesh[]} meshes
 * @property {{ parts: Part[], links: Link[] }[]} casts
 * @property {Topology[]} topologies
 * @property {number} nodes How many bodies, wheels and boxes of water there are.
 * @property {number} joints
 * @property {number[]} thicknesses Of each soft body, in metres.
 * @property {Subject[]} subjects
 * @property {Track[]} tracks
 *
 * @typedef {Header & { states: Int32Array[][] }} Replay `states` holds each frame of each track.
 *
 * @typedef {object} Moment A track at one time.
 * @property {number} time Of the frame that it follows, in seconds.
 * @property {Float32Array} nodes For each: its status, a position and a quaternion.
 * @property {Int32Array} intact For each joint.
 * @property {{ status: number, topology: number, positions: Float32Array }[]} soft
 * @property {Float32Array} contacts
 */

const NODE_FIELDS = 8;
const [GONE, ASLEEP, DISABLED] = [0, 2, 3];
const UPRIGHT = [0, 0, 0, 1];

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
  /** @type {(i: number) => number} */
  const blend = (i) => a[i] + (b[i] - a[i]) * share;

  const nodes = new Float32Array(replay.nodes * NODE_FIELDS);
  for (let i = 0; i < nodes.length; i += NODE_FIELDS) {
    nodes[i] = a[i];
    for (let k = 1; k < 4; k++) nodes[i + k] = blend(i + k) * replay.quantum;
    const turn = [4, 5, 6, 7].map((k) => blend(i + k));
    const length = Math.hypot(...turn) || 1;
    for (let k = 0; k < 4; k++) nodes[i + 4 + k] = turn[k] / length;
  }
  let at = nodes.length + replay.joints;
  const intact = a.subarray(nodes.length, at);

  // A tear changes the layout, and nothing after it can be blended.
  let alike = true;
  const soft = replay.thicknesses.map(() => {
    alike &&= a[at + 1] === b[at + 1] && a[at + 2] === b[at + 2];
    const [status, topology, count, start] = [a[at], a[at + 1], 3 * a[at + 2], at + 3];
    const positions = new Float32Array(count).map((_, i) => (alike ? blend(start + i) : a[start + i]) * replay.quantum);
    at = start + count;
    return { status, topology, positions };
  });
  const contacts = Float32Array.from(a.subarray(at), (x) => x * replay.quantum);
  return { time: replay.times[first], nodes, intact, soft, contacts };
}

/** @type {(span: Span, moment: Moment) => boolean} */
const isThere = ({ from, until }, { time }) => from <= time && time < (until ?? Infinity);

/**
 * Its position and its quaternion in the world.
 * @type {(placed: Placed, moment: Moment) => number[][]}
 */
function poseOf({ node, pose }, { nodes }) {
  if (node === null) return [pose.slice(0, 3), pose.slice(3)];
  const [place, turn] = [nodes.subarray(node * NODE_FIELDS + 1), nodes.subarray(node * NODE_FIELDS + 4)];
  return [plus(place, turned(turn, pose)), composed(turn, pose.slice(3))];
}

/**
 * Which overlays would show anything.
 * @type {(replay: Replay) => Overlays}
 */
function overlaysOf(replay) {
  const parts = replay.casts.flatMap((cast) => cast.parts);
  const applies = { contacts: false, sleep: false, joints: replay.joints > 0, disabled: parts.some((part) => !part.isEnabled) };
  for (const state of replay.states.flat()) {
    let at = 0;
    for (; at < replay.nodes * NODE_FIELDS; at += NODE_FIELDS) applies.sleep ||= state[at] === ASLEEP;
    at += replay.joints;
    for (let soft = 0; soft < replay.thicknesses.length; soft++, at += 3 + 3 * state[at + 2]) {
      applies.sleep ||= state[at] === ASLEEP;
      applies.disabled ||= state[at] === DISABLED;
    }
    applies.contacts ||= at < state.length;
  }
  return applies;
}
