// The mouse, fingers and keys.

/**
 * Drag to orbit, shift-drag or right-drag to pan, scroll or pinch to zoom. What would scroll the page is left to do so.
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {() => void} changed
 */
function steerCamera(surface, camera, changed) {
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
    if (pointers.size === 2) {
      camera.zoomBy(apart / (spread() || 1));
      camera.orbit(dx / 2, dy / 2);
    } else if (event.pointerType === "touch") {
      if (Math.abs(dx) > Math.abs(dy)) camera.orbit(dx, 0);
    } else if (event.shiftKey || event.buttons > 1) camera.pan(dx, dy);
    else camera.orbit(dx, dy);
    changed();
  });
  surface.addEventListener("wheel", (event) => {
    // A pinch on a touchpad comes as a wheel with the control key.
    if (!(event.ctrlKey || document.activeElement === surface || surface.closest(".alone"))) return;
    event.preventDefault();
    camera.zoomBy(Math.exp(event.deltaY * (event.deltaMode ? 0.03 : 0.001)));
    changed();
  }, { passive: false });
  surface.addEventListener("mouseleave", () => surface.blur());
  surface.addEventListener("dblclick", () => (camera.reset(), changed()));
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
}

/**
 * The keys work whenever the replay is in view, but on a control that was reached with Tab, which keeps its own.
 * @param {HTMLElement} surface
 * @param {Record<string, () => void>} keys
 */
function listenToKeys(surface, keys) {
  let isTabbing = false;
  /** @type {(event: KeyboardEvent) => boolean} */
  const isOurs = (event) => {
    const { top, bottom, height } = surface.getBoundingClientRect();
    const isInView = Math.min(bottom, innerHeight) - Math.max(top, 0) > Math.min(height, innerHeight) / 2;
    const ownsKeys = event.key === " " ? "button, input[type=checkbox], select" : "input[type=range], select";
    const isControls = isTabbing && event.target instanceof Element && event.target.matches(ownsKeys);
    return event.key in keys && isInView && !isControls && !(event.altKey || event.ctrlKey || event.metaKey);
  };
  addEventListener("pointerdown", () => (isTabbing = false));
  addEventListener("keydown", (event) => {
    isTabbing ||= event.key === "Tab";
    if (!isOurs(event)) return;
    event.preventDefault();
    keys[event.key]();
  });
  // A button that has the focus would take the space bar's release as a click.
  addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());
}
