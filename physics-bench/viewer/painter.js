// Draws instanced triangle meshes with WebGL 2: one sun, its shadow, and a sky.

/**
 * @typedef {object} Model A mesh on the graphics card.
 * @property {WebGLVertexArrayObject} layout
 * @property {WebGLBuffer[]} buffers Positions, normals, indices and instances.
 * @property {number} count Of indices.
 *
 * @typedef {object} Batch
 * @property {Model} model
 * @property {number[]} instances `INSTANCE_FIELDS` numbers for each: position and pattern, turn, scale, colour.
 * @property {"solid" | "glass" | "veil" | "overlay"} layer Glass shows only its near faces, and a veil both sides.
 *
 * @typedef {object} View
 * @property {number[]} box The viewport: x, y, width and height in pixels, from the bottom left.
 * @property {number[]} matrix
 * @property {number[]} eye
 * @property {number[]} focus What the shadows are sharp around.
 * @property {number} radius
 * @property {number} tile Metres between the lines on the ground.
 */

const INSTANCE_FIELDS = 15;
const [PLAIN, TILED, QUARTERED, UNLIT, SPOKED] = [0, 1, 2, 3, 4];
const SKY = [0.925, 0.941, 0.961];
const SUN = unit([-0.45, 0.85, 0.5]);
const SHADOW_PIXELS = 1024;

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 place;
layout(location = 3) in vec4 turn;
layout(location = 4) in vec3 scale;
layout(location = 5) in vec4 colour;
uniform mat4 matrix;
out vec3 point, own, facing;
flat out vec4 paint;
flat out int pattern;
vec3 turned(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }
void main() {
  own = position;
  point = place.xyz + turned(position * scale);
  facing = turned(normal);
  paint = colour;
  pattern = int(place.w);
  gl_Position = matrix * vec4(point, 1.0);
}`;

const DEPTH_SHADER = `#version 300 es
void main() {}`;

const COLOUR_SHADER = `#version 300 es
precision highp float;
uniform highp sampler2DShadow shadows;
uniform mat4 sunMatrix;
uniform vec3 eye, focus;
uniform float radius, tile;
in vec3 point, own, facing;
flat in vec4 paint;
flat in int pattern;
out vec4 pixel;
const vec3 sun = vec3(${SUN}), sky = vec3(${SKY});

float sunlight(vec3 n) {
  float texel = 1.0 / ${SHADOW_PIXELS}.0, sum = 0.0;
  vec3 at = 0.5 + 0.5 * (sunMatrix * vec4(point + n * 6.0 * radius * texel, 1.0)).xyz;
  if (any(greaterThan(abs(at - 0.5), vec3(0.5)))) return 1.0;
  for (int i = 0; i < 4; i++) sum += texture(shadows, at + vec3(texel * (vec2(i & 1, i >> 1) - 0.5), -0.0003));
  return sum / 4.0;
}

void main() {
  vec3 toEye = normalize(eye - point), n = normalize(gl_FrontFacing ? facing : -facing), base = paint.rgb;
  vec2 cell = point.xz / tile, width = fwidth(cell), line = abs(fract(cell - 0.5) - 0.5) / max(width, 1e-6);
  float grid = (1.0 - min(min(line.x, line.y), 1.0)) * (1.0 - min(4.0 * max(width.x, width.y), 1.0));
  if (pattern == ${TILED}) base *= 1.0 - 0.13 * grid * step(0.5, n.y);
  if (pattern == ${QUARTERED} && own.x * own.y * own.z > 0.0) base = mix(base, vec3(1.0), 0.3);
  if (pattern == ${SPOKED} && own.x * own.z > 0.0) base = mix(base, vec3(1.0), 0.3);
  float direct = max(dot(n, sun), 0.0) * sunlight(n);
  float gloss = pattern == ${TILED} ? 0.0 : 0.18 * direct * pow(max(dot(n, normalize(sun + toEye)), 0.0), 40.0);
  vec3 lit = base * (0.56 + 0.14 * n.y + 0.1 * max(dot(n, toEye), 0.0) + 0.32 * direct) + gloss;
  float haze = pattern == ${TILED} ? smoothstep(1.5 * radius, 6.0 * radius, distance(point, focus)) : 0.0;
  pixel = vec4(pattern == ${UNLIT} ? base : mix(lit, sky, haze), paint.a);
}`;

class Painter {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.depthProgram = this.link(DEPTH_SHADER);
    this.colourProgram = this.link(COLOUR_SHADER);
    this.shadows = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.shadows);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_PIXELS, SHADOW_PIXELS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.LINEAR);
    this.shadowTarget = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowTarget);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.shadows, 0);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.SCISSOR_TEST);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * @param {string} fragmentShader
   * @returns {WebGLProgram}
   */
  link(fragmentShader) {
    const [gl, program] = [this.gl, this.gl.createProgram()];
    [VERTEX_SHADER, fragmentShader].forEach((source, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}`);
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`${gl.getProgramInfoLog(program)}`);
    return program;
  }

  /**
   * @param {Mesh} mesh
   * @returns {Model}
   */
  createModel(mesh) {
    const gl = this.gl;
    const model = { layout: gl.createVertexArray(), buffers: [0, 1, 2, 3].map(() => gl.createBuffer()), count: mesh.indices.length };
    gl.bindVertexArray(model.layout);
    let offset = 0;
    [3, 3, 4, 4, 3, 4].forEach((size, location) => {
      const isInstanced = location >= 2;
      gl.bindBuffer(gl.ARRAY_BUFFER, model.buffers[isInstanced ? 3 : location]);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, isInstanced ? 4 * INSTANCE_FIELDS : 0, offset);
      gl.vertexAttribDivisor(location, Number(isInstanced));
      offset += isInstanced ? 4 * size : 0;
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, model.buffers[2]);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(mesh.indices), gl.STATIC_DRAW);
    this.reshape(model, mesh.positions, mesh.normals);
    return model;
  }

  /**
   * @param {Model} model
   * @param {Numbers} positions
   * @param {Numbers} normals
   */
  reshape(model, positions, normals) {
    this.upload(model.buffers[0], positions);
    this.upload(model.buffers[1], normals);
  }

  /** @param {Model} model */
  deleteModel(model) {
    this.gl.deleteVertexArray(model.layout);
    model.buffers.forEach((buffer) => this.gl.deleteBuffer(buffer));
  }

  /**
   * @param {WebGLBuffer} buffer
   * @param {Numbers} numbers
   */
  upload(buffer, numbers) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, buffer);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, new Float32Array(numbers), this.gl.DYNAMIC_DRAW);
  }

  /** Whitens the whole canvas, which shows between the panes. */
  wipe() {
    const gl = this.gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.scissor(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(1, 1, 1, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  }

  /**
   * @param {View} view
   * @param {Batch[]} batches
   */
  paint(view, batches) {
    const gl = this.gl;
    /** @param {Batch["layer"]} layer */
    const draw = (layer) => {
      for (const { model, instances } of batches.filter((batch) => batch.layer === layer && batch.instances.length)) {
        gl.bindVertexArray(model.layout);
        this.upload(model.buffers[3], instances);
        gl.drawElementsInstanced(gl.TRIANGLES, model.count, gl.UNSIGNED_INT, 0, instances.length / INSTANCE_FIELDS);
      }
    };

    const sunMatrix = orthographic(view.focus, cameraAxes(SUN), 1.5 * view.radius);
    this.begin(this.shadowTarget, [0, 0, SHADOW_PIXELS, SHADOW_PIXELS], this.depthProgram, sunMatrix);
    draw("solid");

    this.begin(null, view.box, this.colourProgram, view.matrix);
    /** @type {(name: string) => WebGLUniformLocation | null} */
    const uniform = (name) => gl.getUniformLocation(this.colourProgram, name);
    gl.uniformMatrix4fv(uniform("sunMatrix"), false, sunMatrix);
    gl.uniform3fv(uniform("eye"), view.eye);
    gl.uniform3fv(uniform("focus"), view.focus);
    gl.uniform1f(uniform("radius"), view.radius);
    gl.uniform1f(uniform("tile"), view.tile);
    draw("solid");
    gl.enable(gl.BLEND);
    gl.enable(gl.CULL_FACE);
    gl.depthMask(false);
    draw("glass");
    gl.disable(gl.CULL_FACE);
    draw("veil");
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    // Contacts and joints lie inside the bodies, so they are drawn over them.
    gl.clear(gl.DEPTH_BUFFER_BIT);
    draw("overlay");
  }

  /**
   * @param {WebGLFramebuffer | null} target
   * @param {number[]} box
   * @param {WebGLProgram} program
   * @param {number[]} matrix
   */
  begin(target, [x, y, width, height], program, matrix) {
    const gl = this.gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(x, y, width, height);
    gl.scissor(x, y, width, height);
    gl.clearColor(SKY[0], SKY[1], SKY[2], 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.useProgram(program);
    gl.uniformMatrix4fv(gl.getUniformLocation(program, "matrix"), false, matrix);
  }
}
