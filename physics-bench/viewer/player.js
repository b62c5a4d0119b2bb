// The replay's controls and timeline, and the address that names its scene.

const ADDRESS = "#replay=";
const OVERLAYS = /** @type {const} */ (["contacts", "sleep", "joints", "disabled"]);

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
    this.subjects = element("follow", HTMLSelectElement);
    this.scrubber = element("scrub", HTMLInputElement);
    this.playButton = element("play", HTMLButtonElement);
    this.painter = new Painter(gl);
    this.camera = new Camera();
    /** @type {Stage | null} */
    this.stage = null;
    /** May lie between two frames. */
    this.frame = 0;
    this.isPlaying = this.isRedrawing = false;
    /** When the last picture was drawn, in milliseconds. */
    this.drawnAt = 0;
    this.listenToControls();
    this.listenToBrowser();
  }

  listenToControls() {
    /** @type {Record<string, () => void>} */
    const keys = { " ": () => this.play(!this.isPlaying), ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1) };
    listenToKeys(this.panes, keys);
    steerCamera(this.panes, this.camera, () => this.redraw());
    this.playButton.addEventListener("click", keys[" "]);
    element("back", HTMLButtonElement).addEventListener("click", keys.ArrowLeft);
    element("forward", HTMLButtonElement).addEventListener("click", keys.ArrowRight);
    this.scrubber.addEventListener("input", () => this.seek(this.scrubber.valueAsNumber));
    this.subjects.addEventListener("change", () => (this.camera.reset(), this.redraw()));
    element("overlays", HTMLSpanElement).addEventListener("change", () => this.redraw());
    this.scenes.addEventListener("change", () => {
      history.replaceState(null, "", ADDRESS + encodeURIComponent(this.scenes.value).replaceAll("%3A", ":").replaceAll("%2F", "/"));
      this.open();
    });
  }

  listenToBrowser() {
    new ResizeObserver(() => (arrange(this.panes), this.redraw())).observe(this.panes);
    addEventListener("hashchange", () => this.followAddress() && this.open());
    for (const link of document.querySelectorAll(`a[href^="${ADDRESS}"]`)) {
      link.addEventListener("click", async (event) => {
        event.preventDefault();
        history.pushState(null, "", link.getAttribute("href"));
        this.followAddress();
        await this.open();
        this.play(true);
      });
    }
    // A page that is left keeps neither its picture nor, always, what it had on the graphics card.
    addEventListener("pageshow", () => this.redraw());
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.painter = new Painter(this.painter.gl);
      this.stage &&= new Stage(this.painter, this.stage.replay);
      this.redraw();
    });
  }

  /**
   * Picks the scene that the address names, and brings the replay into view.
   * @returns {boolean} Whether it names one.
   */
  followAddress() {
    const name = new URLSearchParams(location.hash.slice(1)).get("replay");
    const option = [...this.scenes.options].find((option) => option.value === name);
    if (option) {
      option.selected = true;
      element("replay", HTMLElement).scrollIntoView();
    }
    return Boolean(option);
  }

  /** Shows the scene that the list names. */
  async open() {
    const [option] = this.scenes.selectedOptions;
    const replay = await unpackReplay(element(option.dataset.replay ?? "", HTMLScriptElement).text);
    if (!option.selected) return;
    this.stage?.release();
    this.stage = new Stage(this.painter, replay);
    this.camera.ground = new Ground(replay);
    this.camera.reset();

    element("question", HTMLParagraphElement).textContent = replay.question;
    element("entrants", HTMLDListElement).replaceChildren(...replay.tracks.flatMap(entryOf));
    this.panes.replaceChildren(...replay.tracks.map(paneOf));
    arrange(this.panes);
    this.subjects.replaceChildren(new Option("Whole scene"), ...replay.subjects.map(({ name }) => new Option(`Follow ${name}`)));
    this.subjects.selectedIndex = 1 + firstSubject(replay, this.camera.ground);
    const applies = overlaysOf(replay);
    OVERLAYS.forEach((id) => (element(id, HTMLInputElement).disabled = !applies[id]));
    this.scrubber.max = `${replay.times.length - 1}`;
    this.frame = 0;
    this.panes.dataset.scene = option.value;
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
    if (this.painter.gl.isContextLost() || (this.isPlaying && (whole.bottom < 0 || whole.top > innerHeight))) return;
    const [width, height] = [whole.width, whole.height].map((size) => Math.round(size * devicePixelRatio));
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const [contacts, sleep, joints, disabled] = OVERLAYS.map((id) => element(id, HTMLInputElement).checked);
    const covered = coveredShares(this.panes);
    this.painter.wipe();
    replay.tracks.forEach((track, index) => {
      const pane = this.panes.children[index].getBoundingClientRect();
      const box = [pane.left - whole.left, whole.bottom - pane.bottom, pane.width, pane.height];
      const moment = momentOf(replay, index, this.frame);
      const target = targetOf(replay, replay.subjects[this.subjects.selectedIndex - 1], moment);
      const view = this.camera.view(target, box.map((size) => Math.round(size * devicePixelRatio)), covered);
      this.painter.paint(view, moment ? stage.batches(track, moment, { contacts, sleep, joints, disabled }, this.camera.pixel) : []);
    });
  }
}

const context = element("canvas", HTMLCanvasElement).getContext("webgl2", { alpha: false });
if (context) {
  const player = new Player(context);
  player.followAddress();
  player.open();
} else {
  element("panes", HTMLDivElement).textContent = "The replay needs WebGL 2, which this browser does not offer.";
}
