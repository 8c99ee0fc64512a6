import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { rankReadings, spanTree } from 'kafka-xray';

export const fixture = (path) => readFileSync(new URL(`../../fixtures/${path}`, import.meta.url));
export const fromHex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

/** The frames of the transaction recorded on a real broker. */
export const RECORDED = JSON.parse(fixture('transaction/run.json')).frames.map((frame) => ({
  ...frame,
  bytes: fromHex(frame.hex),
  as:
    frame.direction === 'request'
      ? undefined
      : { kind: 'response', api: frame.api, apiVersion: frame.apiVersion },
}));

export const recorded = (api, direction) =>
  RECORDED.find((frame) => frame.api === api && frame.direction === direction);

/** Every span, depth first. Fails unless each level covers all the bytes of the one above. */
export function allSpans(spans, start, end, where = 'the input') {
  let position = start;
  const all = spans.flatMap((span) => {
    assert.equal(span.start, position, `${span.path} does not start where the span before it ends`);
    assert.ok(span.end >= span.start, `${span.path} ends before it starts`);
    position = span.end;
    if (!span.hasChildren) return [span];
    const children = span.children();
    const buffer = children[0]?.buffer ?? span.buffer;
    if (span.role === 'compressed' && children.length === 0) return [span];
    const range =
      buffer === span.buffer ? [span.start + (span.prefix?.size ?? 0), span.end] : [0, buffer.length];
    return [span, ...allSpans(children, ...range, span.path)];
  });
  assert.equal(position, end, `the spans of ${where} leave bytes out`);
  return all;
}

/** The best reading of some bytes, its spans, and a way to find one by the end of its path. */
export function explain(input, as, options) {
  const bytes = input.bytes ?? input;
  const [reading, ...others] = rankReadings(input, { as });
  const spans = allSpans(spanTree(bytes, reading, options), 0, bytes.length);
  const at = (path) => spans.find((span) => span.path.endsWith(path)) ?? assert.fail(`no span is at ${path}`);
  return { reading, others, spans, at };
}
