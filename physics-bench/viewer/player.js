// The replay's controls and timeline, and one pane for each solver.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${id}`);
}

class Player {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.canvas = element("canvas", HTMLCanvasElement);
    this.panes = element("panes", HTMLDivElement);
    this.scenes = element("scene", HTMLSelectElement);
    this.scrubber = element("scrub", HTMLInputElement);
    this.playButton = element("play", HTMLButtonElement);
    this.painter = new Painter(gl);
    this.camera = new Camera(this.panes, () => this.redraw());
    /** @type {Stage | null} */
    this.stage = null;
    /** May lie between two frames. */
    this.frame = 0;
    this.isPlaying = this.isRedrawing = false;
    /** When the last picture was drawn, in milliseconds. */
    this.drawnAt = 0;
    this.listen();
  }

  listen() {
    /** @type {Record<string, () => void>} */
    const keys = { " ": () => this.play(!this.isPlaying), ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1) };
    this.playButton.addEventListener("click", keys[" "]);
    element("back", HTMLButtonElement).addEventListener("click", keys.ArrowLeft);
    element("forward", HTMLButtonElement).addEventListener("click", keys.ArrowRight);
    this.panes.addEventListener("keydown", (event) => {
      if (!(event.key in keys)) return;
      event.preventDefault();
      keys[event.key]();
    });
    this.scrubber.addEventListener("input", () => this.seek(this.scrubber.valueAsNumber));
    this.scenes.addEventListener("change", () => this.open());
    element("overlays", HTMLSpanElement).addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(this.panes);
    for (const link of document.querySelectorAll("a[data-replay]")) {
      link.addEventListener("click", async () => {
        this.scenes.value = link.getAttribute("data-replay") ?? "";
        await this.open();
        this.play(true);
      });
    }
  }

  /** Shows the scene that the list names. */
  async open() {
    const id = this.scenes.value;
    const replay = await unpackReplay(element(id, HTMLScriptElement).text);
    if (id !== this.scenes.value) return;
    this.stage?.release();
    this.stage = new Stage(this.painter, replay);
    const count = replay.tracks.length;
    this.panes.style.setProperty("--columns", `${count <= 4 ? count : Math.min(4, Math.ceil(count / 2))}`);
    this.panes.replaceChildren(...replay.tracks.map(paneOf));
    this.panes.dataset.scene = id;
    this.scrubber.max = `${replay.times.length - 1}`;
    this.camera.reset();
    this.frame = 0;
    this.redraw();
  }

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    this.isPlaying = isPlaying;
    this.playButton.textContent = isPlaying ? "Pause" : "Play";
    this.drawnAt = performance.now();
    this.redraw();
  }

  /** @param {number} frames */
  step(frames) {
    this.seek(Math.round(this.frame) + frames);
  }

  /** @param {number} frame */
  seek(frame) {
    this.frame = Math.max(0, Math.min(Number(this.scrubber.max), frame));
    this.play(false);
  }

  redraw() {
    if (this.isRedrawing) return;
    this.isRedrawing = true;
    requestAnimationFrame(() => {
      this.isRedrawing = false;
      if (!this.stage) return;
      if (this.isPlaying) this.advance(this.stage.replay.times);
      this.draw(this.stage);
    });
  }

  /** @param {number[]} times */
  advance(times) {
    const [now, last] = [performance.now(), times.length - 1];
    const seconds = (Math.min(now - this.drawnAt, 250) / 1000) * Number(element("speed", HTMLSelectElement).value);
    this.frame = this.frame >= last ? 0 : Math.min(last, this.frame + (seconds * last) / (times[last] - times[0]));
    this.drawnAt = now;
    this.redraw();
  }

  /** @param {Stage} stage */
  draw(stage) {
    const { replay } = stage;
    this.scrubber.valueAsNumber = this.frame;
    element("clock", HTMLOutputElement).value = `${replay.times[Math.round(this.frame)].toFixed(2)} s`;

    const whole = this.canvas.getBoundingClientRect();
    if (this.isPlaying && (whole.bottom < 0 || whole.top > innerHeight)) return;
    const [width, height] = [whole.width, whole.height].map((size) => Math.round(size * devicePixelRatio));
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const [contacts, sleep, joints] = ["contacts", "sleep", "joints"].map((id) => element(id, HTMLInputElement).checked);
    replay.tracks.forEach((track, index) => {
      const pane = this.panes.children[index].getBoundingClientRect();
      const box = [pane.left - whole.left, whole.bottom - pane.bottom, pane.width, pane.height];
      const view = this.camera.view(replay, box.map((size) => Math.round(size * devicePixelRatio)));
      const moment = momentOf(replay, index, this.frame);
      this.painter.paint(view, moment ? stage.batches(moment, track.colour, { contacts, sleep, joints }, this.camera.pixel) : []);
    });
  }
}

/**
 * @param {Track} track
 * @returns {HTMLElement}
 */
function paneOf(track) {
  const [pane, name, caption] = ["div", "b", "span"].map((tag) => document.createElement(tag));
  name.textContent = track.solver;
  name.style.color = track.colour;
  caption.textContent = track.caption;
  pane.append(name, caption);
  return pane;
}

const context = element("canvas", HTMLCanvasElement).getContext("webgl2", { alpha: false });
if (context) new Player(context).open();
else element("panes", HTMLDivElement).textContent = "The replay needs WebGL 2, which this browser does not offer.";
