const EDGES = [0, 1, 0x7f, 0x80, 0xff];

/** A copy of `original` with a few bytes changed, added or removed. `random` draws below its argument. */
export function mutated(original, random) {
  const bytes = [...original];
  for (let edits = 1 + random(3); edits > 0; edits--) {
    const at = random(bytes.length + 1);
    const kind = random(8);
    if (kind < 3) bytes[at] = EDGES[random(EDGES.length)];
    else if (kind < 5) bytes[at] = random(256);
    else if (kind === 5) bytes.splice(at, 1 + random(4));
    else if (kind === 6) bytes.splice(at, 0, ...bytes.slice(random(bytes.length)).slice(0, 1 + random(8)));
    else if (random(4) === 0) bytes.length = at;
  }
  return Buffer.from(bytes);
}
