// One camera for all the panes: drag to orbit, shift-drag or right-drag to pan, scroll or pinch to zoom.

const VIEW_SLOPE = 0.3;

class Camera {
  /**
   * @param {HTMLElement} surface
   * @param {() => void} changed
   */
  constructor(surface, changed) {
    this.yaw = this.pitch = this.zoom = this.pixel = 0;
    this.focus = [0, 0, 0];
    this.reset();

    /** @type {Map<number, number[]>} */
    const pointers = new Map();
    /** @returns {number} */
    const spread = () => Math.hypot(...[...pointers.values()].reduce((a, b) => plus(a, b, -1)));
    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.clientX, event.clientY, 0]);
    });
    surface.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    surface.addEventListener("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      const [dx, dy, apart] = [event.clientX - before[0], event.clientY - before[1], spread()];
      pointers.set(event.pointerId, [event.clientX, event.clientY, 0]);
      if (pointers.size === 2) this.zoomBy(apart / (spread() || 1));
      else if (event.shiftKey || event.buttons > 1) this.pan(dx, dy);
      else this.orbit(dx, dy);
      changed();
    });
    surface.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(event.deltaY * (event.deltaMode ? 0.03 : 0.001)));
      changed();
    }, { passive: false });
    surface.addEventListener("dblclick", () => (this.reset(), changed()));
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  reset() {
    [this.yaw, this.pitch, this.zoom, this.focus] = [0.45, 0.33, 1, [0, 0, 0]];
  }

  /** @type {(dx: number, dy: number) => void} */
  orbit(dx, dy) {
    this.yaw -= dx * 0.008;
    this.pitch = Math.max(-1.5, Math.min(1.5, this.pitch + dy * 0.008));
  }

  /** @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    const [right, up] = this.axes();
    this.focus = plus(plus(this.focus, right, -dx * this.pixel), up, dy * this.pixel);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom = Math.max(0.01, Math.min(30, this.zoom * factor));
  }

  /** @returns {number[][]} */
  axes() {
    const level = Math.cos(this.pitch);
    return cameraAxes([level * Math.sin(this.yaw), Math.sin(this.pitch), level * Math.cos(this.yaw)]);
  }

  /**
   * @param {Replay} replay
   * @param {number[]} box The viewport, in device pixels.
   * @returns {View}
   */
  view({ extent: [x, y, z], radius }, box) {
    const [aspect, axes] = [box[2] / box[3], this.axes()];
    // Far enough for all that moves to fit from any side, so that orbiting never changes the distance.
    const wide = Math.hypot(x, z);
    const fit = Math.max(wide / aspect, y + 0.3 * Math.min(x, z)) * (1.1 / VIEW_SLOPE) + 0.5 * wide;
    const distance = this.zoom * fit;
    const eye = plus(this.focus, axes[2], distance);
    this.pixel = (2 * distance * VIEW_SLOPE * devicePixelRatio) / box[3];
    const matrix = perspective(eye, axes, { slope: VIEW_SLOPE, aspect, near: distance / 50, far: 10 * (distance + radius) });
    return { box, matrix, eye, focus: this.focus, radius, tile: 10 ** Math.round(Math.log10(radius / 5)) };
  }
}
