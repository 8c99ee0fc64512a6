// Diagrams as SVG files. They use no style sheet, marker or script, which slide programs drop.
import type { RunReport } from '../generated/sim.js';
import { escapeMarkup, wrapped } from '../text/index.js';
import { layOut, type Machine, WIDTH } from './state-layout.js';
import { type Arrow, type CaptionedRow, type Row, rowText } from './timeline.js';

const INK = { text: '#15202b', muted: '#4f5d6b', line: '#c5ced7', paper: '#ffffff', caption: '#fff9e5' };
const TONES = {
  plain: ['#495868', '#f6f8fa'],
  info: ['#0a5ca8', '#e2effc'],
  good: ['#0c6b47', '#dcf3e7'],
  warning: ['#805200', '#fdf0cf'],
  danger: ['#b02a26', '#fde7e4'],
} as const;

const TIME_WIDTH = 76;
const LANE_WIDTH = 150;
const MIN_WIDTH = 720;
const HEADER = 62;
const ROW = 34;
const LINE = 16;
const MARGIN = 10;
/** A generous guess at a character's width at 12 px, as nothing here can measure text. */
const CHARACTER = 6.8;
/** How far a frame that is lost or held up gets. */
const PART_WAY = 0.62;

type Attributes = Record<string, string | number | undefined>;

function element(name: string, attributes: Attributes, content = ''): string {
  const written = Object.entries(attributes).map(([key, value]) => {
    const text = typeof value === 'number' ? Math.round(value * 10) / 10 : value;
    return text === undefined ? '' : ` ${key}="${text}"`;
  });
  return `<${name}${written.join('')}${content ? `>${content}</${name}>` : '/>'}`;
}

function text(x: number, y: number, words: string, attributes: Attributes = {}): string {
  return element('text', { x, y, 'text-anchor': 'middle', ...attributes }, escapeMarkup(words));
}

function sheet(title: string, width: number, height: number, parts: string[]): string {
  const content = [
    element('title', {}, escapeMarkup(title)),
    element('rect', { width, height, fill: INK.paper }),
    ...parts,
  ];
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const font = { 'font-family': 'Helvetica, Arial, sans-serif', 'font-size': 12, fill: INK.text };
  const root = { xmlns: 'http://www.w3.org/2000/svg', role: 'img', ...size, ...font };
  return `${element('svg', root, `\n${content.join('\n')}\n`)}\n`;
}

/** Breaks text into lines that fit, even inside a word. */
function linesOf(words: string, width: number): string[] {
  const most = Math.floor(width / CHARACTER);
  return wrapped(words, most).flatMap((line) => line.match(new RegExp(`.{1,${most}}`, 'gu')) ?? []);
}

export function sequenceSvg(title: string, actors: RunReport['actors'], rows: CaptionedRow[]): string {
  const width = Math.max(MIN_WIDTH, TIME_WIDTH + actors.length * LANE_WIDTH);
  const lane = (width - TIME_WIDTH) / Math.max(1, actors.length);
  const places = new Map(actors.map(({ name }, index) => [name, TIME_WIDTH + (index + 0.5) * lane]));
  const placeOf = (name = '') => places.get(name) ?? (TIME_WIDTH + width) / 2;

  const parts: string[] = [];
  let y = HEADER;
  for (const row of rows) {
    const middle = row.kind === 'message' ? (placeOf(row.from) + placeOf(row.to)) / 2 : placeOf(row.actor);
    const label = labelOf(row, middle, y, width);
    const height = ROW + label.extra;
    parts.push(
      text(TIME_WIDTH - 6, y + 21, row.time, { 'text-anchor': 'end', 'font-size': 11, fill: INK.muted }),
    );
    for (const x of row.down.map(placeOf)) {
      const stripes = { stroke: TONES.danger[0], 'stroke-width': 7, 'stroke-dasharray': '2 4', opacity: 0.4 };
      parts.push(element('line', { x1: x, x2: x, y1: y, y2: y + height, ...stripes }));
    }
    // A long note covers several lanes; this shows whose it is.
    if (row.kind === 'note' && row.actor)
      parts.push(
        element('line', {
          x1: middle,
          x2: middle,
          y1: y + 1,
          y2: y + height - 1,
          stroke: INK.muted,
          'stroke-width': 3,
        }),
      );
    parts.push(...label.parts);
    if (row.kind === 'message') parts.push(arrow(row, placeOf(row.from), placeOf(row.to), y + height - 8));
    y += height;
    if (row.caption === undefined) continue;
    const lines = linesOf(row.caption.replaceAll('`', ''), Math.min(width - TIME_WIDTH, 800));
    const box = {
      x: TIME_WIDTH,
      y: y + 2,
      width: width - TIME_WIDTH - MARGIN,
      height: lines.length * LINE + 8,
    };
    parts.push(element('rect', { ...box, rx: 4, fill: INK.caption, stroke: INK.line }));
    for (const line of lines) {
      y += LINE;
      parts.push(text(TIME_WIDTH + 8, y + 2, line, { 'text-anchor': 'start' }));
    }
    y += 14;
  }

  const lanes = actors.flatMap(({ name, detail }) => {
    const x = placeOf(name);
    const [first = '', ...rest] = linesOf(name, lane);
    const details = linesOf(detail, lane * 1.1).slice(0, 2);
    return [
      text(x, 20, rest.length > 0 ? `${first.slice(0, -1)}…` : first, { 'font-weight': 'bold' }),
      ...details.map((line, index) => text(x, 35 + 13 * index, line, { 'font-size': 10.5, fill: INK.muted })),
      element('line', { x1: x, x2: x, y1: HEADER - 6, y2: y, stroke: INK.line }),
    ];
  });
  return sheet(title, width, y + MARGIN, [...lanes, ...parts]);
}

/** The words of a row: centred on `middle`, but never past either edge. */
function labelOf(row: Row, middle: number, y: number, width: number) {
  const isArrow = row.kind === 'message';
  const lines = linesOf(rowText(row), width - TIME_WIDTH - 3 * MARGIN);
  const wide = Math.max(0, ...lines.map((line) => line.length + 0.3 * (line.match(/[A-Z]/g)?.length ?? 0)));
  const half = Math.min(wide * (CHARACTER - 0.5) + 14, width - TIME_WIDTH - MARGIN) / 2;
  const x = Math.max(TIME_WIDTH + half, Math.min(middle, width - MARGIN - half));
  const extra = Math.max(0, lines.length - 1) * LINE;
  const [ink, soft] = TONES[row.tone ?? 'plain'];
  const box = isArrow
    ? { y: y + 4, height: LINE + extra, fill: INK.paper }
    : { y: y + 6, height: 22 + extra, rx: 4, fill: soft, stroke: ink, 'stroke-opacity': 0.5 };
  const baseline = y + (isArrow ? 17 : 21);
  const fill = row.tone && ink;
  const parts = [
    element('rect', { x: x - half, width: 2 * half, ...box }),
    ...lines.map((line, index) => text(x, baseline + index * LINE, line, { fill })),
  ];
  return { parts, extra };
}

function arrow({ fate, response, tone }: Arrow, from: number, to: number, y: number): string {
  const turn = from + PART_WAY * (to - from);
  const stops = fate === 'dropped' || fate === 'delayed';
  const [start, end] = [fate === 'late' ? turn : from, stops ? turn : to];
  const shaft = from === to ? `M${from} ${y - 5}h30v5h-28` : `M${start} ${y}H${end}`;
  const tips = {
    dropped: 'm-5-5 10 10m0-10-10 10',
    delayed: 'm-2.5-5v10m5-10v10',
    head: to > from ? 'l-8-3.5v7Z' : 'l8-3.5v7Z',
  };
  const [ink] = TONES[tone ?? 'plain'];
  const strokes = [
    element('path', { d: shaft, fill: 'none', 'stroke-dasharray': response ? '5 3' : undefined }),
    element('path', { d: `M${end} ${y}${tips[stops ? fate : 'head']}`, fill: stops ? 'none' : ink }),
  ];
  return element('g', { stroke: ink, 'stroke-width': 1.5 }, strokes.join(''));
}

export function statesSvg(title: string, machine: Machine): string {
  const { nodes, height, edges } = layOut(machine);
  const [ink, soft] = TONES.info;
  const arrows = edges
    .filter(({ hidden }) => !hidden)
    .map(({ from, to, label = '', arrow }) => {
      const parts = [
        element('title', {}, escapeMarkup(`${from} → ${to}: ${label}`)),
        element('polyline', { points: arrow.line, fill: 'none', stroke: INK.muted }),
        element('polygon', { points: arrow.head, fill: INK.muted }),
      ];
      return element('g', {}, parts.join(''));
    });
  const states = nodes.flatMap(({ x, y, width, height, lines, fromAnywhere }) => {
    const all = fromAnywhere ? [...lines, 'from any state'] : lines;
    const top = y + 4 - 6.5 * (all.length - 1);
    return [
      element('rect', { x: x - width / 2, y: y - height / 2, width, height, rx: 7, fill: soft, stroke: ink }),
      ...all.map((line, index) => text(x, top + 13 * index, line, { 'font-size': 11 })),
    ];
  });
  const drawing = element(
    'g',
    { transform: `translate(${MARGIN} ${MARGIN})` },
    [...arrows, ...states].join('\n'),
  );
  return sheet(title, WIDTH + 2 * MARGIN, Math.ceil(height) + 2 * MARGIN, [drawing]);
}
