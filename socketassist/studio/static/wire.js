// Reads the messages of wire.py.

const ARRAYS = { float32: Float32Array, uint32: Uint32Array, uint8: Uint8Array };

/** The message's header, with the parts that were sent as `parts`. */
export function decode(buffer) {
  const json = (start, length) => JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, start, length)));
  const headerLength = new DataView(buffer).getUint32(0, true);
  const header = json(4, headerLength);
  const parts = {};
  let start = 4 + headerLength;
  for (const [name, kind, length] of header.sent) {
    const Type = ARRAYS[kind];
    parts[name] = Type ? new Type(buffer, start, length / Type.BYTES_PER_ELEMENT) : json(start, length);
    start += Math.ceil(length / 4) * 4;
  }
  return { ...header, parts };
}
