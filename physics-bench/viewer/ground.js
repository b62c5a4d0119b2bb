// The height of a scene's ground, which the camera stays above.

class Ground {
  /** @param {Replay} replay */
  constructor(replay) {
    /**
     * The corners of each triangle that faces up.
     * @type {number[][][]}
     */
    this.triangles = [];
    /** The lowest of them, which stands for the ground beyond its edges. Minus infinity if there is no ground. */
    this.level = Infinity;
    const start = replay.tracks.map((_, track) => momentOf(replay, track, 0)).find(Boolean);
    for (const part of replay.casts[0].parts) {
      if (!start || part.look !== "ground" || !part.isEnabled || part.from > start.time) continue;
      const [place, turn] = poseOf(part, start);
      const { positions, indices } = replay.meshes[part.mesh];
      for (let i = 0; i < indices.length; i += 3) {
        const [a, b, c] = indices.slice(i, i + 3).map((vertex) => plus(place, turned(turn, positions.slice(3 * vertex, 3 * vertex + 3))));
        if (unit(cross(plus(b, a, -1), plus(c, a, -1)))[1] < 0.3) continue;
        this.triangles.push([a, b, c]);
        this.level = Math.min(this.level, a[1], b[1], c[1]);
      }
    }
    if (this.triangles.length === 0) this.level = -Infinity;
  }

  /** @type {(point: Numbers) => number} */
  heightUnder(point) {
    /** @type {(from: Numbers, to: Numbers) => number} Twice the area that they span with the point, seen from above. */
    const area = (from, to) => (from[2] - point[2]) * (to[0] - point[0]) - (from[0] - point[0]) * (to[2] - point[2]);
    let height = this.level;
    for (const [a, b, c] of this.triangles) {
      const [u, v, w] = [area(b, c), area(c, a), area(a, b)];
      if (u >= 0 && v >= 0 && w >= 0) height = Math.max(height, (u * a[1] + v * b[1] + w * c[1]) / (u + v + w));
    }
    return height;
  }
}
