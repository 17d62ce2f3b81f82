// How each surface looks. The colour scales come from the server, so the report's are the same.

/* global THREE */

export const ABOVE_SPAN_MM = 80; // the mould fades out this far above the trimline
export const COLOURS = { skin: 0xdec4ae, bone: 0xf4ecd2, plaster: [238, 236, 230], rigid: 0xc9d2d8, flexible: 0x69b9ae };
const RAMP_WIDTH = 512;
const FADE_ROWS = 128;
const GHOST_OPACITY = 0.34;

export function surface(options) {
  const look = { side: THREE.DoubleSide, shininess: 28, specular: 0x161616 };
  // Pushed back a little, so that lines on a surface are drawn over it.
  return new THREE.MeshPhongMaterial({ ...look, polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 2, ...options });
}

export function setOpacity(material, opacity) {
  Object.assign(material, { opacity, transparent: opacity < 1, depthWrite: opacity === 1 });
}

function texture(width, height, pixel) {
  const data = new Uint8Array(4 * width * height);
  for (let index = 0; index < width * height; index++) data.set(pixel(index % width, Math.floor(index / width)), 4 * index);
  const map = new THREE.DataTexture(data, width, height);
  map.needsUpdate = true;
  return map;
}

/** Across, a colour scale. Its upper half is clear, which cuts the mould cleanly at the trimline. */
export function socketTexture(ramp = [COLOURS.plaster, COLOURS.plaster]) {
  return texture(RAMP_WIDTH, 2, (column, above) => {
    const place = (column / RAMP_WIDTH) * (ramp.length - 1);
    const [low, high] = [ramp[Math.floor(place)], ramp[Math.floor(place) + 1]];
    return [...low.map((level, channel) => level + (high[channel] - level) * (place % 1)), above ? 0 : 255];
  });
}

/** For the rest of the mould: clear below the trimline, and fading away above it. */
export function ghostTexture() {
  return texture(1, FADE_ROWS, (_, row) => {
    const above = (2 * row) / (FADE_ROWS - 1) - 1;
    return [190, 196, 202, above < 0 ? 0 : 255 * GHOST_OPACITY * (1 - THREE.MathUtils.smoothstep(above, 0.1, 1))];
  });
}
