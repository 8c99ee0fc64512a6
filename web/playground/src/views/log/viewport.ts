/** The offsets on show: `span` of them, from `first`. Offsets can pass 2^53, so they stay bigint. */
export interface Viewport {
  first: bigint;
  span: bigint;
}

const NARROWEST = 8n;

export function clamp(value: bigint, low: bigint, high: bigint): bigint {
  if (value > high) return high;
  return value < low ? low : value;
}

const times = (value: bigint, factor: number) => BigInt(Math.round(Number(value) * factor));

export function within(whole: Viewport, first: bigint, wanted: bigint): Viewport {
  const span = clamp(wanted < NARROWEST ? NARROWEST : wanted, 1n, whole.span);
  return { first: clamp(first, whole.first, whole.first + whole.span - span), span };
}

/** Scales the span, keeping still the offset that lies `anchor` of the way across. */
export function zoomed(whole: Viewport, view: Viewport, factor: number, anchor = 0.5): Viewport {
  const { span } = within(whole, view.first, times(view.span, factor));
  return within(whole, view.first + times(view.span - span, anchor), span);
}

export function panned(whole: Viewport, view: Viewport, fraction: number): Viewport {
  return within(whole, view.first + times(view.span, fraction), view.span);
}

export function around(whole: Viewport, offset: bigint, span: bigint): Viewport {
  return within(whole, offset - span / 2n, span);
}

/** Round offsets, at most `count` of them. */
export function ticks({ first, span }: Viewport, count: number): bigint[] {
  let step = 1n;
  for (let turn = 0; span / step > BigInt(Math.max(count, 1)); turn++)
    step = turn % 3 === 1 ? (step * 5n) / 2n : step * 2n;
  const found = [];
  for (let tick = ((first + step - 1n) / step) * step; tick < first + span; tick += step) found.push(tick);
  return found;
}
